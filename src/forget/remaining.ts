// Where forgotten words remain, in files that the guard must not change.

import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { baseOf, usualRoots } from '../history/import/roots.js';
import { cursorFolder } from '../history/sinks/approval.js';
import { Cursor } from '../history/sinks/cursor.js';
import { HISTORIES } from '../hosts/histories.js';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { asString, objectOf } from '../lib/json.js';
import { allSessionFolders } from '../sessions/store.js';
import { listFolder, readNote } from '../workspace/files.js';
import { gitSync, namesIn, trackedFiles } from '../workspace/git.js';
import { GUARD_DIR, METADATA_FILE, SESSIONS_DIR, SUMMARY_FILE } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { spansInFile } from './bytes.js';
import type { Eraser } from './eraser.js';
import { filesIn, isKeptName } from './kept-files.js';

const NOT_THE_PROJECT = new Set([SESSIONS_DIR, GUARD_DIR, '.swarm', '.git', 'node_modules']);
const NOT_THE_CLIENTS = new Set(['.git', 'node_modules']);
/** Under the home folder, those that no one client owns. */
const SHARED_FOLDERS = ['', '.local/share'];

/** Artifacts and project files that hold the text, or have it in their names. Ignored files are searched, but not ignored folders. */
export function userFilesHolding(workspace: Workspace, { needles, isInName }: Eraser): string[] {
  if (needles.length === 0) return [];
  const artifacts = allSessionFolders(workspace)
    .flatMap((session) => filesIn(session.path, ''))
    .filter(({ name }) => name !== SUMMARY_FILE && name !== METADATA_FILE && !isKeptName(name));
  const loose = listFolder(workspace.sessions).map(({ name }) => path.join(workspace.sessions, name));
  const files = [...artifacts.map((file) => file.path), ...loose, ...projectFiles(workspace.checkout)];
  // A file of the project that this user cannot read is no reason to leave the rest uncleaned.
  return files.filter(
    (file) =>
      isInName(within(workspace.checkout, file) ?? within(workspace.root, file) ?? '') ||
      ignoringErrors(() => spansInFile(file, needles).length > 0),
  );
}

function projectFiles(checkout: string): string[] {
  const list = (...args: string[]): string | undefined =>
    gitSync(checkout, 'ls-files', '-z', '--exclude-standard', ...args);
  const visible = list('--cached', '--others');
  if (visible === undefined) return filesUnder(checkout, NOT_THE_PROJECT);
  return [...new Set([...namesIn(visible), ...namesIn(list('--others', '--ignored', '--directory'))])]
    .filter((name) => !NOT_THE_PROJECT.has(name.split('/')[0] ?? ''))
    .map((name) => path.join(checkout, name));
}

function filesUnder(folder: string, skipped: Set<string>): string[] {
  return listFolder(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (skipped.has(entry.name)) return [];
    return entry.isDirectory() ? filesUnder(file, skipped) : file;
  });
}

/** Those of `files` that git tracks, and whose committed versions may therefore hold the text. */
export function trackedAmong({ checkout }: Workspace, files: string[]): string[] {
  if (files.length === 0) return [];
  const tracked = new Set(trackedFiles(checkout).map((name) => path.join(checkout, name)));
  return files.filter((file) => tracked.has(file));
}

/** The clients' files that these conversations were read from, as far as the cursors under `state/` remember. */
export function transcriptsOf({ state }: Workspace, conversations: string[]): string[] {
  const folder = path.join(state, 'history', 'cursors');
  return listFolder(folder).flatMap(({ name }) => {
    const cursor = readNote(path.join(folder, name)) ?? {};
    const inDatabase: unknown[][] = Array.isArray(cursor.versions) ? cursor.versions : [];
    const ids = [objectOf(cursor.state).id, ...inDatabase.map((entry) => entry?.[0])];
    const isSource = ids.some((id) => conversations.some((conversation) => conversation.endsWith(`-${id}`)));
    return (isSource && asString(cursor.path)) || [];
  });
}

/** Every file that holds one of the needles, among the clients' transcripts and their other files of prompts. */
export function clientFilesHolding(env: Environment, needles: Buffer[]): string[] {
  if (needles.length === 0) return [];
  const places = HISTORIES.flatMap(({ places }) => places);
  // Where the place is a client's own folder, all of it is searched: logs, shell snapshots and copies of edited files.
  const folders = [
    ...usualRoots(env).map(({ folder }) => folder),
    ...places.flatMap((place) => (!SHARED_FOLDERS.includes(place.home) && baseOf(env, place)) || []),
  ];
  const files = new Set(
    folders.flatMap((folder) => ignoringErrors(() => filesUnder(folder, NOT_THE_CLIENTS)) ?? []),
  );
  return [...files].filter((file) => ignoringErrors(() => spansInFile(file, needles).length > 0)).sort();
}

/** The sinks that have been sent any part of these conversations. */
export function sinksOf(guard: Guard, conversations: string[]): string[] {
  return guard.config.sinks
    .filter((sink) => {
      const cursor = new Cursor(cursorFolder(guard, sink), []);
      return conversations.some((conversation) => cursor.delivered(conversation).size > 0);
    })
    .map(({ name }) => name);
}
