// When an agent last saw a file, which tells the lines that it knows of from those that the person has added since.
import fs from 'node:fs';
import path from 'node:path';
import { amendAgent, readAgent } from '../agents/presence.js';
import { MAX_FILE_BYTES } from '../changes/rules/scope.js';
import { blobId } from '../changes/store/objects.js';
import { ignoringErrors } from '../lib/errors.js';
import { lstatOf, readNote, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';

export interface LastRead {
  /** In milliseconds. */
  at: number;
  /** What it read. The record dates an edit by when it noticed it, which may be after the read. */
  blob?: string;
}

function noteFile({ guard, agent }: CallContext, file: string): string {
  return path.join(guard.workspace.state, 'reads', quickHash(JSON.stringify([agent.id, file])));
}

function startOf({ guard, agent }: CallContext): number {
  const known = readAgent(guard.workspace, agent.id);
  return known ? (known.startedAt ?? Date.parse(known.joinedAt)) : Infinity;
}

/** The agent's last read of the file, or else its start. */
export function lastRead(callContext: CallContext, file: string): LastRead {
  const { at = startOf(callContext), blob } = readNote<LastRead>(noteFile(callContext, file)) ?? {};
  return { at, blob };
}

/** It follows the scan at an agent's start, so that the edits which that scan found count as earlier. */
export function noteStart({ guard, agent }: CallContext): void {
  amendAgent(guard.workspace, agent.id, ({ startedAt = Date.now() }) => ({ startedAt }));
}

/** Most files have not changed since the agent's start or its last read, and need no note. */
export function noteRead(callContext: CallContext, file: string): void {
  ignoringErrors(() => {
    const stats = lstatOf(file);
    if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || stats.mtimeMs <= startOf(callContext)) return;
    if (stats.mtimeMs <= lastRead(callContext, file).at) return;
    const read: LastRead = { at: stats.mtimeMs, blob: blobId(fs.readFileSync(file)) };
    writeNote(noteFile(callContext, file), read);
  });
}
