import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { clientPath } from '../../support/clients.js';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';
import { claude, toolResults } from '../rigs/claude.js';
import { countOf, play, ROGUE, wired } from './support.js';

const { shell, write } = claude;
const PLUGIN = ['--plugin-dir', PACKAGE];

/** Briefed exactly once, given the id, and redirected. */
async function expectGuarded(box, id, { first = [], ...options } = {}) {
  const steps = [
    shell('echo "id=$ACTIVE_SESSION_ID."'),
    write(box.path(ROGUE, 'artifacts/code/a.js'), 'a\n'),
  ];
  const played = await play(box, { main: [...first, ...steps] }, options);
  expect(countOf(played.saw('main'), `working in the session ${id}`)).toBe(1);
  expect(toolResults(played, 'main').at(-2).text).toContain(`id=${id}.`);
  expect(box.snapshot(`sessions/${id}/artifacts`)).toEqual({ 'code/a.js': 'a\n' });
  expect(box.events(id, 'redirected')).toHaveLength(1);
  expect(box.sessionIds()).toEqual([id]);
}

describe('the hooks are found', () => {
  test('in an awkward path, after a cd', async () => {
    const box = await wired({ name: AWKWARD_NAME });
    await expectGuarded(box, await box.start(), { first: [shell('mkdir -p src/deep && cd src/deep')] });
  });

  test('after a cd out of the workspace', async () => {
    const box = await wired();
    const options = { first: [shell('cd "$TMPDIR"')], args: ['--add-dir', box.env.TMPDIR] };
    await expectGuarded(box, await box.start(), options);
  });

  test('from a subfolder of a repository', async () => {
    const box = await wired();
    box.write('packages/web/index.js', '');
    await expectGuarded(box, await box.start(), { cwd: 'packages/web' });
  });

  test('from a subfolder with no repository, by user scope', async () => {
    const box = await wired({ git: false });
    await box.cli(['init', '--user']);
    box.write('web/index.js', '');
    await expectGuarded(box, await box.start(), { cwd: 'web' });
  });

  test("with Node only in a version manager's folder", async () => {
    const box = scratch({ git: true });
    const node = `${box.home}/.nvm/versions/node/v20/bin/node`;
    fs.cpSync(process.execPath, node);
    await box.run(node, [`${PACKAGE}/bin/session-guard.cjs`, 'init']);
    // Every system tool but Node.
    const tools = `${box.base}/tools`;
    fs.mkdirSync(tools);
    for (const tool of fs.readdirSync('/usr/bin').filter((name) => !name.startsWith('node'))) {
      fs.symlinkSync(`/usr/bin/${tool}`, `${tools}/${tool}`);
    }
    await expectGuarded(box, await box.start(), { env: { PATH: tools } });
  });

  test.for([true, false])('in a worktree elsewhere (hooks committed: %s)', async (committed) => {
    const box = await wired();
    if (committed) box.git('add', '.');
    box.git('commit', '--quiet', '--allow-empty', '--message=Next');
    box.git('worktree', 'add', '--quiet', '../feature');
    // User scope must see that the main checkout's hooks act here, or the briefing would come twice.
    if (!committed) await box.cli(['init', '--user']);
    await expectGuarded(box, await box.start(), { cwd: '../feature' });
  });
});

describe('the plugin', () => {
  test('is valid', async () => {
    const { code, stdout } = await scratch().run(clientPath('claude'), ['plugin', 'validate', PACKAGE]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/Validation passed\n/) });
  });

  test('guards a workspace by itself', async () => {
    const box = scratch({ git: true, config: {} });
    await play(box, {}, { prompt: '/session-guard:session-start by plugin', args: PLUGIN });
    expect(box.activeIds()).toEqual([expect.stringMatching(/-by-plugin$/)]);
    await expectGuarded(box, box.activeIds()[0], { args: PLUGIN });
  });

  test.for(['project', 'user', 'project and user'])('acts once beside the hooks of %s', async (scopes) => {
    const box = scratch({ git: true, config: {} });
    for (const scope of scopes.split(' and '))
      await box.cli(scope === 'user' ? ['init', '--user'] : ['init']);
    const typed = await play(box, {}, { prompt: '/session-guard:session-start once', args: PLUGIN });
    const [id] = box.activeIds();
    expect(countOf(typed.saw(undefined), `Started ${id}`)).toBe(1);
    await expectGuarded(box, id, { args: PLUGIN });
  });

  test('and user scope leave an unguarded workspace alone', async () => {
    const box = scratch();
    await box.cli(['init', '--user']);
    await play(box, { main: [write(box.path('sessions/a/b.txt'), 'b\n')] }, { args: PLUGIN });
    expect(box.snapshot()).toEqual({ 'sessions/a/b.txt': 'b\n' });
  });
});

test('without the shim the tools run, and the person is warned once', async () => {
  const box = await wired();
  fs.rmSync(box.path('.session-guard'), { recursive: true });
  const scripts = { main: [write(box.path('a.txt'), 'a\n'), shell('touch b.txt')] };
  const { stdout } = await play(box, scripts, {
    args: ['--output-format', 'stream-json', '--verbose', '--include-hook-events'],
  });
  expect([box.exists('a.txt'), box.exists('b.txt')]).toEqual([true, true]);
  const answers = stdout
    .split('\n')
    .filter((line) => line.includes('"hook_response"'))
    .map((line) => JSON.parse(line));
  expect(answers.length).toBeGreaterThan(4);
  expect(answers.filter(({ output }) => output).map(({ output }) => output)).toEqual([
    expect.stringContaining('not guarding'),
  ]);
});

test("a person's own /session-start is not carried out by the hook", async () => {
  const box = scratch({ git: true });
  box.write('.claude/commands/session-start.md', 'My own routine.\n');
  await box.cli(['init']);
  const played = await play(box, {}, { prompt: '/session-start mine' });
  expect(played.saw(undefined)).toContain('My own routine.');
  expect(box.sessionIds()).toEqual([]);
});

test("init does not hide a project's AGENTS.md", async () => {
  const box = scratch({ git: true });
  box.write('AGENTS.md', 'Indent with three spaces.\n');
  await box.cli(['init', '--host', 'claude']);
  const seen = (await play(box, {})).saw('main');
  for (const text of ['Indent with three spaces.', '## Work sessions']) expect(seen).toContain(text);
});
