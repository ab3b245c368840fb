import fs from 'node:fs';
import type { Environment } from '../lib/environment.js';
import type { ProcessInfo } from './ancestry.js';

const MOST_ANCESTORS = 64;
const PS_TIMEOUT_MS = 5000;

type Row = ProcessInfo & { parent: number };

/** This process and then its ancestors, nearest first, as far as the system shows them. It never throws. */
export function readAncestry(): ProcessInfo[] {
  if (process.platform === 'linux') return climb(process.pid, fromProc);
  try {
    return ancestryByPs(process.pid, runPs);
  } catch {
    // There is no `ps`, or a sandbox forbids it.
    return [];
  }
}

function climb<R extends Row>(pid: number, read: (pid: number) => R | undefined): R[] {
  const rows: R[] = [];
  for (let row = read(pid); row && rows.length < MOST_ANCESTORS; row = read(row.parent)) rows.push(row);
  return rows;
}

function fromProc(pid: number): Row | undefined {
  const read = (name: string): string => {
    try {
      return fs.readFileSync(`/proc/${pid}/${name}`, 'utf8');
    } catch {
      // It has ended, or is another user's.
      return '';
    }
  };
  const stat = read('stat');
  if (stat === '') return undefined;
  // The program's name comes before these fields, in parentheses, and may hold any character.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    stamp: `${pid} ${fields[19]}`,
    parent: Number(fields[1]),
    command: read('cmdline').replaceAll('\0', ' ').trim(),
    env: variablesIn(read('environ').split('\0')),
  };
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
  return process.getBuiltinModule('node:child_process').execFileSync('/bin/ps', args, {
    encoding: 'utf8',
    // A start time must read the same whatever the caller's locale and time zone.
    env: { LC_ALL: 'C', TZ: 'UTC' },
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: PS_TIMEOUT_MS,
    maxBuffer: Infinity,
  });
}

function variablesIn(entries: string[]): Environment {
  return Object.fromEntries(
    entries.flatMap((entry) => {
      const at = entry.indexOf('=');
      return at > 0 ? [[entry.slice(0, at), entry.slice(at + 1)]] : [];
    }),
  );
}
