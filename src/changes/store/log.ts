// The log: one change a line, oldest first, in a file a day. Readers take no lock.
import fs from 'node:fs';
import path from 'node:path';
import type { JsonObject } from '../../lib/json.js';
import { toJsonLines } from '../../lib/json.js';
import { parseJsonLine, parseJsonLines } from '../../lib/json-lines.js';
import { escapeRegExp } from '../../lib/text.js';
import { readBlocks } from '../../workspace/files/lines.js';
import { ifPresent, removeFile, rename, statOf, writeSynced } from '../../workspace/files.js';
import { stampOf, temporaryIn } from '../../workspace/paths.js';
import type { Change } from '../rules/change.js';
import type { ChangeRecord } from './location.js';
import type { Lock } from './lock.js';
import { followMoves } from './moves.js';

const NEWLINE = 10;
/** Past this many texts to look for, parsing every line is quicker than searching. */
const MAX_NEEDLES = 2000;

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

export function readLog(record: ChangeRecord, filter: LogFilter = {}): Change[] {
  return Array.from(parseJsonLines(linesOfLog(record, filter), asChange), followMoves(record));
}

export function logHolds(record: ChangeRecord, text: string): boolean {
  const [line] = linesOfLog(record, { holding: [text] });
  return line !== undefined;
}

/** It reads a block at a time. Hooks search the log, and their memory must not grow with it. */
function* linesOfLog(record: ChangeRecord, { holding, since }: LogFilter): Generator<string> {
  const firstDay = since?.toISOString().slice(0, 10) ?? '';
  const sought = holding && holding.length <= MAX_NEEDLES ? searchFor(holding) : undefined;
  for (const file of logFiles(record).filter((day) => path.basename(day) >= firstDay)) {
    const descriptor = ifPresent(() => fs.openSync(file, 'r'));
    if (descriptor === undefined) continue;
    try {
      for (const { bytes } of readBlocks(descriptor))
        yield* sought === undefined ? bytes.toString().split('\n') : linesHolding(bytes, sought);
    } finally {
      fs.closeSync(descriptor);
    }
  }
}

/** The last lines of the log, which costs no reading of earlier days. */
export function readLogEnd(record: ChangeRecord, count: number): Change[] {
  const changes: Change[] = [];
  for (const change of readLogBackwards(record)) if (changes.push(change) === count) break;
  return changes.reverse();
}

/** The latest line first, with one day's bytes in memory at a time. It stops at the day before `firstDay`. */
export function* readLogBackwards(record: ChangeRecord, firstDay = ''): Generator<Change> {
  const follow = followMoves(record);
  for (const file of logFiles(record).reverse()) {
    if (path.basename(file) < firstDay) return;
    const bytes = bytesOf(file);
    for (let end = bytes.length; end > 0; ) {
      const start = bytes.lastIndexOf(NEWLINE, end - 1);
      const change = parseChange(bytes.toString('utf8', start + 1, end));
      if (change) yield follow(change);
      end = start;
    }
  }
}

/** Pruning can remove a file that a reader has just listed. */
function bytesOf(file: string): Buffer {
  return ifPresent(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
}

export function logBytes(record: ChangeRecord): number {
  return logFiles(record).reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0);
}

/** The agents named in the lines that hold a text. */
export function agentsInLog(record: ChangeRecord, needle: string): string[] {
  const changes = readLog(record, { holding: [needle] });
  return [
    ...new Set(
      changes.flatMap(({ agent, parent, candidates = [] }) => [agent ?? [], parent ?? [], candidates].flat()),
    ),
  ];
}

/** Searching the bytes is several times quicker than parsing every line. `bench/retention.js` measures both. */
function linesHolding(bytes: Buffer, sought: string | RegExp): string[] {
  const [lines, find] = [[] as string[], finderIn(bytes, sought)];
  for (let at = find(0); at >= 0; ) {
    const [start, end] = [bytes.lastIndexOf(NEWLINE, at) + 1, bytes.indexOf(NEWLINE, at) >>> 0];
    lines.push(bytes.toString('utf8', start, Math.min(end, bytes.length)));
    at = end < bytes.length ? find(end + 1) : -1;
  }
  return lines;
}

