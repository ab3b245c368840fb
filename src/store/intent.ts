import path from 'node:path';
import { GuardError, newerFormatError } from '../core/errors.js';
import type { NewEvent } from '../core/events.js';
import { isObject, parseObject } from '../core/json.js';
import { BACKUPS_DIR, SESSIONS_DIR, STATE_DIR } from '../core/layout.js';
import type { MetadataChange } from '../core/lifecycle.js';
import { exists, readText } from './files.js';
import { within } from './paths.js';
import type { Workspace } from './workspace.js';

const INTENT_FORMAT = 1;

/**
 * One idempotent change. `path` and `to` are absolute here, and relative in the record so that a workspace
 * may be moved with an intent pending.
 */
export type Step = { path: string } & (
  | { do: 'mkdir' }
  /** Writes the file unless it is there. */
  | { do: 'create'; text: string }
  /** Replaces one of the guard's own files. */
  | { do: 'put'; text: string }
  /** Adds a marked section to a Markdown file, unless the mark is there. */
  | { do: 'append'; key: string; text: string }
  /** Renames a file or folder, never over another. Done already if `path` is gone. */
  | { do: 'move'; to: string }
  /** In the rest, `path` is a session's folder. `keepOriginal` first copies the bytes that are there. */
  | ({ do: 'metadata'; keepOriginal?: boolean } & MetadataChange)
  | { do: 'ignore'; active: boolean }
  | { do: 'event'; event: NewEvent }
);

/** Publishing this record commits an operation. Whoever finds it pending finishes it. */
export interface Intent {
  id: string;
  operation: string;
  at: string;
  steps: Step[];
}

export function intentFile(workspace: Workspace): string {
  return path.join(workspace.state, 'intent.json');
}

export function hasPendingIntent(workspace: Workspace): boolean {
  return exists(intentFile(workspace));
}

export function serialiseIntent({ root }: Workspace, intent: Intent): string {
  const steps = mapPaths(intent.steps, (file) => confined(within(root, file) ?? file));
  return JSON.stringify({ format: INTENT_FORMAT, ...intent, steps });
}

export function readIntent(workspace: Workspace): Intent | undefined {
  const file = intentFile(workspace);
  const text = readText(file);
  if (text === undefined) return undefined;
  const record = parseObject(text);
  if (Number(record?.format) > INTENT_FORMAT) throw newerFormatError(file, record?.format, INTENT_FORMAT);
  try {
    if (!Array.isArray(record?.steps) || !record.steps.every(isObject)) throw new Error('it has no steps');
    const intent = record as unknown as Intent;
    return { ...intent, steps: mapPaths(intent.steps, (name) => path.join(workspace.root, confined(name))) };
  } catch (cause) {
    throw new GuardError('damaged', `${file} is not a record of an operation that can be finished.`, {
      hints: ['Delete it, which loses no work, then run `session-guard doctor`.'],
      cause,
    });
  }
}

function mapPaths(steps: Step[], convert: (file: string) => string): Step[] {
  return steps.map((step) => ({
    ...step,
    path: convert(step.path),
    ...(step.do === 'move' && { to: convert(step.to) }),
  }));
}

/** A record can arrive with a cloned repository, so it may name nothing but the guard's own folders. */
function confined(relative: string): string {
  const inside = [SESSIONS_DIR, BACKUPS_DIR, STATE_DIR].some((folder) =>
    `${relative}/`.startsWith(`${folder}/`),
  );
  if (inside && !relative.split(/[\\/]/).includes('..')) return relative;
  throw new Error(`a step names ${relative}, which is outside the guard's folders`);
}
