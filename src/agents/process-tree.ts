import { execFileSync } from 'node:child_process';
import fs from 'node:fs';

const PS_TIMEOUT_MS = 5000;

/** The processes under `roots`, as far as the system shows them. It never throws. */
export function descendantsOf(roots: number[]): number[] {
  const parents = readParents();
  const family = new Set(roots);
  // A set's iteration reaches what is added meanwhile.
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family].slice(roots.length);
}

function readParents(): [pid: number, parent: number][] {
  try {
    if (process.platform === 'linux') {
      const pids = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
      return pids.map((pid) => [pid, parentByProc(pid)]);
    }
    const listing = execFileSync('/bin/ps', ['ax', '-o', 'pid=', '-o', 'ppid='], {
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
      timeout: PS_TIMEOUT_MS,
    });
    return [...listing.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
  } catch {
    // There is no `/proc` or `ps`, or a sandbox forbids it.
    return [];
  }
}

function parentByProc(pid: number): number {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The program's name comes before these fields, in parentheses, and may hold any character.
    return Number(stat.slice(stat.lastIndexOf(')') + 2).split(' ')[1]);
  } catch {
    // It has ended meanwhile.
    return 0;
  }
}
