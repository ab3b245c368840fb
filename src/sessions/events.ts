import fs from 'node:fs';
import path from 'node:path';
import { currentCaller, isFromFailedAttempt } from '../lib/caller.js';
import { isObject, type JsonObject, toJsonLines } from '../lib/json.js';
import { parseJsonLine, parseJsonLines } from '../lib/json-lines.js';
import { bytesAt, closing } from '../workspace/descriptors.js';
import { exists, readTextLines, replaceFile, syncFolder } from '../workspace/files.js';
import { EVENTS_FILE, IGNORE_FILE, sessionIgnoreText } from '../workspace/layout.js';
import { type Store, warnOnError } from '../workspace/store.js';
import type { NewEvent, SessionEvent } from './event-types.js';
import type { Session, SessionFolder } from './session.js';

const NEWLINE = 0x0a;

/** Adds to a session's event log without the lock. A failure is reported, and never fails the work that is logged. */
export function recordEvents(
  store: Pick<Store, 'now' | 'notify'>,
  session: Session,
  ...events: NewEvent[]
): void {
  if (events.length === 0) return;
  const append = (): void => {
    const ignore = path.join(session.path, IGNORE_FILE);
    // A session kept by hand, or cloned, has no ignore file yet, and its log must not reach git.
    if (!exists(ignore)) replaceFile(ignore, sessionIgnoreText('', session.status === 'active'));
    const at = store.now().toISOString();
    const fresh = currentCaller().retryOf === undefined ? events : notYetLogged(session, events);
    const stamped = fresh.map((event) => ({ at, ...event }));
    appendEvents(session.path, stamped);
  };
  warnOnError(store, append, `Could not add to ${session.id}'s record: `);
}

/** For a hook call that is tried again: the events that its first attempt did not get to log. */
function notYetLogged(session: SessionFolder, events: NewEvent[]): NewEvent[] {
  const logged = new Set<string>();
  for (const { at, ...event } of eachEvent(session, () => {})) {
    if (isFromFailedAttempt(Date.parse(at))) logged.add(JSON.stringify(event));
  }
  return events.filter((event) => !logged.has(JSON.stringify(event)));
}

/** One write to a file opened for appending, so that lines from concurrent processes never interleave. */
export function appendEvents(
  folder: string,
  events: SessionEvent[],
  { durable = false, via = (file: string): string => file } = {},
): void {
  const { O_RDWR, O_APPEND, O_CREAT, O_NOFOLLOW = 0 } = fs.constants;
  const file = via(path.join(folder, EVENTS_FILE));
  // A link here may have come with a clone, and could lead anywhere.
  closing(fs.openSync(file, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW), (descriptor) => {
    const lines = toJsonLines(events);
    fs.writeFileSync(descriptor, endsMidLine(descriptor) ? `\n${lines}` : lines);
    if (durable) fs.fsyncSync(descriptor);
  });
  if (durable) syncFolder(folder);
}

/** True after a torn write. Starting a new line then keeps the damage to that one line. */
export function endsMidLine(descriptor: number): boolean {
  const { size } = fs.fstatSync(descriptor);
  return size > 0 && bytesAt(descriptor, size - 1, 1).some((last) => last !== NEWLINE);
}

export interface EventLog {
  events: SessionEvent[];
  /** Lines that are not events. They stay in the file. */
  damagedLines: number;
}

export function readEvents(session: Pick<SessionFolder, 'path'>): EventLog {
  let damagedLines = 0;
  const events = [...eachEvent(session, () => damagedLines++)];
  return { events, damagedLines };
}

/** The events one at a time, for readers that must not hold them all. */
export function* eachEvent(
  session: Pick<SessionFolder, 'path'>,
  onDamagedLine: () => void,
): Generator<SessionEvent> {
  const keys = new Set<unknown>();
  const lines = readTextLines(path.join(session.path, EVENTS_FILE));
  for (const event of parseJsonLines(lines, asEvent, onDamagedLine)) {
    if (event.key !== undefined && keys.has(event.key)) continue;
    keys.add(event.key);
    yield event;
  }
}

/** Undefined for a line that is no event. */
export function eventOf(line: string): SessionEvent | undefined {
  return parseJsonLine(line, asEvent);
}

const TEXT_FIELDS = ['agent', 'host', 'parent', 'label', 'path', 'from', 'session', 'reason', 'message'];

/** Anyone can edit the log, so a line may be JSON and still hold the wrong kinds of value. */
function asEvent(line: JsonObject): SessionEvent | undefined {
  const isValid =
    typeof line.type === 'string' &&
    typeof line.at === 'string' &&
    !Number.isNaN(Date.parse(line.at)) &&
    typeof (line.ms ?? 0) === 'number' &&
    (line.moves === undefined || (Array.isArray(line.moves) && line.moves.every(isMove))) &&
    TEXT_FIELDS.every((field) => typeof (line[field] ?? '') === 'string');
  return isValid ? (line as unknown as SessionEvent) : undefined;
}

function isMove(move: unknown): boolean {
  return isObject(move) && typeof move.from === 'string' && typeof move.path === 'string';
}
