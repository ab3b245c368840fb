// A process id is reused, and means another process in another container. These functions say when one can be trusted.
import fs from 'node:fs';
import os from 'node:os';
import { ignoringErrors } from '../lib/errors.js';

const HAS_PROC = process.platform === 'linux';

/** What does not change while this process runs. */
const own: { namespaces?: string; stat?: string } = {};

/** The machine and, on Linux, the process's PID and mount namespaces, as one word. */
export function processScope(pid?: number): string {
  own.namespaces ??= namespacesOf('self');
  return encodeURIComponent(`${os.hostname()},${pid === undefined ? own.namespaces : namespacesOf(pid)}`);
}

function namespacesOf(pid: number | 'self'): string {
  const kinds = HAS_PROC ? ['pid', 'mnt'] : [];
  return kinds.map((kind) => ignoringErrors(() => fs.readlinkSync(`/proc/${pid}/ns/${kind}`))).join();
}

/** The text of `/proc/<pid>/<name>`. It is empty if the process has ended or is another user's. */
export function readProc(pid: number | 'self', name: string): string {
  return ignoringErrors(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? '';
}

/** Reads the text of `/proc/<pid>/stat`. */
export function parseStat(stat: string): { state?: string; parent: number; startTime?: string } {
  // The program's name comes first, in parentheses, and may hold any character.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  return { state: fields[0], parent: Number(fields[1]), startTime: fields[19] };
}

/** Undefined if no such process is running. Only Linux gives the time cheaply, so elsewhere it is a placeholder. */
export function startTimeOf(pid: number): string | undefined {
  if (!(pid > 0)) return undefined;
  if (!HAS_PROC) return ignoringErrors(() => process.kill(pid, 0) && '-');
  const { state, startTime } = parseStat(readProc(pid, 'stat'));
  return state === 'Z' ? undefined : startTime;
}

/** The text of `/proc/self/stat`, which a caller sends to show which process it is. */
export function ownStat(): string {
  own.stat ??= readProc('self', 'stat');
  return own.stat;
}

/** Whether `pid` names, here too, the process that `stat` describes, and that process sees the same files. */
export function isInScope(scope: string, pid: number, stat: string): boolean {
  if (!HAS_PROC) return true;
  const isSame = stat.startsWith(`${pid} `) && parseStat(stat).startTime === startTimeOf(pid);
  return isSame && processScope(pid) === scope;
}
