// The calls that are open in a checkout: one file an agent, begun afresh with each turn. Its first line says
// who the agent is, and the others are appended, which is all that the shim can do without starting a process:
//   + <key> <tool> [<names as JSON>]     a call begins
//   - <key>                              the latest open call with that key ends
import fs from 'node:fs';
import path from 'node:path';
import type { AgentIdentity } from '../../hosts/hook-event.js';
import { parseObject } from '../../lib/json.js';
import {
  createNote,
  exists,
  ifPresent,
  listFolder,
  readText,
  removeFile,
  statOf,
  uniqueToken,
} from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { NamedPath, OpenCall } from '../rules/attribution.js';
import type { Change } from '../rules/change.js';
import type { ChangeRecord } from './location.js';
import { parseChange } from './log.js';

/** The key of a command that names no file. The shim opens and closes these too. */
export const PLAIN_COMMAND = 'command';
/** A client that was killed ends no turn. Its calls stop counting after this much silence. */
const OPEN_FOR_MS = 60 * 60_000;
const KEPT_FOR_MS = 24 * OPEN_FOR_MS;

export interface KeyedCall extends OpenCall {
  key: string;
}

interface Header {
  turn: string;
  agent: string;
  parent?: string;
}

function callsFile({ local }: ChangeRecord, agent: string): string {
  return path.join(local, 'calls', fileKey(agent));
}

/** Until this file exists, the shim hands the agent's commands on to the guard. */
export function ensureCallsFile(record: ChangeRecord, { id, parent }: AgentIdentity): string {
  const file = callsFile(record, id);
  if (!exists(file)) createNote(file, { turn: uniqueToken(), agent: id, parent } satisfies Header);
  return file;
}

// Each entry begins with its newline, so that one which a full disk cut short spoils no other.
export function markOpen(
  record: ChangeRecord,
  agent: AgentIdentity,
  key: string,
  tool: string,
  names: NamedPath[],
): void {
  const line = `\n+ ${key} ${tool.replace(/\s/g, '_')} ${JSON.stringify(names)}`;
  fs.appendFileSync(ensureCallsFile(record, agent), line);
}

export function markClosed(record: ChangeRecord, agent: AgentIdentity, key: string): void {
  fs.appendFileSync(ensureCallsFile(record, agent), `\n- ${key}`);
}

/** For a call that outlasts the silence after which it would stop counting. */
export function keepCallsOpen(record: ChangeRecord, agent: string): void {
  ifPresent(() => fs.utimesSync(callsFile(record, agent), new Date(), new Date()));
}

/** Ends all of an agent's calls, in every checkout. */
export function dropCalls(record: ChangeRecord, agent: string): void {
  const checkouts = path.dirname(record.local);
  for (const { name } of listFolder(checkouts))
    removeFile(path.join(checkouts, name, 'calls', fileKey(agent)));
}

function partsFile({ local }: ChangeRecord, agent: string): string {
  return path.join(local, 'unreported', fileKey(agent));
}

/** Keeps a change that another hook saw first for the end of the call that made it. The shim hands that on. */
export function keepUnreported(record: ChangeRecord, agent: string, change: Change): void {
  const file = partsFile(record, agent);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `\n${JSON.stringify(change)}`);
}

export function readUnreported(record: ChangeRecord, agent: string): Change[] {
  return (readText(partsFile(record, agent)) ?? '').split('\n').flatMap((line) => parseChange(line) ?? []);
}

export function dropUnreported(record: ChangeRecord, agent: string): void {
  removeFile(partsFile(record, agent));
}

export function callsOf(record: ChangeRecord, agent: string): KeyedCall[] {
  return parseCalls(readText(callsFile(record, agent)) ?? '');
}

export function openCalls(record: ChangeRecord): KeyedCall[] {
  const folder = path.join(record.local, 'calls');
  return listFolder(folder).flatMap(({ name }) => {
    const file = path.join(folder, name);
    const silentFor = Date.now() - (statOf(file)?.mtimeMs ?? Date.now());
    if (silentFor > KEPT_FOR_MS) removeFile(file);
    return name.startsWith('.') || silentFor > OPEN_FOR_MS ? [] : parseCalls(readText(file) ?? '');
  });
}

function parseCalls(text: string): KeyedCall[] {
  const [first = '', ...lines] = text.split('\n');
  const { turn, agent, parent } = (parseObject(first) ?? {}) as Partial<Header>;
  if (!agent) return [];
  const open: { key: string; tool?: string; names?: string; line: number }[] = [];
  for (const [line, entry] of lines.entries()) {
    const [, sign, key = '', tool, names] = /^([+-]) (\S+)(?: (\S+))?(?: (.*))?$/s.exec(entry) ?? [];
    const latest = open.findLastIndex((call) => call.key === key);
    // An edit that is tried again replaces the try that failed without a word. Commands can overlap.
    if (latest >= 0 && (sign === '-' || !key.startsWith(PLAIN_COMMAND))) open.splice(latest, 1);
    if (sign === '+') open.push({ key, tool, names, line });
  }
  return open.map(({ key, tool, names = '[]', line }) => ({
    id: `${turn} ${line}`,
    key,
    agent,
    parent,
    tool,
    command: key.startsWith(PLAIN_COMMAND),
    names: (parseObject(`{"names":${names}}`)?.names ?? []) as unknown as NamedPath[],
  }));
}
