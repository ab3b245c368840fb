import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { prettyJson } from '../lib/json.js';
import { type Backup, findBackup } from '../lifecycle/backup/catalogue.js';
import { archiveOf, type BackedUpFile } from '../lifecycle/backup/manifest.js';
import { unpack } from '../lifecycle/backup/unpack.js';
import { requireAdministrator } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { discardDraft, newDraft, requireDraft } from '../sessions/commit/leftovers.js';
import { editMetadata } from '../sessions/commit/metadata-edit.js';
import { type Plan, transact } from '../sessions/commit/transaction.js';
import type { NewEvent } from '../sessions/event-types.js';
import { appendEvents } from '../sessions/events.js';
import { damagedError } from '../sessions/refusals.js';
import {
  isFinished,
  parseSession,
  type Session,
  type SessionFolder,
  saysActive,
} from '../sessions/session.js';
import { readSession, sessionFolder } from '../sessions/store.js';
import { exists, lstatOf, syncFolder, walk, writeSynced } from '../workspace/files.js';
import {
  ARTIFACT_KINDS,
  ARTIFACTS_FOLDER,
  EVENTS_FILE,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SUMMARY_FILE,
  sessionIgnoreText,
} from '../workspace/layout.js';
import { stateFile } from '../workspace/workspace.js';
import { type Copy, differingNames, placeCopy } from './restore-compare.js';

export interface RestoreOptions {
  /** Put the backup's version beside each file that differs from it. */
  copies?: boolean;
}

/** Paths are relative to the session's folder. */
export interface Restoration {
  session: Session;
  backup: string;
  /** False for an older backup, which holds a summary, metadata and the names of artifacts. */
  hasContents: boolean;
  restored: string[];
  /** Paths that existed already, and were left unchanged. */
  kept: string[];
  /** Those of `kept` that do not hold what the backup holds. */
  differing: string[];
  copies: Copy[];
  /** Named by the backup, and still not there. */
  missing: string[];
}

interface RestoredFiles {
  folder: SessionFolder;
  restored: string[];
  kept: string[];
}

/** Brings back whatever a session's folder lacks. `wanted` is a backup's file, or a session's id. */
export async function restore(
  guard: Guard,
  wanted: string,
  options: RestoreOptions = {},
): Promise<Restoration> {
  requireAdministrator(guard, 'restore a session');
  const backup = findBackup(guard, guard.cwd, wanted);
  const draft = newDraft(stateFile(guard.workspace), backup.id);
  const tree = path.join(draft, 'session');
  try {
    await buildSession(guard, backup, tree);
    // Comparing is slow, so it stays outside the lock.
    const compared = folderOf(guard, backup.id);
    const differing = differingNames(backup, tree, compared);
    const copies = options.copies ? differing.map((name) => placeCopy(backup, tree, compared, name)) : [];
    const { folder, ...files } = await transact(guard, 'restore', (scan) => {
      // Scanning mends a pointer that still names the deleted session.
      scan();
      return planRestore(guard, backup.id, tree, copies);
    });
    const source = { backup: backup.file, hasContents: backup.files !== undefined };
    const missing = stillMissing(backup, folder);
    return { session: readSession(folder), ...source, ...files, differing, copies, missing };
  } finally {
    discardDraft(guard.workspace, draft);
  }
}

/** Unpacks, verifies and syncs the whole session in the temporary folder `tree`. */
async function buildSession(guard: Guard, backup: Backup, tree: string): Promise<void> {
  const metadata = finishedMetadata(guard, backup);
  const isRewritten = ({ path: name }: BackedUpFile): boolean =>
    [METADATA_FILE, IGNORE_FILE].includes(name.toLowerCase());
  const files = (backup.files ?? []).filter((file) => !isRewritten(file) && !isUnsafeLink(file));
  fs.mkdirSync(path.dirname(tree));
  fs.mkdirSync(tree);
  let done = 0;
  await unpack(archiveOf(backup.file), files, tree, () =>
    guard.notify({ kind: 'progress', message: 'Restoring', done: ++done, total: files.length }),
  );

  for (const name of ['', ...ARTIFACT_KINDS]) {
    const folder = path.join(tree, ARTIFACTS_FOLDER, name);
    if (!exists(folder) && lstatOf(path.dirname(folder))?.isDirectory()) fs.mkdirSync(folder);
  }
  const summary = path.join(tree, SUMMARY_FILE);
  if (backup.summary && !exists(summary)) writeSynced(summary, backup.summary);
  writeSynced(path.join(tree, IGNORE_FILE), sessionIgnoreText('', false));
  writeSynced(path.join(tree, METADATA_FILE), metadata);
  const event = { ...restoredEvent(guard, backup.id), at: guard.now().toISOString() };
  appendEvents(tree, [event], { durable: true });
  for (const entry of walk(tree)) if (entry.stats.isDirectory()) syncFolder(entry.path);
  for (const folder of [path.dirname(tree), guard.workspace.state]) syncFolder(folder);
}

