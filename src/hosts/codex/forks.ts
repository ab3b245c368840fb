// A subagent that is forked from its parent opens its rollout (Codex's word for a transcript) with a copy of the parent's, under new times.
import path from 'node:path';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import { readLines } from '../../workspace/files/lines.js';
import { listFolder, walk, withOpenFile } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import type { Content } from '../message.js';
import { timeOf } from '../transcript-format.js';

const TIME_ORDERED_ID = /^[\da-f]{8}-[\da-f]{4}-7/;

/** A rollout whose copy may not have ended yet. */
export interface Fork {
  id: string;
  parent: string;
  at?: string;
  /** The `ordinal` of its first own record, in versions that give it. */
  start?: number;
  /** Whether the current turn began before the fork did. */
  inOlderTurn?: boolean;
  /** How many of the parent's messages the copy has passed. */
  matched: number;
  ended?: boolean;
}

type ContentOf = (record: JsonObject) => Content | undefined;

const parentHashes = new WeakMap<Fork, string[] | undefined>();

export function forkOf(header: JsonObject, parent: string | undefined): Fork | undefined {
  const payload = objectOf(header.payload);
  const ordinal = payload.subagent_history_start_ordinal;
  const start = typeof ordinal === 'number' ? ordinal : undefined;
  const from = asString(payload.forked_from_id) ?? (start === undefined ? undefined : parent);
  if (!from || !(parent || objectOf(payload.source).subagent)) return undefined;
  const at = timeOf(payload.timestamp ?? header.timestamp);
  return { id: asString(payload.id) ?? '', parent: from, at, start, matched: 0 };
}

/** Call it with every record. Where the parent's rollout is at hand, only what that holds counts as a copy. */
export function isCopied(fork: Fork, record: JsonObject, file: string, contentOf: ContentOf): boolean {
  const predates = predatesFork(fork, record);
  const content = fork.ended ? undefined : contentOf(record);
  if (!content?.text.trim()) return false;
  if (!parentHashes.has(fork)) parentHashes.set(fork, readParent(fork.parent, file, contentOf));
  const hashes = parentHashes.get(fork);
  if (!hashes) return predates;
  const index = hashes.indexOf(hashOf(content), fork.matched);
  if (index >= 0) fork.matched = index + 1;
  else if (!predates) fork.ended = true;
  return index >= 0;
}

/** Whether the record is provably older than the fork. One that is provably newer marks the end of the copied part. */
function predatesFork(fork: Fork, { type, payload, ordinal, timestamp }: JsonObject): boolean {
  const { type: event, turn_id } = objectOf(payload);
  const turn = type === 'turn_context' || event === 'task_started' ? asString(turn_id) : undefined;
  if (turn) {
    const comparable = TIME_ORDERED_ID.test(turn) && TIME_ORDERED_ID.test(fork.id);
    fork.inOlderTurn = comparable && turn.slice(0, 13) < fork.id.slice(0, 13);
    if (comparable && !fork.inOlderTurn) fork.ended = true;
  }
  if (fork.start !== undefined && typeof ordinal === 'number') {
    if (ordinal >= fork.start) fork.ended = true;
    return ordinal < fork.start;
  }
  const at = timeOf(timestamp);
  return Boolean(fork.inOlderTurn || (at && fork.at && at < fork.at));
}

function hashOf({ role, text }: Content): string {
  return quickHash(`${role} ${text}`);
}

function readParent(id: string, file: string, contentOf: ContentOf): string[] | undefined {
  const rollout = findRollout(id, path.dirname(file));
  if (!rollout) return undefined;
  return withOpenFile(rollout, (descriptor) => {
    const hashes: string[] = [];
    for (const { text = '' } of readLines(descriptor)) {
      const content = contentOf(parseObject(text) ?? {});
      if (content) hashes.push(hashOf(content));
    }
    return hashes;
  });
}

/** Rollouts are named after their ids, and kept in a folder for each day. */
function findRollout(id: string, folder: string): string | undefined {
  const isNamed = (name: string): boolean => name === `${id}.jsonl` || name.endsWith(`-${id}.jsonl`);
  const beside = listFolder(folder).find((entry) => entry.isFile() && isNamed(entry.name));
  if (beside) return path.join(folder, beside.name);
  const root = /^(.*[\\/]sessions)[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/.exec(folder)?.[1];
  for (const entry of root ? walk(root) : [])
    if (entry.stats.isFile() && isNamed(entry.name)) return entry.path;
  return undefined;
}
