// The endpoint file says where a workspace's hook server listens. It is in a private folder of the user's, so a clone
// cannot plant one and another user cannot read its secrets. hooks/run.sh finds and reads it in the same way.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, userStatePath } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { linkedCheckoutAt } from '../workspace/git/pointers.js';
import { GUARD_DIR } from '../workspace/layout.js';
import { physicalPath, tryStat, upward } from '../workspace/paths.js';
import { processScope, startTimeOf } from './process-identity.js';

/** The number is the protocol's version, so that a shim never talks to a server that it would misunderstand. */
const ENDPOINT_FILE = 'endpoint.1';

/** A server touches its endpoint file this often. */
export const TOUCH_EVERY_MS = 1000;
const STALE_AFTER_MS = 5 * TOUCH_EVERY_MS;

/** The file holds these on one line, in this order, with spaces between. */
export interface Endpoint {
  pid: number;
  port: number;
  /** A caller sends this secret first. */
  password: string;
  /** The server replies with this one, which shows that nobody else has taken over its port. */
  countersign: string;
  startTime: string;
  scope: string;
}

export function isServerOff(env: Environment): boolean {
  return env.SESSION_GUARD_SERVER === 'off';
}

/**
 * The folder whose server takes a call. `shimFolder` holds the shim: a project's `.session-guard/`, or a folder of the
 * user's, whose own server takes the calls that are made outside any workspace.
 */
export function folderOfCall(shimFolder: string, cwd: string): string {
  const isProject = path.basename(shimFolder) === GUARD_DIR;
  return servedFolder(isProject ? path.dirname(shimFolder) : cwd) ?? shimFolder;
}

/** The nearest guarded folder from `start` upward or, in a git worktree, the same folder in the main checkout. */
export function servedFolder(start: string): string | undefined {
  const nearestWith = (name: string, from: string): string | undefined =>
    [...upward(from)].find((folder) => fs.existsSync(path.join(folder, name)));
  const folder = nearestWith(GUARD_DIR, physicalPath(start));
  const top = folder && nearestWith('.git', folder);
  const linked = top && linkedCheckoutAt(top);
  if (!linked || linked.gitDir === linked.common || path.basename(linked.common) !== '.git') return folder;
  const inMain = path.resolve(linked.common, '..', path.relative(top, folder));
  return fs.existsSync(path.join(inMain, GUARD_DIR)) ? physicalPath(inMain) : folder;
}

/** The path mirrors the folder's own, so that the shim needs no hash. Undefined if the user has no home folder. */
export function endpointFile(folder: string, env: Environment): string | undefined {
  const mirrored = process.platform === 'win32' ? folder.replaceAll(':', '') : folder;
  return userStatePath(env, 'servers', mirrored, ENDPOINT_FILE);
}

export function endpointText({ pid, port, password, countersign, startTime, scope }: Endpoint): string {
  return `${[pid, port, password, countersign, startTime, scope].join(' ')}\n`;
}

/** Undefined unless the file is whole and this user's own. */
export function readEndpoint(file: string): (Endpoint & { touchedAt: number }) | undefined {
  const stats = tryStat(file);
  if (!stats?.isFile() || stats.uid !== (process.geteuid?.() ?? stats.uid)) return undefined;
  const text = ignoringErrors(() => fs.readFileSync(file, 'utf8')) ?? '';
  const [pid, port, password = '', countersign = '', startTime = '', scope] = text.split(/\s/);
  if (!scope) return undefined;
  const touchedAt = stats.mtimeMs;
  return { pid: Number(pid), port: Number(port), password, countersign, startTime, scope, touchedAt };
}

/** The server that is at work behind this file. One in another container is known only by its touching the file. */
export function liveEndpoint(file: string): Endpoint | undefined {
  const endpoint = readEndpoint(file);
  if (!endpoint || Math.abs(Date.now() - endpoint.touchedAt) > STALE_AFTER_MS) return undefined;
  return endpoint.scope !== processScope() || isOwnProcess(endpoint) ? endpoint : undefined;
}

/** Whether the endpoint's process id still names the server, as seen from this process. */
export function isOwnProcess({ pid, startTime, scope }: Endpoint): boolean {
  return scope === processScope() && startTimeOf(pid) === startTime;
}
