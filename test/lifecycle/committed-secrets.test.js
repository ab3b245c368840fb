import { expect, test } from 'vitest';
import { next } from '../../src/handoff/next.js';
import { claim } from '../../src/index.js';
import { closeout } from '../../src/lifecycle/closeout.js';
import { start } from '../../src/lifecycle/start.js';
import { scratch } from '../support/scratch.js';

test('no secret given in a topic, a note, a summary or a claim reaches git, in a file or in its name', async () => {
  const box = scratch({ git: true });
  const guard = box.guard({ actor: { kind: 'person', via: 'terminal' } });
  const { session } = await start(guard, `rotate ghp_${'Fake1'.repeat(8)} today`);
  expect(session.id).toMatch(/\d-rotate-today$/);
  expect(session.topic).toBe('rotate [masked] today');
  await claim(guard, ['src/**'], { reason: 'DB_PASS=Fake1claim' });
  await next(guard, 'DB_PASSWORD=Fake1topic', {
    note: 'Run curl -u bob:Fake1note first',
    approve: () => true,
  });
  await closeout(guard, { summary: 'Done.\n\n```yaml\npassword: Fake1summary\n```' });

  box.git('add', '--all');
  const staged = box.git('diff', '--cached');
  expect(staged).not.toMatch(/fake1/i);
  for (const kept of ['+password: [masked]', '+Run curl -u bob:[masked] first', '"DB_PASSWORD=[masked]"'])
    expect(staged).toContain(kept);
});
