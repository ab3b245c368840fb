import fs from 'node:fs';
import { expect, test } from 'vitest';
import { closeout, restore, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const CALLS = {
  Write: (file_path) => ({ file_path, content: 'late' }),
  Bash: () => ({ command: 'sh job.sh' }),
};

test.each([
  ['Write', false, false],
  ['Write', true, false],
  ['Write', true, true],
  ['Bash', false, true],
  ['Bash', true, false],
  ['Bash', true, true],
])(
  'a %s that outlasts its session is kept (archived: %s, successor: %s)',
  async (tool, archive, successor) => {
    const box = scratch();
    const id = await box.start();
    const agent = claudeAgent(box);
    const file = box.path(`sessions/${id}/artifacts/notes/late.md`);
    const input = CALLS[tool](file);
    expect(await agent.before(tool, input)).toEqual({});
    await closeout(box.guard(), { id, archive });
    if (successor) await start(box.guard(), 'successor');
    // File times may lag the clock that dated the closeout.
    await new Promise((resolve) => setTimeout(resolve, 20));
    box.write(file, 'late');

    const told = await agent.after(tool, input);
    const home = archive ? `.archive/${id}` : id;
    expect(told.additionalContext).toContain(`sessions/${home}/artifacts/notes/late.md`);
    expect(told.systemMessage).toContain('backed up again');
    expect(box.events(home, 'wrote')).toMatchObject([{ agent: agent.id }]);
    expect(box.exists(`sessions/${id}`)).toBe(!archive);

    fs.rmSync(box.path(`sessions/${home}`), { recursive: true });
    const { session } = await restore(box.guard(), id);
    expect(box.read(`${session.path}/artifacts/notes/late.md`)).toBe('late');
  },
);

test('a closeout during a call that wrote nothing more makes one backup', async () => {
  const box = scratch();
  const id = await box.start();
  const agent = claudeAgent(box);
  await agent.before('Bash', CALLS.Bash());
  await closeout(box.guard(), { id });
  expect((await agent.after('Bash', CALLS.Bash())).systemMessage).toBeUndefined();
  expect(fs.readdirSync(box.path('.swarm/backups')).filter((name) => name.endsWith('.json'))).toHaveLength(1);
});
