import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { isObject, type JsonObject, parseObject } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import { exists, readText, statOf, walk } from '../../workspace/files.js';
import {
  BACKUPS_DIR,
  EVENTS_FILE,
  IGNORE_FILE,
  METADATA_FILE,
  SESSIONS_DIR,
  STATE_DIR,
} from '../../workspace/layout.js';
import { assertNoSymlink } from '../../workspace/own-folders.js';
import { physicalPath, within } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { NewEvent } from '../event-types.js';
import type { MetadataChange } from '../transitions.js';

const INTENT_FORMAT = 1;
/** Every file under `state/` that an operation writes. */
const STATE_THAT_STEPS_PUT = [
  'active',
  'unsettled',
  'claims.json',
  'adoptions.json',
  `unfiled/${EVENTS_FILE}`,
];

/**
 * One idempotent change. `path` and `to` are absolute here, and relative in the record so that a workspace
 * may be moved with an intent pending.
 */
export type Step = { path: string } & (
  | { do: 'mkdir'; mode?: 0o700 }
  /** Writes the file unless it is there. */
  | { do: 'create'; text: string }
  /** Replaces one of the guard's own files. */
  | { do: 'put'; text: string }
  /** Adds a marked section to a Markdown file, unless the mark is there. */
  | { do: 'append'; key: string; text: string }
  /** Renames a file or folder, never over another. Done already if `path` is gone. */
  | { do: 'move'; to: string }
  /** Removes a draft that can no longer be committed. Never for anyone's work. */
  | { do: 'remove' }
  /** Removes a folder and those under it, wherever they are empty. */
  | { do: 'prune' }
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

const isText = (value: unknown): value is string => typeof value === 'string';

const WELL_FORMED: Record<Step['do'], (step: JsonObject) => boolean> = {
  mkdir: ({ mode }) => mode === undefined || mode === 0o700,
  prune: () => true,
  create: ({ text }) => isText(text),
  put: ({ text }) => isText(text),
  append: ({ key, text }) => isText(key) && isText(text),
  move: ({ to }) => isText(to),
  remove: (step) => /\/\.draft-[^/]+$/.test(step.path as string),
  metadata: ({ set, unset = [] }) => isObject(set) && Array.isArray(unset) && unset.every(isText),
  ignore: ({ active }) => typeof active === 'boolean',
  event: ({ event }) => isObject(event),
};

const FILE_IN_SESSION: Partial<Record<Step['do'], string>> = {
  metadata: METADATA_FILE,
  ignore: IGNORE_FILE,
  event: EVENTS_FILE,
};

/** The file or folder that a step changes. */
export function fileOf(step: Step): string {
  return path.join(step.path, FILE_IN_SESSION[step.do] ?? '');
}

/** Throws if the step would follow a link. Moving or removing one, or finding its name taken, follows none. */
export function checkLinks(step: Step): void {
  const leavesFileUnopened = ['move', 'remove', 'prune', 'create'].includes(step.do);
  assertNoSymlink(leavesFileUnopened ? path.dirname(step.path) : fileOf(step));
  if (step.do === 'move') assertNoSymlink(path.dirname(step.to));
}

export function intentFile(workspace: Workspace): string {
  return path.join(workspace.state, 'intent.json');
}

export function hasPendingIntent(workspace: Workspace): boolean {
  return exists(intentFile(workspace));
}

export function serialiseIntent({ root, state }: Workspace, intent: Intent): string {
  const steps = mapPaths(intent.steps, (file) => confined(within(root, file) ?? file));
  return JSON.stringify({ format: INTENT_FORMAT, origin: statOf(state)?.ino, ...intent, steps });
}

export function readIntent(workspace: Workspace): Intent | undefined {
  const file = intentFile(workspace);
  const text = readText(file);
  if (text === undefined) return undefined;
  const record = parseObject(text);
  refuseNewerFormat(file, record?.format, INTENT_FORMAT);
  try {
    if (!Array.isArray(record?.steps) || !record.steps.every(isStep))
      throw new Error('its steps are malformed');
    if (![record.id, record.operation, record.at].every(isText)) throw new Error('it is incomplete');
    const intent = record as unknown as Intent;
    const steps = mapPaths(intent.steps, (name) => path.join(workspace.root, confined(name)));
    if (record.origin !== statOf(workspace.state)?.ino) {
      refuseLinks(steps);
      refuseSettings(workspace, steps);
    }
    return { ...intent, steps };
  } catch (cause) {
    throw new GuardError('damaged', `${file} is not a record of an operation that can be finished.`, {
      hints: ['Delete it, which loses no work, then run `session-guard doctor`.'],
      cause,
    });
  }
}

function isStep(step: unknown): boolean {
  if (!isObject(step) || !isText(step.path) || !isText(step.do)) return false;
  return Object.hasOwn(WELL_FORMED, step.do) && WELL_FORMED[step.do as Step['do']](step);
}

/** For a record that was written in another folder, and so may have come with links that lead anywhere. */
function refuseLinks(steps: Step[]): void {
  for (const step of steps) {
    const moved =
      step.do === 'move' ? [...walk(step.path)].find(({ stats }) => stats.isSymbolicLink()) : undefined;
    const named = [fileOf(step), ...(step.do === 'move' ? [step.to] : [])];
    const link = moved?.path ?? named.find((file) => physicalPath(file) !== file);
    if (link) throw new Error(`${link} leads through a link`);
  }
}

/**
 * An intent from another workspace may write only the usual state files, so that it cannot turn the hooks off or change
 * the program that they run.
 */
function refuseSettings({ state }: Workspace, steps: Step[]): void {
  for (const step of steps) {
    const name = within(state, step.do === 'move' ? step.to : step.path);
    const isUsual = step.do === 'remove' || (step.do === 'put' && STATE_THAT_STEPS_PUT.includes(name ?? ''));
    if (name !== undefined && !isUsual) throw new Error(`a step writes ${name} in the guard's state`);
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
  if (inside && !relative.includes('\0') && !relative.split(/[\\/]/).includes('..')) return relative;
  throw new Error(`a step names ${relative}, which is outside the guard's folders`);
}