/** One pattern finds several needles in one pass, but needs the bytes as a string. With none, it finds nothing. */
function searchFor(needles: string[]): string | RegExp {
  if (needles.length <= 1) return needles[0] ?? /(?!)/g;
  return new RegExp(Buffer.from(needles.map(escapeRegExp).join('|')).toString('latin1'), 'g');
}

/** Gives the place of the next match, or -1. */
function finderIn(bytes: Buffer, sought: string | RegExp): (from: number) => number {
  if (typeof sought === 'string') return (from) => bytes.indexOf(sought, from);
  const text = bytes.toString('latin1');
  return (from) => {
    sought.lastIndex = from;
    return sought.exec(text)?.index ?? -1;
  };
}

/** Undefined for a damaged line, such as one that a crash cut short. */
function parseChange(line: string): Change | undefined {
  return parseJsonLine(line, asChange);
}

export function asChange(object: JsonObject): Change | undefined {
  const isChange =
    typeof object.id === 'string' && typeof object.at === 'string' && Array.isArray(object.files);
  return isChange ? (object as unknown as Change) : undefined;
}

/** The returned function gives the whole log when first called, and after that at least all that was added since. */
export function followLog(record: ChangeRecord): () => Change[] {
  const known = new Map<string, { stamp: string; lines: Buffer }>();
  return () =>
    logFiles(record).flatMap((file) => {
      const [stats, old] = [statOf(file), known.get(file)];
      const stamp = stampOf(stats);
      if (old?.stamp === stamp) return [];
      const bytes = bytesOf(file);
      known.set(file, { stamp, lines: wholeLines(bytes) });
      const added = old && startsWith(bytes, old.lines) ? bytes.subarray(old.lines.length) : bytes;
      return [...parseJsonLines(added.toString().split('\n'), asChange)];
    });
}

function wholeLines(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
}

function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

/** The files that have lines which readers skip, each with how many. */
export function damageInLog(record: ChangeRecord): { file: string; lines: number }[] {
  return logFiles(record).flatMap((file) => {
    const lines = bytesOf(file).toString().split('\n');
    const damaged = lines.filter((line) => line.trim() !== '' && !parseChange(line));
    return damaged.length > 0 ? { file, lines: damaged.length } : [];
  });
}

/** Today's file, or a later one if the clock has been set back. */
export function currentLogFile(record: ChangeRecord, at: string): string {
  const today = path.join(record.store, 'log', `${at.slice(0, 10)}.jsonl`);
  return logFiles(record).findLast((file) => file > today) ?? today;
}

export interface RewriteOptions {
  /** Only files that hold one of these texts are looked at. */
  holding?: string[];
  /** For a caller that does not hold the lock: runs the replacing of one file under it. */
  locked?(work: (lock?: Lock) => void): void;
}

/**
 * Passes each change through `edit`, which returns it, another in its place, or undefined to drop it. Damaged
 * lines stay as they are. Needs the lock, unless `locked` is given.
 */
export function rewriteLog(
  record: ChangeRecord,
  edit: (change: Change) => Change | undefined,
  { holding, locked = (work) => work() }: RewriteOptions = {},
): void {
  // Latin-1 gives back every byte of a damaged line.
  const editLine = (line: string): string => {
    const change = parseChange(Buffer.from(line, 'latin1').toString());
    const edited = change && edit(change);
    return edited === change ? line : Buffer.from(toJsonLines(edited ? [edited] : [])).toString('latin1');
  };
  const editLines = (bytes: Buffer): Buffer =>
    Buffer.from(bytes.toString('latin1').replace(/[^\n]+\n?/g, editLine), 'latin1');

  for (const file of logFiles(record)) {
    const bytes = bytesOf(file);
    if (holding && !holding.some((needle) => bytes.includes(needle))) continue;
    const old = wholeLines(bytes);
    const edited = editLines(old);
    if (old.length === bytes.length && edited.equals(old)) continue;
    locked((lock) => {
      // Hooks may have added to the file meanwhile, or rolled its last lines back.
      const now = bytesOf(file);
      const result = startsWith(now, old)
        ? Buffer.concat([edited, editLines(now.subarray(old.length))])
        : editLines(now);
      const draft = temporaryIn(record.store);
      writeSynced(draft, result);
      lock?.confirm();
      rename(draft, file);
      // An empty file can go unless it is the latest, which a writer may still append to.
      if (result.length === 0 && file !== logFiles(record).at(-1)) removeFile(file);
    });
  }
}
