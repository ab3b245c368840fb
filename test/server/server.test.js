import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { changes } from '../../src/index.js';
import { forward } from '../../src/server/client.js';
import { endpointText } from '../../src/server/endpoint.js';
import { memoryCheck } from '../../src/server/listener.js';
import { processScope, startTimeOf } from '../../src/server/process-identity.js';
import { parseRequest } from '../../src/server/protocol.js';
import { AWKWARD_NAME } from '../support/scratch.js';
import { serverFiles } from '../support/servers.js';
import { eventually, exitOf, REFUSED, REMOVAL, served } from './support.js';

test('the first hook starts a server, which then judges and records every call', async () => {
  const { box, id, agent, warm, ownProcesses, endpointFile } = await served({ name: AWKWARD_NAME });
  expect((await box.cli(['status', '--json'])).json.server).toBeNull();
  const pid = await warm();
  expect((await box.cli(['status', '--json'])).json.server).toEqual({ pid });
  expect(fs.statSync(endpointFile()).mode & 0o077).toBe(0);

  // macOS's sh is bash, and Debian's is dash.
  for (const shell of [undefined, ['bash', '--posix', '.session-guard/hooks/run.sh', 'claude']])
    expect(await agent({ shell }).before('Bash', REMOVAL)).toMatchObject(REFUSED);
  await agent().write('src/a.js');
  expect(changes(box.guard())).toMatchObject([{ agent: 'claude-main', files: [{ path: 'src/a.js' }] }]);

  const content = `${'語'.repeat(10_000)}\n$(x) %s \\ "`;
  const { file } = await agent().write('artifacts/big.txt', content);
  expect([file, box.read(file) === content]).toEqual([box.path(`sessions/${id}/artifacts/big.txt`), true]);
  await eventually(() => expect(serverFiles(box.base)).toEqual([endpointFile()]));
  expect(ownProcesses()).toBe(1);
});

test.each(['C', 'C.UTF-8'])(
  'a very long payload goes whole to its own process, in the locale %s',
  async (LC_ALL) => {
    const { box, agent, warm, ownProcesses } = await served();
    await warm();
    for (const shift of ['', 'a', 'aa']) {
      const content = `${shift}${'語'.repeat(200_000)}\n$(x) %s \\ "`;
      const call = { file_path: box.path(`artifacts/big-${shift}.txt`), content };
      const { updatedInput } = await agent({ env: { LC_ALL } }).before('Write', call);
      expect(updatedInput.content === content).toBe(true);
    }
    expect(ownProcesses()).toBe(4);
  },
);

test("a call is judged in its caller's environment, and a slash command in its own process", async () => {
  const { box, id, agent, warm, ownProcesses } = await served();
  await warm();
  const command = { command: 'rm -rf "$TARGET"' };
  expect(await agent({ env: { TARGET: 'sessions' } }).before('Bash', command)).toMatchObject(REFUSED);
  expect(await agent({ env: { TARGET: 'build' } }).before('Bash', command)).toEqual({});
  expect(ownProcesses()).toBe(1);
  await agent({ env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } }).typed('session-pause');
  expect([box.readJson(`sessions/${id}/metadata.json`).status, ownProcesses()]).toEqual(['paused', 2]);
});

test('a call that replays a long record runs in its own process, and is judged once', async () => {
  const { box, id, agent, warm, ownProcesses } = await served();
  await warm();
  await agent({ conversation: 'owner' }).write('src/a.js');
  const removal = { command: 'rm -rf src' };
  expect([await agent({ conversation: 'first' }).before('Bash', removal), ownProcesses()]).toMatchObject([
    REFUSED,
    1,
  ]);

  const log = box.path('.git/session-guard/.changes/log');
  const file = `${log}/${fs.readdirSync(log)[0]}`;
  fs.appendFileSync(file, fs.readFileSync(file, 'utf8').replaceAll('src/a.js', 'gone.js').repeat(2000));
  expect([await agent({ conversation: 'second' }).before('Bash', removal), ownProcesses()]).toMatchObject([
    REFUSED,
    2,
  ]);
  expect(box.events(id, 'refused')).toHaveLength(2);
});

