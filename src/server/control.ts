// Starts, finds and stops the hook server of a folder.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { STATE_DIR } from '../workspace/layout.js';
import { upward } from '../workspace/paths.js';
import { endpointFile, isOwnProcess, isServerOff, liveEndpoint, servedFolder } from './endpoint.js';
import { startTimeOf } from './process-identity.js';
import type { Attempt } from './protocol.js';

/** A server that has not come up after this long never will, and another hook may try. */
const START_MS = 10_000;

/**
 * Left to itself, V8 lets garbage pile up to several times the live heap, for which calls this short are no faster.
 * In a heap this small, waiting for helper threads takes longer than the collection.
 */
const SMALL_HEAP = ['--max-semi-space-size=2', '--heap-growing-percent=25', '--no-parallel-scavenge'];

/** Otherwise glibc raises this threshold to the largest block that was freed, and then keeps such blocks for good. */
const RETURN_LARGE_BLOCKS = { MALLOC_MMAP_THRESHOLD_: '131072' };

/** What a server's process is started with. */
export interface ServerSettings {
  folder: string;
  endpointFile: string;
  /** The server's program, and the file that the hook was started on, whose symlinks may later lead elsewhere. */
  packageFiles: string[];
}

/** Exists while a server starts, so that of many first calls only one starts it. */
export function startingFile(endpoint: string): string {
  return `${endpoint}.starting`;
}

export function isPaused(folder: string): boolean {
  return fs.existsSync(path.join(folder, STATE_DIR, 'off'));
}

/**
 * Starts a server from the file `program` without waiting for it, unless one is running or the server is turned off.
 */
export function startServer(program: string, folder: string, env: Environment): void {
  const file = isServerOff(env) ? undefined : endpointFile(folder, env);
  if (!file || liveEndpoint(file) || isPaused(folder) || !fs.existsSync(folder)) return;
  if (!makeEndpointFolder(path.dirname(file)) || !claimStart(startingFile(file))) return;
  // Another hook's server may have come up, and released the claim, since the first look.
  if (liveEndpoint(file)) {
    fs.rmSync(startingFile(file), { force: true });
    return;
  }
  const packageFiles = [program, ...process.argv.slice(1, 2)];
  const settings: ServerSettings = { folder, endpointFile: file, packageFiles };
  spawn(process.execPath, [...SMALL_HEAP, program, JSON.stringify(settings)], {
    // Hold no workspace folder open and inherit no agent's variables: each call carries its own folder and environment.
    cwd: path.parse(program).root,
    env: RETURN_LARGE_BLOCKS,
    // A client waits until the hook's streams are closed, so the server must not inherit them.
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  })
    .on('error', () => {})
    .unref();
}

/** False if the folder would be another user's, as under `sudo` with that user's HOME, or is open to others. */
function makeEndpointFolder(folder: string): boolean {
  const user = process.geteuid?.();
  const existing = [...upward(folder)].find(fs.existsSync) ?? folder;
  if (user !== undefined && fs.statSync(existing).uid !== user) return false;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return user === undefined || (fs.statSync(folder).mode & 0o022) === 0;
}

function claimStart(file: string): boolean {
  const claimedAt = fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs;
  if (claimedAt !== undefined && Math.abs(Date.now() - claimedAt) > START_MS)
    fs.rmSync(file, { force: true });
  return ignoringErrors(() => fs.writeFileSync(file, '', { flag: 'wx', mode: 0o600 }) ?? true) ?? false;
}

/** Kills a server that fell silent in the middle of a call, so that it cannot wake up and carry on with it. */
export function killSilentServer({ server }: Attempt): void {
  if (server && startTimeOf(server.pid) === server.startTime)
    ignoringErrors(() => process.kill(server.pid, 'SIGKILL'));
}

/** The server that takes the calls made in `folder`. */
export function serverOf(folder: string, env: Environment): { pid: number } | null {
  const file = endpointFile(servedFolder(folder) ?? folder, env);
  const endpoint = file && liveEndpoint(file);
  return endpoint ? { pid: endpoint.pid } : null;
}

/** The server finishes the call that it is in. One in another container notices that its endpoint file is gone. */
export function stopServer(folder: string, env: Environment): void {
  const file = endpointFile(servedFolder(folder) ?? folder, env);
  if (!file) return;
  const endpoint = liveEndpoint(file);
  ignoringErrors(() => {
    fs.rmSync(startingFile(file), { force: true });
    fs.rmSync(file, { force: true });
    if (endpoint && isOwnProcess(endpoint)) process.kill(endpoint.pid, 'SIGTERM');
  });
}
