import { expect, test } from 'vitest';
import { terminal } from '../../support/terminal.js';
import { interactive, wired } from './support.js';

test('the status line follows a handoff made in another terminal, and the running agent is briefed', async () => {
  const box = await wired();
  await box.cli(['init', '--statusline']);
  const first = await box.start('paint \x1b[2J $hed');
  box.write(`sessions/${first}/artifacts/notes/plan.md`, '- [ ] buy brushes\n');
  const person = await interactive(box, { before: ['Painting.'], after: ['Varnishing.'] });
  await person.types('SCRIPT:before');
  await person.sees('Painting.');
  await person.until((shown) => /● paint \\u001b\[2J \$hed · [\dms ]+ · 1 agent/.test(shown));

  const tty = terminal(box, 'session-guard next varnish --note "Mind the wet door"');
  tty.type('\n\ny\n');
  expect((await tty.done).code).toBe(0);

  await person.types('SCRIPT:after');
  await person.sees('Varnishing.');
  await person.until((shown) => /● varnish · [\dms ]+ · 1 agent/.test(shown));
  expect(person.saw('after')).toContain(
    `Handoff from ${first}:\n> Mind the wet door\n> See artifacts/notes/handoff.md: 1 open to-do item`,
  );
  await person.quits();
});
