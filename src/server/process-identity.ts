// A process id is reused, and means another process in another container. These functions say when one can be trusted.
import fs from 'node:fs';
import os from 'node:os';
import { ignoringErrors } from '../lib/errors.js';

const HAS_PROC = process.platform === 'linux';

/** The machine and, on Linux, the process's PID and mount namespaces, as one word. */
export function processScope(pid: number | 'self' = 'self'): string {
  const namespaceOf = (kind: string): string | undefined =>
    ignoringErrors(() => fs.readlinkSync(`/proc/${pid}/ns/${kind}`));
  return encodeURIComponent([os.hostname(), ...(HAS_PROC ? ['pid', 'mnt'] : []).map(namespaceOf)].join());
}

/** Undefined if no such process is running. Only Linux gives the time cheaply, so elsewhere it is a placeholder. */
export function startTimeOf(pid: number): string | undefined {
  if (!(pid > 0)) return undefined;
  return ignoringErrors(() =>
    HAS_PROC ? startTimeIn(fs.readFileSync(`/proc/${pid}/stat`, 'latin1')) : process.kill(pid, 0) && '-',
  );
}

/** The text of `/proc/self/stat`, which a caller sends to show which process it is. */
export function ownStat(): string {
  return (HAS_PROC && ignoringErrors(() => fs.readFileSync('/proc/self/stat', 'latin1'))) || '';
}

/** Whether `pid` names, here too, the process that `stat` describes, and that process sees the same files. */
export function isInScope(scope: string, pid: number, stat: string): boolean {
  if (!HAS_PROC) return true;
  const isSame = stat.startsWith(`${pid} `) && startTimeIn(stat) === startTimeOf(pid);
  return isSame && processScope(pid) === scope;
}

function startTimeIn(stat: string): string | undefined {
  // The program's name comes first, in parentheses, and may hold any character.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? undefined : fields[19];
}
