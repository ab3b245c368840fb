import { describe, expect, test, vi } from 'vitest';
import { start } from '../../src/index.js';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';

describe('exec', () => {
  test('hands over the session and passes the exit code back', async () => {
    const box = scratch({ name: AWKWARD_NAME });
    const id = await box.start();
    const script =
      'printf "%s\\n" "$ACTIVE_SESSION_ID" "$SESSION_ARTIFACTS_DIR" "$SESSION_GUARD_ROOT" "$SESSION_GUARD_AGENT" "$0"; exit 7';
    const { code, stdout } = await box.cli(['exec', '--agent', 'helper', '--', 'sh', '-c', script, '--json']);
    expect(stdout.trim().split('\n')).toEqual([
      id,
      box.path(`sessions/${id}/artifacts`),
      box.root,
      'helper',
      '--json',
    ]);
    expect(code).toBe(7);
    expect(box.events(id).slice(1)).toMatchObject([{ type: 'joined', agent: 'helper' }, { type: 'left' }]);
  });

  test('exits 3 with none active, and names a program that is not there', async () => {
    const box = scratch();
    expect((await box.cli(['exec', '--', 'true'])).code).toBe(3);
    await box.start();
    expect(await box.cli(['exec', '--', 'no-such-agent'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no-such-agent'),
    });
  });

  test.each([
    ['trap "exit 9" TERM; echo up; while :; do sleep 0.05; done', { code: 9 }],
    ['echo up; exec sleep 60', { signal: 'SIGTERM' }],
  ])('forwards a signal to: %s', async (script, ending) => {
    const box = scratch();
    await box.start();
    const { child, done, output } = box.spawn('session-guard', ['exec', '--', 'sh', '-c', script]);
    await vi.waitFor(() => expect(output()).toContain('up'), { timeout: 60_000 });
    child.kill('SIGTERM');
    expect(await done).toMatchObject(ending);
  });

  test.each(['exec', 'acp'])(
    '%s forwards a signal that comes the moment that its child starts',
    async (name) => {
      const box = scratch();
      await box.start();
      // Holds the command between starting the child and whatever it does next, until the signal has been sent.
      const stall = `
      const { ChildProcess } = require('node:child_process');
      const { spawn } = ChildProcess.prototype;
      ChildProcess.prototype.spawn = function (options) {
        const result = spawn.call(this, options);
        if (options.file === 'sh') while (!require('node:fs').existsSync('sent'));
        return result;
      };`;
      box.write('stall.cjs', stall);
      const script = 'trap "exit 9" TERM; kill $PPID; : >sent; for _ in $(seq 100); do sleep 0.1; done';
      const env = { NODE_OPTIONS: '--require ./stall.cjs' };
      expect(await box.spawn('session-guard', [name, '--', 'sh', '-c', script], { env }).done).toMatchObject({
        code: 9,
      });
    },
  );
});

test('a stale id earns a notice, and never revives its session', async () => {
  const box = scratch();
  const old = await box.start('old');
  await box.cli(['closeout']);
  const { stdout, stderr } = await box.cli(['ensure', 'new'], { env: { ACTIVE_SESSION_ID: old } });
  expect(stderr).toContain('stale');
  expect(box.activeIds()).toEqual([stdout.trim()]);
  expect(stdout).toMatch(/-new\n$/);
});

test('check passes the active session, or any when none is active', async () => {
  const box = scratch();
  expect((await box.cli(['check', 'anything'])).code).toBe(0);
  const id = await box.start();
  expect((await box.cli(['check', id])).code).toBe(0);
  expect(await box.cli(['check', 'other'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Active:.*Attempted: other/s),
  });
});

test('the same topic twice in one second gives two folders', async () => {
  const box = scratch();
  const now = () => new Date('2030-01-02T03:04:05');
  box.write('.session-guard/config.json', { idleTimeout: 'off' });
  await start(box.guard({ now }), 'same');
  await box.cli(['closeout']);
  await start(box.guard({ now }), 'same');
  expect(box.sessionIds()).toEqual(['session-20300102-030405-same', 'session-20300102-030405-same-2']);
});

describe('the workspace', () => {
  const rootOf = async (box, args, options) =>
    (await box.cli(['ensure', '--json', ...args], options)).json.session.path.replace(
      /\/sessions\/[^/]+$/,
      '',
    );

  test('is -C, else the nearest guarded folder, else the git top level, else the variable, else here', async () => {
    const box = scratch({ git: true });
    for (const folder of ['a/b', 'c', '../plain/x', '../named']) box.write(`${folder}/keep`, '');
    expect(await rootOf(box, [], { cwd: 'c', env: { SESSION_GUARD_ROOT: box.home } })).toBe(box.root);
    expect(await rootOf(box, ['-C', 'a'])).toBe(box.path('a'));
    expect(await rootOf(box, [], { cwd: 'a/b' })).toBe(box.path('a'));
    expect(
      await rootOf(box, [], { cwd: '../plain/x', env: { SESSION_GUARD_ROOT: box.path('../named') } }),
    ).toBe(box.path('../named'));
    expect(await rootOf(box, [], { cwd: '../plain/x' })).toBe(box.path('../plain/x'));
  });

  test('is never inside a session', async () => {
    const box = scratch();
    box.write('sessions/session-20250101-000000-old/artifacts/code/keep', '');
    const inside = 'sessions/session-20250101-000000-old/artifacts/code';
    expect([await rootOf(box, [], { cwd: inside }), await rootOf(box, ['-C', inside])]).toEqual([
      box.root,
      box.root,
    ]);
  });
});

describe('promote', () => {
  test('copies an artifact into the project, for an agent too, and never over a file', async () => {
    const box = scratch();
    const id = await box.start();
    box.write(`sessions/${id}/artifacts/docs/design.md`, 'design');
    const env = { CLAUDECODE: '1' };
    expect((await box.cli(['promote', 'design.md'], { env })).code).toBe(0);
    expect(
      (await box.cli(['promote', `sessions/${id}/artifacts/docs/design.md`, 'notes/'], { env })).code,
    ).toBe(0);
    expect([box.read('docs/design.md'), box.read('notes/design.md')]).toEqual(['design', 'design']);

    box.write('docs/design.md', 'edited');
    expect((await box.cli(['promote', 'docs/design.md'])).code).toBe(1);
    expect(box.read('docs/design.md')).toBe('edited');
  });

  test.each([
    '.session-guard/config.json',
    'sessions/session-x/metadata.json',
    'sessions/session-x/a.md',
    '../outside.md',
  ])('is no way to write %s', async (destination) => {
    const box = scratch();
    const id = await box.start();
    box.write(`sessions/${id}/artifacts/a.md`, '{}');
    expect((await box.cli(['promote', 'a.md', destination])).code).not.toBe(0);
    expect(box.exists(destination)).toBe(false);
  });
});
