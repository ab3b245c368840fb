// The record of changes, where the place of git's folder does not tell which checkout is the main one.
import { expect, test } from 'vitest';
import { project } from '../../protect/team.js';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

const LINES = 'one\ntwo\nthree\n';

/** Each is run beside the repository `ws`, and makes the checkout `hub/app`. */
const LAYOUTS = {
  'a separate git folder': 'git clone --separate-git-dir=store/app ws hub/app',
  'a separate git folder named .git': 'git clone --separate-git-dir=store/.git ws hub/app',
  'a submodule': 'git init hub; git -C hub -c protocol.file.allow=always submodule add "$PWD/ws" app',
};

test.for(Object.entries(LAYOUTS))(
  'with %s, work in the main checkout is undone there from a worktree',
  async ([, layout]) => {
    const box = scratch({ git: true, config: { history: false } });
    box.write('a.txt', LINES);
    const made = await box.sh(
      `set -e; git add --all; git commit -m Files; cd ..; mkdir store; ${layout}; git -C hub/app worktree add "$PWD/side"`,
    );
    expect(made.code, made.stderr).toBe(0);
    const main = box.path('../hub/app');
    await box.cli(['start', 'work'], { cwd: main });
    const ann = claudeAgent(box, { cwd: main, env: { CLAUDE_PROJECT_DIR: main } });
    await ann.write('a.txt', `${LINES}by ann\n`);
    await ann.event('SessionEnd');

    const undone = await box.cli(['undo', '--agent', ann.id, '--yes'], { cwd: '../side' });
    expect(undone.code, undone.stdout + undone.stderr).toBe(0);
    expect(box.read(`${main}/a.txt`)).toBe(LINES);
  },
);

test('a worktree that is moved keeps the writers of its lines, and a new one at its old path has none', async () => {
  const { box, join } = project();
  box.write('a.txt', LINES);
  box.git('add', 'a.txt');
  box.git('commit', '--quiet', '--message=Lines');
  box.git('worktree', 'add', '--quiet', '../topic');
  await (await join('ann', { cwd: box.path('../topic') })).edit('a.txt', 'one', 'by ann');
  const writersIn = async (folder) => {
    const { json } = await box.cli(['blame', 'a.txt', '--json'], { cwd: box.path(folder) });
    return json.lines.flatMap(({ agent }) => agent ?? []);
  };

  box.git('worktree', 'move', '../topic', '../moved');
  expect(await writersIn('../moved')).toEqual(['claude-ann']);
  await (await join('bob', { cwd: box.path('../moved') })).edit('a.txt', 'three', 'by bob');
  box.git('worktree', 'add', '--quiet', '-b', 'second', '../topic');
  await (await join('cat', { cwd: box.path('../topic') })).edit('a.txt', 'two', 'by cat');
  expect(await writersIn('../moved')).toEqual(['claude-ann', 'claude-bob']);
  expect(await writersIn('../topic')).toEqual(['claude-cat']);

  expect((await box.cli(['undo', '--agent', 'claude-ann'])).code).toBe(0);
  expect([box.read('../moved/a.txt'), box.read('../topic/a.txt')]).toEqual([
    'one\ntwo\nby bob\n',
    'one\nby cat\nthree\n',
  ]);
});
