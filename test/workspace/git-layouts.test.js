import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { closeout, init, start, status } from '../../src/index.js';
import { fire, installedLine, START } from '../install/support.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

/** Each makes the checkouts `hub/main` and `hub/feat` of the repository at `origin`. */
const bare = (name) => (git, origin) => {
  git('clone', '--bare', origin, name);
  git('-C', name, 'worktree', 'add', `${origin}/../hub/main`, 'main');
  git('-C', name, 'worktree', 'add', `${origin}/../hub/feat`);
};
const separate = (name) => (git, origin) => {
  git('clone', `--separate-git-dir=${name}`, origin, 'main');
  git('-C', 'main', 'worktree', 'add', '../feat');
};
const LAYOUTS = {
  'a bare repository named .bare': bare('.bare'),
  'a bare repository elsewhere': bare('../store/app.git'),
  'a separate git folder': separate('../store/app'),
  'a separate git folder named .git': separate('../store/.git'),
};

function hub(layout = bare('.bare')) {
  const box = scratch({ git: true });
  const at = (name) => path.join(box.base, 'hub', name);
  for (const folder of ['.', '../store']) fs.mkdirSync(at(folder));
  const git = (...args) => box.git('-C', at('.'), ...args);
  layout(git, box.root);
  const guard = (name) => box.guard({ cwd: at(name) });
  return { box, at, git, guard, activeIn: (name) => status(guard(name)).active?.path };
}

describe.each(Object.entries(LAYOUTS))('with %s', (_name, layout) => {
  test('worktrees share one session, as others are added and removed', async () => {
    const { git, guard, activeIn } = hub(layout);
    const { session } = await start(guard('main'), 'one');
    await expect(start(guard('feat'), 'two')).rejects.toMatchObject({ code: 'session-active' });
    git('-C', 'main', 'checkout', '-b', 'other');
    git('-C', 'feat', 'worktree', 'add', '../aaa', 'main');
    git('-C', 'main', 'worktree', 'remove', '../feat');
    expect(['main', 'aaa'].map(activeIn)).toEqual([session.path, session.path]);
  });

  test('the shim finds the workspace that Node finds', async () => {
    const { box, at, guard } = hub(layout);
    await init(guard('main'), { hosts: ['claude'] });
    await init(guard('feat'), { hosts: ['claude'] });
    const { session } = await start(guard('feat'), 'one');
    const line = installedLine(box, at('feat/.claude/settings.json'));
    // With no package on the PATH, an answer shows that the shim found the keeper's `state/runtime`.
    const send = async (name, payload) =>
      (await fire(box, line, payload, { launch: at(name), env: { PATH: '/usr/bin:/bin' } })).stdout;
    expect(await send('feat', START)).toContain(session.id);
  });
});

test("the default branch's worktree keeps the sessions, and another takes over when it is removed", async () => {
  const { at, git, guard, activeIn } = hub();
  git('-C', 'main', 'worktree', 'add', '../zzz');
  const { session } = await start(guard('feat'), 'one');
  expect(path.dirname(session.path)).toBe(at('main/sessions'));
  git('-C', 'feat', 'worktree', 'remove', '--force', '../main');
  const second = await start(guard('zzz'), 'two');
  expect(activeIn('feat')).toBe(second.session.path);
});

test('the keeper stays when its state is deleted, and the folder of the worktrees shares too', async () => {
  const { box, at, git, guard, activeIn } = hub();
  box.write(at('.git'), 'gitdir: ./.bare\n');
  const { session } = await start(guard('.'), 'one');
  git('-C', 'main', 'checkout', '-b', 'other');
  git('-C', 'feat', 'checkout', 'main');
  fs.rmSync(at('main/.session-guard'), { recursive: true });
  expect(['.', 'main', 'feat'].map(activeIn)).toEqual(Array(3).fill(session.path));
});

test('worktrees with relative links share after their folder is moved', async () => {
  const { box, at, guard, activeIn } = hub();
  for (const name of ['main', 'feat']) box.write(at(`${name}/.git`), `gitdir: ../.bare/worktrees/${name}\n`);
  const { session } = await start(guard('main'), 'one');
  fs.renameSync(at('.'), at('../moved'));
  expect(activeIn('../moved/feat')).toBe(at(`../moved/main/sessions/${session.id}`));
});

test('sessions that two worktrees began apart are closed out in turn', async () => {
  const { box, at, guard } = hub();
  const configs = ['main', 'feat'].map((name) =>
    box.write(at(`${name}/.session-guard/config.json`), { worktrees: 'separate' }),
  );
  for (const name of ['main', 'feat']) await start(guard(name), name);
  for (const config of configs) fs.rmSync(config);
  const ended = [await closeout(guard('main')), await closeout(guard('main'))];
  expect(ended.map(({ session }) => session.topic)).toEqual(['main', 'feat']);
});

test("a submodule's worktree shares with it, and not with the repository around it", async () => {
  const { box, at, git, guard, activeIn } = hub();
  git('-C', 'main', '-c', 'protocol.file.allow=always', 'submodule', 'add', box.root, 'lib');
  const { session } = await start(guard('main/lib'), 'one');
  git('-C', 'main/lib', 'worktree', 'add', at('lib-fix'));
  expect(['lib-fix', 'feat'].map(activeIn)).toEqual([session.path, undefined]);
});

test('an agent may remove any worktree but the one that keeps the sessions', async () => {
  const { box, at, guard } = hub();
  await start(guard('main'), 'one');
  const agent = claudeAgent(box, { cwd: at('feat') });
  const answerTo = async (command) => (await agent.before('Bash', { command })).permissionDecisionReason;
  for (const operands of ['remove --force ../main', 'remove main', `move ${at('main')} ../other`])
    expect(await answerTo(`git worktree ${operands}`)).toContain('would remove or move sessions');
  expect(await answerTo('git worktree remove --force ../feat')).toBeUndefined();
});
