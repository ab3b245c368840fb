import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { prettyJson } from '../lib/json.js';
import type { Backup } from '../lifecycle/backup/catalogue.js';
import { archiveOf, type BackedUpFile } from '../lifecycle/backup/manifest.js';
import { unpack } from '../lifecycle/backup/unpack.js';
import { editMetadata } from '../sessions/commit/metadata-edit.js';
import type { NewEvent } from '../sessions/event-types.js';
import { appendEvents } from '../sessions/events.js';
import { damagedError } from '../sessions/refusals.js';
import { isFinished, parseSession } from '../sessions/session.js';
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

/** Without this event, the check for stray session folders would take the restored folder for one. */
export function restoredEvent(guard: Guard, id: string): NewEvent {
  return { type: 'restored', session: id, agent: actorName(guard.actor) };
}

/** Whether it is a link at a path that the guard writes to, which would send those writes outside the session. */
export function isUnsafeLink({ type, path: name }: BackedUpFile): boolean {
  const [top = '', below] = name.toLowerCase().split('/');
  const isOurs =
    top === HISTORY_FOLDER ||
    (below === undefined && [ARTIFACTS_FOLDER, EVENTS_FILE, SUMMARY_FILE].includes(top));
  return type === 'symlink' && isOurs;
}

/** Unpacks, verifies and syncs the whole session in the temporary folder `tree`. */
export async function buildSession(guard: Guard, backup: Backup, tree: string): Promise<void> {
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
  appendEvents(tree, [{ ...restoredEvent(guard, backup.id), at: guard.now().toISOString() }], {
    durable: true,
  });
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
