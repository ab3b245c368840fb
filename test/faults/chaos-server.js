// The hook server's part in chaos: calls that reach it through the installed shim, and what is done to it meanwhile.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../../bin/session-guard.cjs', import.meta.url));
const EXIT_WITHIN_MS = 15_000;

const environmentFor = (root) => ({ HOME: path.dirname(root), PATH: '/usr/bin:/bin' });

function cli(root, ...args) {
  return spawnSync(process.execPath, [CLI, ...args], {
    cwd: root,
    env: environmentFor(root),
    encoding: 'utf8',
  });
}

export function installShim(root) {
  const { status, stderr } = cli(root, 'init', '--host', 'claude');
  if (status !== 0) throw new Error(`init failed: ${stderr}`);
}

export function throughShim(root, payload) {
  const options = { cwd: root, env: environmentFor(root), input: payload, encoding: 'utf8' };
  return execFileSync('sh', [path.join(root, '.session-guard/hooks/run.sh'), 'claude'], options);
}

/** The servers and prunes of a workspace, which name it in their arguments. */
function processesOf(root) {
  const lines = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,args='], { encoding: 'utf8' }).split('\n');
  return lines
    .filter((line) => line.includes(JSON.stringify(root)))
    .map((line) => ({ pid: Number.parseInt(line, 10), line: line.trim() }));
}

function endpointOf(root) {
  return path.join(path.dirname(root), '.local/state/session-guard/servers', root, 'endpoint.1');
}

/** The id of the workspace's server, if its endpoint file names a process that is one. */
export function serverIn(root) {
  try {
    const pid = Number.parseInt(fs.readFileSync(endpointOf(root), 'utf8'), 10);
    return processesOf(root).some((found) => found.pid === pid) ? pid : undefined;
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

export const SERVER_FATES = {
  kill: (pid) => signal(pid, 'SIGKILL'),
  async stop(pid, { pauseMs }) {
    signal(pid, 'SIGSTOP');
    // Some pauses are longer than the second for which a hook waits.
    await sleep(Math.min(3000, pauseMs * 10));
    signal(pid, 'SIGCONT');
  },
  upgrade: (_, { root }) =>
    fs.utimesSync(path.join(root, '.session-guard/state/runtime'), new Date(), new Date()),
  replace: (_, { root }) => fs.rmSync(endpointOf(root), { force: true }),
};

/** Turns the hooks off, after which nothing of this workspace may go on running. */
export async function shutdownFaults(root) {
  const faults = [];
  const before = serverIn(root);
  const reported = JSON.parse(cli(root, 'status', '--json').stdout).server?.pid;
  if (before && before === serverIn(root) && reported !== before)
    faults.push(`status names the server ${reported}, but it is ${before}`);
  cli(root, 'off');
  for (const began = Date.now(); processesOf(root).length > 0 && Date.now() - began < EXIT_WITHIN_MS; )
    await sleep(100);
  for (const { line } of processesOf(root)) faults.push(`a process was left behind: ${line}`);
  killProcessesOf(root);
  return faults;
}

export function killProcessesOf(root) {
  for (const { pid } of processesOf(root)) signal(pid, 'SIGKILL');
}
