// The watcher of a long-lived process, which stands in for a git listing around each command.
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { caughtUpWatcher, enableWatchers } from '../../../src/changes/capture/watcher.js';
import { beginCall, endCall, endCalls } from '../../../src/changes/recorder.js';
import { onBehalfOf } from '../../../src/lib/caller.js';
import { engineIn, project } from '../engine.js';

const ANN = { id: 'ann', host: 'test', subagent: false };

async function watchedProject(
  files = { 'a.txt': 'a\n', 'src/deep/b.txt': 'b\n', '.gitignore': 'out/\n*.log\n' },
) {
  const ws = project(files);
  onTestFinished(enableWatchers().close);
  const warm = async () => ({ ...ws.recording, watcher: await caughtUpWatcher(ws.record) });
  /** Returns the git commands that the two hooks ran. */
  const run = async (work) => {
    const call = { tool: 'Bash', command: './script', changes: [] };
    const spy = vi.spyOn(childProcess, 'spawnSync');
    beginCall(await warm(), ANN, call);
    await (typeof work === 'string' ? ws.sh(work) : work());
    endCall(await warm(), ANN, call);
    const commands = spy.mock.calls.map(([, args]) => args.join(' '));
    spy.mockRestore();
    return commands;
  };
  await run('true');
  return { ws, run, endTurn: async () => endCalls(await warm(), ANN) };
}

const listings = (commands) => commands.filter((command) => command.includes('--modified'));

describe.runIf(process.platform === 'linux')('with a watcher', () => {
  test('a change to known files, or to ignored ones seen before, starts no git', async () => {
    const { ws, run } = await watchedProject();
    await run('mkdir out; echo 1 | tee out/x > run.log');
    expect(await run('echo 2 | tee -a out/x run.log >> a.txt; rm src/deep/b.txt')).toEqual([]);
    expect(ws.summary()).toEqual(['observed ann modified:a.txt deleted:src/deep/b.txt']);
  });

  test('folders that are made, moved, replaced or empty are followed without a listing', async () => {
    const { ws, run } = await watchedProject();
    const scripts = {
      'mkdir -p new/a/out new/empty; echo 1 | tee new/a/x new/a/out/y new/a/z.log > new/.env':
        'added:new/a/x',
      'echo 2 > new/empty/y': 'added:new/empty/y',
      'mv src lib': 'added:lib/deep/b.txt deleted:src/deep/b.txt',
      'echo 3 >> lib/deep/b.txt': 'modified:lib/deep/b.txt',
      'rm -r lib; mkdir -p lib/deep; echo 4 > lib/deep/b.txt': 'modified:lib/deep/b.txt',
      'chmod +x lib/deep/b.txt': 'modified:lib/deep/b.txt',
      'rm -r new/empty; echo 5 > new/empty': 'added:new/empty deleted:new/empty/y',
      'printf 6 > "$(printf "caf\\351")"': 'added:caf\udce9',
    };
    for (const script of Object.keys(scripts)) expect(listings(await run(script)), script).toEqual([]);
    expect(ws.summary()).toEqual(Object.values(scripts).map((files) => `observed ann ${files}`));
  });

  test('a folder is watched once it stops being ignored, or holds a tracked file', async () => {
    const { ws, run, endTurn } = await watchedProject({
      '.gitignore': 'out/\ngen/\n',
      'out/x': '1\n',
      'gen/y': '1\n',
    });
    await run('sleep 0.1; echo gen/ > .gitignore; git add -f gen/y');
    await endTurn();
    await run('echo 2 | tee out/x > gen/y');
    expect(ws.summary().at(-1)).toBe('observed ann modified:gen/y modified:out/x');
  });

  test('a nested repository is left out', async () => {
    const { ws, run } = await watchedProject();
    await run('git init -q inner; echo 1 > inner/x');
    await run('echo 2 | tee inner/y > a.txt');
    expect([ws.summary(), ws.warnings.length]).toEqual([['observed ann modified:a.txt'], 1]);
  });

  test.each(['the marker too', 'only earlier events'])(
    'no change is lost when the queue overflows and drops %s',
    async (kind) => {
      const { ws, run } = await watchedProject();
      const capacity = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
      const commands = await run(async () => {
        // The kernel merges an event only with the one before it.
        const logs = ['1.log', '2.log'].map((name) => fs.openSync(ws.box.path(name), 'w'));
        for (let count = 0; count <= capacity; count++) fs.writeSync(logs[count % 2], '.');
        for (const log of logs) fs.closeSync(log);
        ws.box.write('a.txt', 'after the flood\n');
        ws.box.write('late/c.txt', 'c\n');
        if (kind === 'only earlier events') await new Promise((resolve) => setTimeout(resolve, 20));
      });
      expect(listings(commands)).toHaveLength(1);
      expect(listings(await run('echo more >> late/c.txt'))).toEqual([]);
      expect(ws.summary()).toEqual([
        'observed ann added:late/c.txt modified:a.txt',
        'observed ann modified:late/c.txt',
      ]);
    },
  );

  test("a write that raises no event is found at the turn's end, and is shared", async () => {
    const { ws, run, endTurn } = await watchedProject();
    fs.linkSync(ws.box.path('a.txt'), ws.box.path('../link'));
    await run('echo more >> ../link; sleep 0.1');
    expect(ws.summary()).toEqual([]);
    await endTurn();
    expect(ws.summary()).toEqual(['shared ann modified:a.txt']);
  });

  test('what another process records, or a store that is deleted, is noticed', async () => {
    const { ws, run } = await watchedProject();
    engineIn(ws.box).agent('bob').run('echo b >> a.txt');
    await run('echo c >> src/deep/b.txt');
    expect(ws.summary()).toEqual(['observed bob modified:a.txt', 'observed ann modified:src/deep/b.txt']);
    fs.rmSync(ws.record.store, { recursive: true });
    ws.look();
    await run('echo d >> a.txt');
    expect(ws.summary()).toEqual(['observed ann modified:a.txt']);
  });
});

