import fs from 'node:fs';
import path from 'node:path';
import { HISTORIES, RECORD_FORMATS } from '../../hosts/histories.js';
import type { ReadState, RecordFormat } from '../../hosts/transcript-format.js';
import type { JsonObject } from '../../lib/json.js';
import { plural } from '../../lib/text.js';
import { bytesAt } from '../../workspace/descriptors.js';
import type { Workspace } from '../../workspace/workspace.js';
import { fingerprintAt } from '../fingerprint.js';
import { readForgotten } from '../forgotten/markers.js';
import { cachePath, loadCache, saveCache } from '../journal/cache.js';
import { journalsOf } from '../journal/files.js';
import type { ConversationInfo, HistoryStore } from '../journal/types.js';
import { type Item, isUnchangedOnDisk, readItems } from './records.js';
import { describeThread, type ImportOptions, type ReadResult, TurnBatcher } from './turn-batcher.js';

const DETECTION_LINES = 200;

interface Cursor {
  path: string;
  /** A key of `RECORD_FORMATS`. */
  reader: string;
  edition?: number;
  /** Everything before this byte offset is in the journal. */
  offset: number;
  /** The fingerprint at that offset. The inode alone is not enough, since inodes are reused. */
  proof: string;
  inode: number;
  size: number;
  modifiedMs: number;
  state: ReadState;
}

/** Journals what is new in a file of JSON records, and only then moves its cursor. */
export function readRecordFile(
  store: HistoryStore,
  file: string,
  descriptor: number,
  rules: ImportOptions,
): ReadResult {
  const stats = fs.fstatSync(descriptor);
  const base = cachePath(store.workspace, 'cursors', file);
  const earlier = loadCache<Cursor>(base);
  const resumes = !rules.afresh && earlier?.path === file && cursorStillApplies(earlier, descriptor, stats);
  const cursor = resumes ? earlier : undefined;
  const reader = cursor?.reader ?? detect(file, descriptor);
  const format = RECORD_FORMATS[reader];
  if (!format) return { verdict: reader as ReadResult['verdict'], added: new Map() };

  const state = cursor?.state ?? {};
  const batcher = new TurnBatcher(store, rules, format.timed, stats.mtime);
  const isForeign = (): boolean => rules.accepts?.(state) === false;
  const describe = (): ConversationInfo =>
    describeThread(sourceOf(store.workspace, format, state, rules.host), state, rules.agent);
  let [offset, damaged] = [cursor?.offset ?? 0, 0];
  let lastItem: Item | undefined;
  const commit = (): void => {
    batcher.flush();
    const proof = fingerprintAt(descriptor, offset);
    // If the file was rewritten meanwhile, the hash is not of the bytes that were read: keep the old cursor.
    if (lastItem && !isUnchangedOnDisk(lastItem, descriptor)) return;
    // The state can hold queued prompts. Without a new cursor this part is only read once more.
    if (readForgotten(store.workspace).find(JSON.stringify(state)).length > 0) return;
    const identity = { path: file, inode: stats.ino, size: stats.size, modifiedMs: stats.mtimeMs };
    saveCache(base, { ...identity, reader, edition: format.edition, offset, proof, state } satisfies Cursor);
  };
  for (const item of readItems(file, descriptor, offset)) {
    for (const record of item.records) {
      const turns = format.read(record, state, file);
      if (turns.length === 0) continue;
      if (!state.id) adoptIdentity(state, file, earlier?.reader === reader ? earlier.state : {});
      if (isForeign()) return { verdict: 'foreign', added: batcher.added };
      const info = describe();
      for (const turn of turns) batcher.add(info, turn);
    }
    // An unfinished last line counts as damage only in `history import`, which expects complete files.
    if (item.damaged && (!item.unfinished || rules.afresh)) damaged++;
    if (item.unfinished) break;
    [offset, lastItem] = [item.next, item];
    if (batcher.isFull) commit();
  }
  if (isForeign()) return { verdict: 'foreign', added: batcher.added };
  const held = state.id ? (format.held?.(state) ?? []) : [];
  for (const turn of held) batcher.add(describe(), turn);
  if (offset !== cursor?.offset || offset === 0 || held.length > 0) commit();
  if (damaged > 0) {
    const message = `${file} has ${plural(damaged, 'damaged line')}. Every whole turn in it was read.`;
    store.notify({ kind: 'warning', message });
  }
  const last = state.id ? describe() : undefined;
  return { verdict: 'read', added: batcher.added, last };
}

/** Whether the file is the one that the cursor was made for, with at most more at its end. */
function cursorStillApplies(cursor: Cursor, descriptor: number, { ino, size, mtimeMs }: fs.Stats): boolean {
  const rewritten = size === cursor.size && mtimeMs !== cursor.modifiedMs;
  const plausible = cursor.offset > 0 && cursor.offset <= size && ino === cursor.inode && !rewritten;
  const format = RECORD_FORMATS[cursor.reader];
  const isCurrent = format !== undefined && format.edition === cursor.edition;
  return plausible && isCurrent && fingerprintAt(descriptor, cursor.offset) === cursor.proof;
}

/** The name of the file's format, or else a `ReadResult` verdict that says why it has none. */
function detect(file: string, descriptor: number): string {
  let lines = 0;
  for (const { records, damaged, unfinished } of readItems(file, descriptor, 0)) {
    if (unfinished) break;
    for (const record of records) {
      const reader = Object.keys(RECORD_FORMATS).find((name) =>
        RECORD_FORMATS[name]?.recognises(record, file),
      );
      if (reader) return reader;
      if (isCompanion(record)) return 'companion';
    }
    if ((damaged || records.length > 0) && ++lines === DETECTION_LINES) break;
  }
  return lines === 0 && /^\s*(\{|$)/.test(bytesAt(descriptor, 0, 256).toString()) ? 'pending' : 'unknown';
}

/** Whether the file is a known non-transcript that is found beside transcripts: a journal, a session's event log, or a client's side file. */
function isCompanion(record: JsonObject): boolean {
  const isOurs = 'journal' in record || ('at' in record && 'type' in record);
  return isOurs || HISTORIES.some(({ isSideRecord }) => isSideRecord?.(record));
}

/** Gives a transcript with no header the id that it had at the last read, or else one from its file name. */
function adoptIdentity(state: ReadState, file: string, { id, cwd }: ReadState): void {
  const stem = path.basename(file).split('.')[0] ?? '';
  state.id = id ?? /^[\da-f-]{36}/.exec(stem)?.[0] ?? stem;
  state.cwd ??= cwd;
}

/**
 * The source to record a conversation under. Where clients share a format, a copy of a transcript can be taken for
 * another's. So a conversation keeps the source that it was first recorded or forgotten under, and no turn of it
 * is recorded twice or brought back. The choice is kept in `state`, since it looks into every session.
 */
function sourceOf(workspace: Workspace, format: RecordFormat, state: ReadState, host?: string): string {
  if (!format.family) return format.source;
  if (state.source) return state.source;
  const sources = Object.values(RECORD_FORMATS).flatMap(({ family, source }) =>
    family === format.family ? source : [],
  );
  const likeliest = sources.find((source) => source === host) ?? format.source;
  const forgotten = readForgotten(workspace);
  const isKnown = (source: string): boolean => {
    const info = describeThread(source, state);
    return forgotten.forgottenAt(info) !== undefined || journalsOf(workspace, info.conversation).length > 0;
  };
  state.source = sources.find((source) => source !== likeliest && isKnown(source)) ?? likeliest;
  return state.source;
}
