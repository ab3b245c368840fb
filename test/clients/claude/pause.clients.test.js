import { expect, test } from 'vitest';
import { wordsBySession } from '../../support/talking.js';
import { claude, toolResults } from '../rigs/claude.js';
import { play, wired } from './support.js';

const { shell, write, edit, delegate } = claude;
const NAMES = ['one', 'two', 'three'];

/** Each caller waits until all have come, and `work` is done. */
function meeting(count, work) {
  let [waiting, arrive] = [count];
  const done = new Promise((resolve) => {
    arrive = resolve;
  }).then(work);
  return () => {
    if (--waiting === 0) arrive();
    return done;
  };
}

test('three subagents finish in the paused session while an urgent one comes and goes', async () => {
  const box = await wired();
  const task = await box.start('refactor');
  const cli = async (...args) => {
    const run = await box.cli([...args, '--json']);
    expect(run.code, run.stdout).toBe(0);
    expect(box.activeIds().length).toBeLessThan(2);
    return run.json.session.session_id;
  };
  let urgent;
  const interrupted = meeting(3, async () => {
    await cli('pause', task);
    urgent = await cli('start', 'urgent');
  });
  const resumed = meeting(3, async () => {
    await cli('closeout', urgent);
    await cli('resume', task);
  });
  const subagent = (name) => [
    write(box.path(`artifacts/notes/${name}.md`), 'draft\n'),
    () =>
      interrupted().then(() =>
        edit(box.path(`sessions/${task}/artifacts/notes/${name}.md`), 'draft', 'final'),
      ),
    write(box.path(`artifacts/code/${name}.js`), 'code\n'),
    shell('echo "in $ACTIVE_SESSION_ID"'),
    () => resumed().then(() => `${name} is done`),
  ];
  const played = await play(box, {
    main: [NAMES.flatMap((name) => delegate(`SCRIPT:${name}`)), 'all done'],
    ...Object.fromEntries(NAMES.map((name) => [name, subagent(name)])),
  });

  for (const name of NAMES) {
    const results = toolResults(played, name);
    expect(results.filter(({ failed }) => failed)).toEqual([]);
    expect(results.at(-1).text).toContain(`in ${task}`);
    expect(box.read(`sessions/${task}/artifacts/notes/${name}.md`)).toBe('final\n');
    expect(box.read(`sessions/${task}/artifacts/code/${name}.js`)).toBe('code\n');
  }
  expect(box.snapshot(`sessions/${urgent}/artifacts`)).toEqual({});
  expect(box.events(urgent).map(({ type }) => type)).toEqual(['started', 'ended']);
  expect(Object.keys(wordsBySession(box))).toEqual([task]);
  expect(box.activeIds()).toEqual([task]);
});