test("without a watcher, a slow checkout is listed only at a turn's end, and what that finds is shared", () => {
  const ws = project({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const clock = vi.spyOn(process, 'uptime');
  ws.recording.limits.slowListing = 1000;
  let now = process.uptime();
  clock.mockImplementation(() => (now += 1.001));
  ws.look();
  ws.look();
  clock.mockRestore();
  const ann = ws.agent('ann');
  ann.run('echo more | tee -a a.txt >> b.txt', [{ action: 'append', path: 'a.txt' }]);
  ann.endTurn();
  expect(ws.summary()).toEqual(['named ann modified:a.txt', 'shared ann modified:b.txt']);
});

test('a hook that has run out of time does not take the checkout for too large', async () => {
  const ws = project({ 'a.txt': 'a\n' });
  ws.look();
  const spy = vi.spyOn(childProcess, 'spawnSync').mockReturnValue({ error: { code: 'ETIMEDOUT' } });
  const caller = { cwd: ws.record.checkout, pid: process.pid, deadline: Date.now() };
  await onBehalfOf(caller, ws.record.env, async () => endCalls(ws.recording, ANN));
  expect(spy).toHaveBeenCalled();
  spy.mockRestore();
  ws.agent('ann').run('echo more >> a.txt');
  expect(ws.summary()).toEqual(['observed ann modified:a.txt']);
});

test('an edit appends to the journal, and leaves the index as it is', () => {
  const ws = project({ 'a.txt': 'a\n' });
  const index = () => fs.statSync(`${ws.record.local}/index`, { bigint: true }).ctimeNs;
  const before = index();
  ws.agent('ann').edit('a.txt', 'a', 'b');
  expect([index(), ws.summary()]).toEqual([before, ['named ann modified:a.txt']]);
});

test('an edit reads only the end of a long journal', () => {
  const ws = project({ 'a.txt': '0\n' });
  const edit = (count) => ws.agent('ann').edit('a.txt', `${count}\n`, `${count + 1}\n`);
  for (let count = 0; count < 20; count++) edit(count);
  const [opened, read] = [vi.spyOn(fs, 'openSync'), vi.spyOn(fs, 'readSync')];
  onTestFinished(() => vi.restoreAllMocks());
  edit(20);
  const journal = opened.mock.calls.map(([file]) => String(file)).find((file) => file.includes('/journal-'));
  const lines = read.mock.calls
    .map(([, bytes]) => String(bytes))
    .filter((text) => text.startsWith('\n{"at":'));
  expect(lines.join('').length).toBeGreaterThan(0);
  expect(lines.join('').length).toBeLessThan(fs.statSync(journal).size / 2);
});
