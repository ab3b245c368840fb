import fs from 'node:fs';
import { readLines } from '../../workspace/files/lines.js';
import { isRunning } from '../../workspace/files/process-stamp.js';
import { openToRead } from '../../workspace/files.js';
import { Corrections } from './corrections.js';
import { decodeLine, type FirstFragment, type JournalRecord, type StoredMessage } from './format.js';
import type { Damage, JournalFile, Message } from './types.js';

/** If we cannot tell whether its writer is alive, a streamed message counts as ended after this long with no new text. */
const SILENCE_MS = 15 * 60_000;

const TOOL_RECORD = /^\{"id":"[^"]*","at":"[^"]*","role":"\w+","kind":"(?:tool-call|tool-result|thought)"/;

interface ReadOptions {
  /** A byte offset that an earlier read gave as `next`. */
  from?: number;
  /** Stop before a message that is still being streamed, so that each one read is final. */
  settled?: boolean;
  /** Pass over tool calls, their results and thoughts without parsing them. Some may still be read. */
  withoutTools?: boolean;
  onDamage?: (damage: Damage) => void;
}

export interface Entry {
  message: Message;
  /** Its text in the journal, which no later judgement of the speaker changes. */
  storedText: string;
  /** The byte offset from which a later read can continue without returning this message again. */
  next: number;
}

interface Located {
  record: JournalRecord;
  start: number;
  end: number;
}

/**
 * Streams a journal's messages, with fragments joined, speakers corrected and each id once. The text is unmasked,
 * so mask it before it leaves `history/`. A file that cannot be read throws, and never counts as empty.
 */
export function* readJournal(file: JournalFile, options: ReadOptions = {}): Generator<Entry> {
  const descriptor = openToRead(file.path);
  try {
    const seen = new Set<string>();
    const onDamage = (found: Omit<Damage, 'path'>): void => options.onDamage?.({ path: file.path, ...found });
    const records = readRecords(descriptor, options.from, onDamage, options.withoutTools);
    const joined = joinFragments(descriptor, records);
    const corrections = new Corrections(descriptor, file.source, options.from);
    const ordered = options.settled ? joined : placeLatePrompts(placeEarlyReplies(joined), corrections);
    for (const { record, start, end } of ordered) {
      if (!('id' in record) || seen.has(record.id)) continue;
      if (options.settled && record.state === 'open') return;
      const messages = corrections.apply(toMessage(record, file), end);
      for (const message of messages) {
        seen.add(message.id);
        const storedText = message.id === record.id ? record.text : message.text;
        yield { message, storedText, next: message === messages.at(-1) ? end : start };
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

export function toMessage(stored: StoredMessage, file: JournalFile): Message {
  const { id, at, role, kind, tool, state, text } = stored;
  const { conversation, parent, agent = file.source } = file;
  return {
    id,
    conversation,
    session: file.session?.id ?? null,
    agent,
    ...(parent && { parent }),
    at,
    role,
    ...(typeof kind === 'string' && { kind }),
    ...(typeof tool === 'string' && { tool }),
    ...(typeof state === 'string' && { state }),
    text,
  };
}

export function* readRecords(
  descriptor: number,
  from = 0,
  onDamage?: (damage: Omit<Damage, 'path'>) => void,
  withoutTools = false,
): Generator<Located> {
  for (const { text, start, end } of readLines(descriptor, from)) {
    if (withoutTools && TOOL_RECORD.test(text ?? '')) continue;
    const { records, damaged } = text === undefined ? { records: [], damaged: true } : decodeLine(text);
    if (damaged) onDamage?.({ offset: start, bytes: end - start });
    for (const record of records) yield { record, start, end: record === records.at(-1) ? end : start };
  }
}

/** A streamed message takes the place of its first fragment. */
function* joinFragments(descriptor: number, records: Iterable<Located>): Generator<Located> {
  let open: (StreamedMessage & { start: number }) | undefined;
  let position = 0;
  for (const located of records) {
    const { record, start, end } = located;
    position = end;
    if (open && addFragment(open, record)) {
      if (!open.ending) continue;
      yield { record: joinedMessage(open), start: open.start, end };
      open = undefined;
      continue;
    }
    if (open) {
      // The message was left unfinished: either another writer's lines come in between, or its writer died.
      // Reading ahead tells which, without holding the lines in between in memory.
      for (const later of readRecords(descriptor, start))
        if (addFragment(open, later.record) && open.ending) break;
      yield { record: joinedMessage(open), start: open.start, end: start };
    }
    open = 'begin' in record ? { first: record, texts: new Map([[0, record.text]]), start } : undefined;
    if (!open) yield located;
  }
  if (!open) return;
  const recent = Date.now() - fs.fstatSync(descriptor).mtimeMs < SILENCE_MS;
  yield { record: joinedMessage(open, recent), start: open.start, end: position };
}

interface StreamedMessage {
  first: FirstFragment;
  /** Fragments are tracked by their piece ids, so that one written twice is read once. */
  texts: Map<string | number, string>;
  ending?: { state?: 'interrupted' };
}

function addFragment(open: StreamedMessage, record: JournalRecord): boolean {
  if ('more' in record && record.more === open.first.begin)
    open.texts.set(record.piece ?? open.texts.size, record.text);
  else if ('end' in record && record.end === open.first.begin) open.ending = record;
  else return false;
  return true;
}

/** `seemsLive` decides when the writer's process cannot be seen from here. */
function joinedMessage({ first, texts, ending }: StreamedMessage, seemsLive = false): StoredMessage {
  const { begin: id, writer, at, role, kind, tool } = first;
  const state = ending ? ending.state : (isRunning(writer) ?? seemsLive) ? 'open' : 'interrupted';
  return { id, at, role, kind, tool, state, text: [...texts.values()].join('') };
}

/** An early reply can reach the journal before its own prompt. It is read where the transcript put it. */
function* placeEarlyReplies(records: Iterable<Located>): Generator<Located> {
  let held: (Located & { record: StoredMessage })[] = [];
  let position = 0;
  for (const located of records) {
    const { record, start, end } = located;
    position = end;
    if (held.length > 0) {
      const isDue = ({ record: early }: { record: StoredMessage }): boolean =>
        'alias' in record ? record.of === early.id : 'id' in record && !record.early && record.at > early.at;
      for (const due of held.filter(isDue)) yield { ...due, end: start };
      held = held.filter((entry) => !isDue(entry));
    }
    if ('id' in record && record.early) held.push({ record, start, end });
    else yield located;
  }
  for (const rest of held) yield { ...rest, end: position };
}

/** A late prompt is met a second time at its stored position, where its id marks it as a duplicate. */
function* placeLatePrompts(records: Iterable<Located>, corrections: Corrections): Generator<Located> {
  for (const located of records) {
    const { record, start, end } = located;
    if ('id' in record)
      for (const prompt of corrections.takeLate(record.at, end)) yield { record: prompt, start, end: start };
    yield located;
  }
}
