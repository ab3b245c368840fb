// The calls that are open in a checkout, one file each. A file's first line is the call as JSON, and each later
// line holds the fields that have changed since, so that nothing is ever rewritten.
import fs from 'node:fs';
import path from 'node:path';
import { parseJsonLines } from '../../lib/json-lines.js';
import { listFolder, readTextLines, removeFile, statOf, uniqueToken } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { OpenCall } from '../rules/attribution.js';
import type { Change } from '../rules/change.js';
import { appendJsonLine, withOpen } from './files.js';
import { allCheckouts, type ChangeRecord } from './location.js';
import { asChange } from './log.js';

/** A client that was killed ends no turn. Its calls stop counting after this much silence. */
const OPEN_FOR_MS = 60 * 60_000;
const KEPT_FOR_MS = 24 * OPEN_FOR_MS;
const JUST_OPENED_MS = 60_000;

export interface StoredCall extends OpenCall {
  /** The client's id of the call. */
  callId?: string;
  /** The client's id of the background task that the call became. */
  taskId?: string;
  /** The client said that it goes on in the background, so the end of a turn does not end it. */
  outlivesTurn?: boolean;
  openedAt: number;
  /** When the scan at its start had finished, and the client could go on. */
  scannedAt?: number;
  /** The folder of the checkout. */
  checkout: string;
  /** A hash of what the call does, which matches its end to its start where the client gives no id. */
  key: string;
}

function callsFolder({ local }: ChangeRecord): string {
  return path.join(local, 'open');
}

/** Call ids sort in the order in which the calls were opened, since all processes share the steady clock. */
export function newCallId(): string {
  return `${process.hrtime.bigint().toString().padStart(20, '0')}-${uniqueToken()}`;
}

export function addCall(record: ChangeRecord, call: StoredCall): void {
  fs.mkdirSync(callsFolder(record), { recursive: true });
  fs.writeFileSync(path.join(callsFolder(record), call.id), JSON.stringify(call));
}

/** Does nothing if the call has been closed. Any update, an empty one too, counts as a sign of life. */
export function updateCall(record: ChangeRecord, id: string, fields: Partial<StoredCall>): void {
  const { O_WRONLY, O_APPEND } = fs.constants;
  withOpen(path.join(callsFolder(record), id), O_WRONLY | O_APPEND, (file) => appendJsonLine(file, fields));
}

export function removeCall(record: ChangeRecord, id: string): void {
  removeFile(path.join(callsFolder(record), id));
}

/** Oldest first. */
export function openCalls(record: ChangeRecord): StoredCall[] {
  return readCalls(record, OPEN_FOR_MS);
}

/** An agent's own calls, however long they have been silent. */
export function callsOf(record: ChangeRecord, agent: string): StoredCall[] {
  return readCalls(record, KEPT_FOR_MS).filter((call) => call.agent === agent);
}

/** By the steady clock, so that a call survives a jump of the time of day, as when a laptop wakes up. */
function isJustOpened(id: string): boolean {
  const ageMs = (Number(process.hrtime.bigint()) - Number.parseInt(id, 10)) / 1e6;
  return ageMs >= 0 && ageMs < JUST_OPENED_MS;
}

function readCalls(record: ChangeRecord, mostSilence: number): StoredCall[] {
  const names = listFolder(callsFolder(record)).map(({ name }) => name);
  return names.sort().flatMap((name) => {
    const file = path.join(callsFolder(record), name);
    const silentFor = isJustOpened(name) ? 0 : Date.now() - (statOf(file)?.mtimeMs ?? Date.now());
    if (silentFor > KEPT_FOR_MS) removeFile(file);
    if (silentFor > mostSilence) return [];
    const call: Partial<StoredCall> = Object.assign(
      {},
      ...parseJsonLines(readTextLines(file), (line) => line),
    );
    return call.id === name ? (call as StoredCall) : [];
  });
}

/** The other checkouts of the store in which the agent has a call open. */
export function otherCheckoutsWithCalls(record: ChangeRecord, agent: string): string[] {
  const others = allCheckouts(record).filter(({ local }) => local !== record.local);
  return others.flatMap((other) => callsOf(other, agent)[0]?.checkout ?? []);
}

function unreportedFile({ local }: ChangeRecord, agent: string): string {
  return path.join(local, 'unreported', fileKey(agent));
}

/** Keeps a change that another hook saw first, so that the agent's own next hook can tell of what it destroyed. */
export function keepUnreported(record: ChangeRecord, agent: string, change: Change): void {
  appendJsonLine(unreportedFile(record, agent), change);
}

export function takeUnreported(record: ChangeRecord, agent: string): Change[] {
  const file = unreportedFile(record, agent);
  if (!statOf(file)) return [];
  const changes = [...parseJsonLines(readTextLines(file), asChange)];
  removeFile(file);
  return changes;
}