/** Older tools backed a session up before they ended it, so their copy of the metadata says `active`. */
function finishedMetadata(guard: Guard, { id, file, metadata, timestamp }: Backup): string {
  const text = prettyJson(metadata);
  const session = parseSession({ id, path: file, archived: false }, text);
  if (session.defect) throw damagedError(guard.actor, session);
  const ending = isFinished(session)
    ? { status: session.status }
    : { status: 'completed', completed_at: timestamp };
  return editMetadata(text, { set: { session_id: id, topic: session.topic, ...ending } });
}

/** Without this event, the check for stray session folders would take the restored folder for one. */
function restoredEvent(guard: Guard, id: string): NewEvent {
  return { type: 'restored', session: id, agent: actorName(guard.actor) };
}

/** Whether it is a link at a path that the guard writes to, which would send those writes outside the session. */
function isUnsafeLink({ type, path: name }: BackedUpFile): boolean {
  const [top = '', below] = name.toLowerCase().split('/');
  const isOurs =
    top === HISTORY_FOLDER ||
    (below === undefined && [ARTIFACTS_FOLDER, EVENTS_FILE, SUMMARY_FILE].includes(top));
  return type === 'symlink' && isOurs;
}

function stillMissing({ files, artifacts }: Backup, folder: SessionFolder): string[] {
  const found = (name: string): fs.Stats | undefined => lstatOf(path.join(folder.path, name));
  if (!files) return artifacts.map((name) => `${ARTIFACTS_FOLDER}/${name}`).filter((name) => !found(name));
  return files
    .filter((file) => isUnsafeLink(file) && !found(file.path)?.isSymbolicLink())
    .map((file) => file.path);
}

function folderOf({ workspace }: Guard, id: string): SessionFolder {
  const places = [false, true].map((archived) => sessionFolder(workspace, id, archived));
  return places.find((place) => exists(place.path)) ?? sessionFolder(workspace, id);
}

function planRestore(guard: Guard, id: string, tree: string, copies: Copy[]): Plan<RestoredFiles> {
  requireDraft(exists(path.join(tree, METADATA_FILE)), `The unpacked copy of ${id}`);
  const folder = folderOf(guard, id);
  if (lstatOf(folder.path)?.isDirectory() === false) {
    throw new GuardError('conflict', `${folder.path} is a file or a link, so the session cannot go there.`);
  }
  const result: RestoredFiles = { folder, restored: [], kept: [] };
  const moves = [...moveMissing(tree, '', result)];
  for (const copy of copies) {
    const to = path.join(folder.path, copy.path);
    // A file deleted since the comparison is restored under its own name.
    if (result.kept.includes(copy.of) && !exists(to))
      moves.push({ do: 'move', path: path.join(tree, copy.of), to });
  }
  if (moves.length === 0) return { result };
  moves.push({ do: 'remove', path: path.dirname(tree) });
  if (!exists(folder.path)) return { result, steps: moves };

  const record: Step[] = [{ do: 'event', path: folder.path, event: restoredEvent(guard, id) }];
  const ignore: Step[] =
    result.restored.includes(METADATA_FILE) || !exists(path.join(folder.path, IGNORE_FILE))
      ? [{ do: 'ignore', path: folder.path, active: saysActive(readSession(folder)) }]
      : [];
  // A restored event log already ends with this event.
  return { result, steps: [...ignore, ...(result.restored.includes(EVENTS_FILE) ? [] : record), ...moves] };
}

/** Moves the topmost things that the folder lacks. It goes down only into real folders, never through a link. */
function* moveMissing(tree: string, name: string, result: RestoredFiles): Generator<Step> {
  if (name === IGNORE_FILE) return;
  const [from, to] = [path.join(tree, name), path.join(result.folder.path, name)];
  const isFolder = fs.lstatSync(from).isDirectory();
  const prefix = name && `${name}/`;
  if (!exists(to)) {
    if (!isFolder) result.restored.push(name);
    else
      for (const entry of walk(from, prefix))
        if (!entry.stats.isDirectory()) result.restored.push(entry.name);
    yield { do: 'move', path: from, to };
  } else if (isFolder && lstatOf(to)?.isDirectory()) {
    for (const child of fs.readdirSync(from).sort()) yield* moveMissing(tree, prefix + child, result);
  } else {
    result.kept.push(name);
  }
}