test("a worktree and the Node shim use the main checkout's server", async () => {
  const { box, agent, warm, ownProcesses } = await served();
  box.git('add', '.');
  box.git('commit', '--message=Wire');
  box.git('worktree', 'add', '../tree');
  const pid = await warm();
  const cwd = `${box.base}/tree`;
  expect(await agent({ cwd, env: { CLAUDE_PROJECT_DIR: cwd } }).before('Bash', { command: 'ls' })).toEqual(
    {},
  );
  expect([ownProcesses(), (await box.cli(['status', '--json'], { cwd })).json.server]).toEqual([1, { pid }]);

  const trap = box.write(
    '../trap.cjs',
    "require('node:vm').Script = class { constructor() { process.exit(9); } };",
  );
  const shell = [process.execPath, '.session-guard/hooks/run.cjs', 'claude'];
  const withoutGuard = agent({ shell, env: { NODE_OPTIONS: `--require ${trap}` } });
  expect(await withoutGuard.before('Bash', REMOVAL)).toMatchObject(REFUSED);
});

test.each(['off', 'uninstall'])('`%s` stops the server', async (command) => {
  const { box, warm } = await served();
  const pid = await warm();
  expect((await box.cli([command])).code).toBe(0);
  expect((await box.cli(['status', '--json'])).json.server).toBeNull();
  await exitOf(pid);
});

test('no server is used or started with SESSION_GUARD_SERVER=off, nor started while the hooks are off', async () => {
  const { box, agent, warm, ownProcesses } = await served();
  const serverless = agent({ env: { SESSION_GUARD_SERVER: 'off' } });
  await serverless.event('SessionStart');
  await box.cli(['off']);
  await agent().event('SessionStart');
  expect(serverFiles(box.base)).toEqual([]);
  await box.cli(['on']);
  await warm();
  expect([await serverless.before('Bash', REMOVAL), ownProcesses()]).toMatchObject([REFUSED, 4]);
});

test('whoever has taken over the port gets no payload, and cannot answer for the guard', async () => {
  const { box, agent, endpointFile } = await served();
  let heard = '';
  const impostor = net.createServer((socket) => {
    socket
      .on('error', () => {})
      .on('data', (bytes) => {
        heard += bytes;
      });
    socket.write('a-guess 0\nanswer {}\n');
  });
  await once(impostor.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => impostor.close());
  const own = { pid: process.pid, startTime: startTimeOf(process.pid), scope: processScope() };
  const secrets = { password: 'password', countersign: 'countersign' };
  box.write(endpointFile(), endpointText({ ...own, ...secrets, port: impostor.address().port }));

  const call = { host: 'claude', payload: '{}', cwd: box.root, env: box.env };
  expect(await forward(box.root, call)).toEqual({ attempt: '0' });
  expect(await agent().before('Bash', REMOVAL)).toMatchObject(REFUSED);
  expect(heard).toBe('password\npassword\n');
});

test.each(['C', 'C.UTF-8'])("the shim's environment arrives unchanged in the locale %s", (LC_ALL) => {
  const values = ['', 'a b', '"\'$x`y`\\', 'é 語', 'a\nexport B="c"\n', "\t\x1b[1m\x01\\n'", '\\\n'];
  const env = { LC_ALL, ...Object.fromEntries(values.map((value, index) => [`V${index}`, value])) };
  const script = 'export UNSET; printf "%s\\0" claude 1 "" /ws; export -p; printf "\\0{}\\0"';
  const { stdout } = spawnSync('bash', ['--norc', '--posix', '-p', '-c', script], {
    env: { ...env, PATH: process.env.PATH },
  });
  const request = parseRequest(stdout);
  expect(request).toMatchObject({ host: 'claude', cwd: '/ws', env, payload: '{}' });
  expect(Object.keys(request.env)).not.toEqual(expect.arrayContaining(['B']));
});

test('a server makes way when it has grown, but not for being large from the start', () => {
  const verdicts = (...megabytes) => {
    const hasGrown = memoryCheck();
    return megabytes.map((size, index) => hasGrown(index * 1000, size * 1e6));
  };
  expect(verdicts(200, 100, 130, 140)).toEqual([false, false, false, true]);
  expect(verdicts(90, 200, 220, 240)).toEqual([false, false, false, true]);
});
