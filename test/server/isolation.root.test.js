// Other users, and callers in other namespaces, against a server that the test has started.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { REFUSED, REMOVAL, runningServers, served } from './support.js';

const NOBODY = { uid: 65534, gid: 65534, cwd: '/', env: { PATH: '/usr/bin:/bin' }, encoding: 'utf8' };

test('another user can neither read the endpoint file nor call the server', async () => {
  const { box, id, warm, endpoint, endpointFile } = await served();
  await warm();
  for (const folder of [box.base, box.home]) fs.chmodSync(folder, 0o755);
  expect(spawnSync('cat', [endpointFile()], NOBODY).stderr).toContain('Permission denied');

  const payload = JSON.stringify({ session_id: 'intruder', cwd: box.root, hook_event_name: 'SessionStart' });
  const call = `exec 3<>/dev/tcp/127.0.0.1/$1; printf %s "$2" >&3; sleep 0.2
    printf '%s\\0' claude $$ "$(cat /proc/$$/stat)" / {} "$3" >&3; cat <&3`;
  for (const guess of ['', '\n', `${'0'.repeat(endpoint().password.length)}\n`]) {
    const { stdout } = spawnSync('bash', ['-c', call, 'bash', endpoint().port, guess, payload], NOBODY);
    expect(stdout).toBe('');
  }
  expect(box.events(id, 'joined')).toMatchObject([{ agent: 'claude-main' }]);
});

test("another user who listens on a dead server's port receives no payload", async () => {
  const { box, agent, endpoint, endpointFile, interruptible } = await served();
  const server = await interruptible();
  const { port } = endpoint();
  server.child.kill('SIGKILL');
  await server.done;
  // The worst case: the dead server's process id has gone to another of this user's processes.
  box.write(endpointFile(), box.read(endpointFile()).replace(/^\d+/, process.pid));
  const listen = `process.setuid(${NOBODY.uid});
    net.createServer((socket) => { socket.on('error', () => {}).pipe(process.stdout); socket.write('hello 0\\n'); })
      .listen(${port}, '127.0.0.1', () => console.log('listening'))`;
  const listener = box.spawn(process.execPath, ['-e', listen]);
  await expect.poll(listener.output, { timeout: 20_000 }).toContain('listening');
  const { password } = endpoint();
  expect(await agent().before('Bash', REMOVAL)).toMatchObject(REFUSED);
  await expect.poll(listener.output).toBe(`listening\n${password}\n`);
});

test("an endpoint file that is another user's is not believed", async () => {
  const { agent, warm, endpointFile, ownProcesses } = await served();
  await warm();
  fs.chownSync(endpointFile(), NOBODY.uid, NOBODY.gid);
  expect([await agent().before('Bash', REMOVAL), ownProcesses()]).toMatchObject([REFUSED, 2]);
});

test.each([
  ['mount', ['--mount']],
  ['PID', ['--pid', '--fork']],
  ['PID and mount', ['--pid', '--fork', '--mount-proc']],
])(
  'a caller in another %s namespace runs its own process, and leaves the server alone',
  async (_name, flags) => {
    const { box, line, agent, warm, endpoint, endpointFile, ownProcesses } = await served();
    const pid = await warm();
    // Every PID namespace has a process 1, so the shim goes on to connect, and the refusal is the server's.
    if (flags.includes('--pid')) box.write(endpointFile(), box.read(endpointFile()).replace(/^\d+/, '1'));
    const { password } = endpoint();
    const sandboxed = agent({ shell: ['unshare', ...flags, 'sh', '-c', line] });
    expect([await sandboxed.before('Bash', REMOVAL), ownProcesses()]).toMatchObject([REFUSED, 2]);
    expect([runningServers(box), endpoint().password]).toEqual([[pid], password]);
  },
);
