import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { currentCaller, timeLeft } from '../lib/caller.js';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { parseStat, readProc } from '../server/process-identity.js';
import type { ProcessInfo } from './ancestry.js';

const MAX_ANCESTORS = 64;
const PS_TIMEOUT_MS = 5000;

type Row = ProcessInfo & { parent: number };

/** The caller's process and then its ancestors, nearest first, as far as the system shows them. It never throws. */
export function readAncestry(): ProcessInfo[] {
  const { pid } = currentCaller();
  if (process.platform === 'linux') return climb(pid, fromProc);
  // There may be no `ps`, or a sandbox may forbid it.
  return ignoringErrors(() => ancestryByPs(pid, runPs)) ?? [];
}

function climb<R extends Row>(pid: number, read: (pid: number) => R | undefined): R[] {
  const rows: R[] = [];
  for (let row = read(pid); row && rows.length < MAX_ANCESTORS; row = read(row.parent)) rows.push(row);
  return rows;
}

function fromProc(pid: number): Row | undefined {
  const { parent, startTime } = parseStat(readProc(pid, 'stat'));
  if (!startTime) return undefined;
  return {
    stamp: `${pid} ${startTime}`,
    parent,
    command: readProc(pid, 'cmdline').replaceAll('\0', ' ').trim(),
    env: variablesIn(readProc(pid, 'environ').split('\0')),
  };
}

/** The processes under `roots`, as far as the system shows them. It never throws. */
export function descendantsOf(roots: number[]): number[] {
  const parents = ignoringErrors(readParents) ?? [];
  const family = new Set(roots);
  // A set's iteration reaches what is added meanwhile.
  for (const member of family) for (const [pid, parent] of parents) if (parent === member) family.add(pid);
  return [...family].slice(roots.length);
}

function readParents(): [pid: number, parent: number][] {
  if (process.platform === 'linux') {
    const pids = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
    return pids.map((pid) => [pid, parseStat(readProc(pid, 'stat')).parent]);
  }
  const listing = runPs(['ax', '-o', 'pid=', '-o', 'ppid=']);
  return [...listing.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => [Number(pid), Number(parent)]);
}

/** For macOS and the BSDs. `ps` prints an environment after the command line, with only spaces between. */
export function ancestryByPs(pid: number, ps: (args: string[]) => string): ProcessInfo[] {
  const table = new Map<number, Row & { pid: number }>();
  const listing = ps(['axww', '-o', 'pid=', '-o', 'ppid=', '-o', 'lstart=', '-o', 'command=']);
  for (const [, id, parent, began, command = ''] of listing.matchAll(/^ *(\d+) +(\d+) +(.{24}) +(.*)$/gm)) {
    const row = { pid: Number(id), stamp: `${id} ${began}`, parent: Number(parent), command, env: {} };
    if (row.pid > 0) table.set(row.pid, row);
  }
  const rows = climb(pid, (id) => table.get(id));
  const withEnv = ps(['eww', '-o', 'pid=', '-o', 'command=', '-p', rows.map((row) => row.pid).join()]);
  for (const [, id, text = ''] of withEnv.matchAll(/^ *(\d+) +(.*)$/gm)) {
    const row = table.get(Number(id));
    if (row) row.env = variablesIn(text.slice(row.command.length).split(' '));
  }
  return rows.map(({ stamp, command, env }) => ({ stamp, command, env }));
}

function runPs(args: string[]): string {
  return execFileSync('/bin/ps', args, {
    encoding: 'utf8',
    // A start time must read the same whatever the caller's locale and time zone.
    env: { LC_ALL: 'C', TZ: 'UTC' },
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: timeLeft(PS_TIMEOUT_MS),
    maxBuffer: Infinity,
  });
}

function variablesIn(entries: string[]): Environment {
  return Object.fromEntries(
    entries.map((entry) => entry.split(/=(.*)/s)).filter(([, value]) => value !== undefined),
  );
}
