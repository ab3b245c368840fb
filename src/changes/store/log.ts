// The log: one change a line, oldest first, in a file a day. Readers take no lock.
import fs from 'node:fs';
import path from 'node:path';
import { parseObject } from '../../lib/json.js';
import { ifPresent, replaceFile } from '../../workspace/files.js';
import type { Change } from '../rules/change.js';
import type { ChangeRecord } from './location.js';

const NEWLINE = 10;
const AGENT_FIELD = /"(?:agent|parent)":"(?:[^"\\\n]|\\.)*"|"candidates":\[[^\]\n]*\]/g;
/** Past this many texts to look for, parsing every line is quicker than searching for each. */
const MOST_NEEDLES = 16;

export interface LogFilter {
  /** Only lines that hold one of these texts are parsed. The caller still checks what comes back. */
  holding?: string[];
  since?: Date;
}

function logFiles({ store }: Pick<ChangeRecord, 'store'>): string[] {
  const folder = path.join(store, 'log');
  const names = ifPresent(() => fs.readdirSync(folder)) ?? [];
  return names
    .filter((name) => /^\d{4}-\d\d-\d\d\.jsonl$/.test(name))
    .sort()
    .map((name) => path.join(folder, name));
}

/** A text as it stands in a line of the log, without its closing quote, so that it also finds longer ones. */
export function needleFor(text: string): string {
  return JSON.stringify(text).slice(0, -1);
}

export function readLog(record: ChangeRecord, { holding, since }: LogFilter = {}): Change[] {
  const firstDay = since?.toISOString().slice(0, 10) ?? '';
  return logFiles(record)
    .filter((file) => path.basename(file) >= firstDay)
    .flatMap((file) => changesIn(bytesOf(file), holding));
}

/** The last lines of the log, which costs no reading of earlier days. */
export function readLogEnd(record: ChangeRecord, count: number): Change[] {
  const changes: Change[] = [];
  for (const change of readLogBackwards(record)) if (changes.push(change) === count) break;
  return changes.reverse();
}

/** The latest line first, with one day's bytes in memory at a time. It stops at the day before `firstDay`. */
export function* readLogBackwards(record: ChangeRecord, firstDay = ''): Generator<Change> {
  for (const file of logFiles(record).reverse()) {
    if (path.basename(file) < firstDay) return;
    const bytes = bytesOf(file);
    for (let end = bytes.length; end > 0; ) {
      const start = bytes.lastIndexOf(NEWLINE, end - 1);
      const change = parseChange(bytes.toString('utf8', start + 1, end));
      if (change) yield change;
      end = start;
    }
  }
}

/** Pruning can remove a file that a reader has just listed. */
function bytesOf(file: string): Buffer {
  return ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
}

/** The agents named in the lines that hold a text, found without parsing those lines. */
export function agentsInLog(record: ChangeRecord, needle: string): string[] {
  const fields = new Set<string>();
  for (const file of logFiles(record)) {
    const text = linesHolding(bytesOf(file), [needle]).join('\n');
    for (const field of text.match(AGENT_FIELD) ?? []) fields.add(field);
  }
  const values = [...fields].map((field) => Object.values(parseObject(`{${field}}`) ?? {}));
  return [...new Set(values.flat(2))].filter((id) => typeof id === 'string');
}

function changesIn(bytes: Buffer, holding?: string[]): Change[] {
  const lines =
    holding && holding.length <= MOST_NEEDLES ? linesHolding(bytes, holding) : bytes.toString().split('\n');
  const changes: Change[] = [];
  for (const line of lines) {
    const change = parseChange(line);
    if (change) changes.push(change);
  }
  return changes;
}

function linesHolding(bytes: Buffer, needles: string[]): string[] {
  const found = new Map<number, string>();
  for (const needle of needles.map((text) => Buffer.from(text))) {
    for (let at = bytes.indexOf(needle); at >= 0; ) {
      const [start, end] = [bytes.lastIndexOf(NEWLINE, at) + 1, bytes.indexOf(NEWLINE, at) >>> 0];
      found.set(start, bytes.toString('utf8', start, Math.min(end, bytes.length)));
      at = end < bytes.length ? bytes.indexOf(needle, end) : -1;
    }
  }
  return [...found].sort(([a], [b]) => a - b).map(([, line]) => line);
}

/** Undefined for a line that a crash cut short. */
export function parseChange(line: string): Change | undefined {
  if (line === '') return undefined;
  try {
    const change = JSON.parse(line.charCodeAt(0) === 0xfeff ? line.slice(1) : line) as Change;
    return typeof change.id === 'string' && typeof change.at === 'string' && Array.isArray(change.files)
      ? change
      : undefined;
  } catch {
    return undefined;
  }
}

/** The files that have lines which readers skip, each with how many. */
export function damageInLog(record: ChangeRecord): { file: string; lines: number }[] {
  return logFiles(record).flatMap((file) => {
    const lines = bytesOf(file).toString().split('\n');
    const damaged = lines.filter((line) => line.trim() !== '' && !parseChange(line));
    return damaged.length > 0 ? { file, lines: damaged.length } : [];
  });
}

export function serialise(changes: Change[]): string {
  return changes.map((change) => `${JSON.stringify(change)}\n`).join('');
}

/** Today's file, or a later one if the clock has been set back. */
export function currentLogFile(record: ChangeRecord, at: string): string {
  const today = path.join(record.store, 'log', `${at.slice(0, 10)}.jsonl`);
  return logFiles(record).findLast((file) => file > today) ?? today;
}

/** Passes each change through `edit`, which returns it, another in its place, or undefined to drop it. Needs the lock. */
export function rewriteLog(
  record: ChangeRecord,
  edit: (change: Change) => Change | undefined,
  holding?: string[],
): void {
  for (const file of logFiles(record)) {
    const bytes = fs.readFileSync(file);
    if (holding && !holding.some((needle) => bytes.includes(needle))) continue;
    const old = changesIn(bytes);
    const edited = old.map(edit);
    if (edited.every((change, index) => change === old[index])) continue;
    const kept = edited.filter((change) => change !== undefined);
    if (kept.length > 0) replaceFile(file, serialise(kept));
    else fs.unlinkSync(file);
  }
}
