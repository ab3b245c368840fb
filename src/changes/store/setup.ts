import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, GuardError, newerFormatError } from '../../lib/errors.js';
import { exists, lstatOf, makePrivateFolder, readNote, rename, uniqueToken } from '../../workspace/files.js';
import { STATE_DIR } from '../../workspace/layout.js';
import { physicalPath, temporaryIn } from '../../workspace/paths.js';
import { type ChangeRecord, storeWithoutRepository } from './location.js';

const FORMAT = 1;

interface FormatFile {
  format: number;
  /** Random, and never shown. A note from outside the store is believed only if it has this. */
  secret: string;
  /** The inode of the store's folder when it was made. */
  inode: string;
}

/** These override the user's global settings, so that git runs no program and sees the files as they are. */
const CONFIG = `[core]
\trepositoryformatversion = 0
\tfilemode = ${process.platform !== 'win32'}
\tsymlinks = true
\tautocrlf = false
\tsafecrlf = false
\tfsmonitor =
\thooksPath = /dev/null
\tignoreStat = false
\ttrustctime = true
\tcheckStat = default
\tsparseCheckout = false
\tuntrackedCache = false
\tcompression = 1
[gc]
\tauto = 0
[include]
\tpath = project.config
`;

/** The project's `.gitattributes` applies here too, and would convert line endings and run filters. */
const ATTRIBUTES = '* -text -eol -filter -ident -working-tree-encoding\n';

/** The store's secret, or undefined if there is no store. Throws if there is one that must not be used. */
export function checkStore({ store, repository }: ChangeRecord): string | undefined {
  if (!repository && physicalPath(store) !== store) throw foreignError(store, 'is behind a link');
  if (!exists(store)) return undefined;
  const found = readFormat(store);
  // A clone or an archive can bring a folder in the working tree, with git settings that run programs.
  if (!repository && !wasMadeHere(store)) throw foreignError(store, 'was not made in this folder');
  if (typeof found?.format !== 'number' || typeof found.secret !== 'string')
    throw new GuardError('damaged', `${path.join(store, 'format')} is damaged.`, {
      hints: [startAfresh(store)],
    });
  if (found.format > FORMAT) throw newerFormatError(store, found.format, FORMAT);
  return found.secret;
}

/** Makes the store if there is none, and returns its secret. */
export function ensureStore(record: ChangeRecord): string {
  const secret = checkStore(record) ?? createStore(record);
  if (!exists(record.local)) fs.mkdirSync(record.local, { recursive: true });
  return secret;
}

/** A record that began before `git init` moves into the repository. */
export function adoptEarlierStore({ store, repository, checkout }: ChangeRecord): void {
  const earlier = storeWithoutRepository(checkout);
  if (!repository || exists(store) || physicalPath(earlier) !== earlier || !wasMadeHere(earlier)) return;
  fs.mkdirSync(path.dirname(store), { recursive: true, mode: 0o700 });
  publish(earlier, store);
}

/** It is built under another name and renamed, so that nobody finds half of one. */
function createStore(record: ChangeRecord): string {
  const { store, repository, checkout } = record;
  adoptEarlierStore(record);
  if (repository) fs.mkdirSync(path.dirname(store), { recursive: true, mode: 0o700 });
  else makePrivateFolder(path.join(checkout, STATE_DIR));
  const draft = `${store}.tmp-${uniqueToken()}`;
  try {
    fill(draft);
    publish(draft, store);
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
  const secret = checkStore(record);
  if (secret === undefined) throw new GuardError('io', `${store} could not be made.`);
  return secret;
}

/** Another process may get there first, and its store is as good. */
function publish(folder: string, store: string): void {
  try {
    rename(folder, store);
  } catch (error) {
    if (!exists(store)) throw error;
  }
}

function fill(folder: string): void {
  fs.mkdirSync(folder, { mode: 0o700 });
  for (const name of ['objects', 'refs', 'info', 'log']) fs.mkdirSync(path.join(folder, name));
  const format: FormatFile = {
    format: FORMAT,
    secret: uniqueToken() + uniqueToken(),
    inode: inodeOf(folder),
  };
  const files = {
    HEAD: 'ref: refs/heads/none\n',
    config: CONFIG,
    'info/attributes': ATTRIBUTES,
    format: `${JSON.stringify(format)}\n`,
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
}

function readFormat(store: string): Partial<FormatFile> | undefined {
  return readNote<FormatFile>(path.join(store, 'format'));
}

/**
 * False for a store that came with a clone or an archive: neither can reproduce its inode, nor can git set its mode.
 */
function wasMadeHere(store: string): boolean {
  const stats = lstatOf(store);
  const isPrivate = process.platform === 'win32' || ((stats?.mode ?? 0) & 0o077) === 0;
  return Boolean(stats?.isDirectory()) && isPrivate && readFormat(store)?.inode === inodeOf(store);
}

function inodeOf(folder: string): string {
  return String(fs.lstatSync(folder, { bigint: true }).ino);
}

function foreignError(store: string, reason: string): GuardError {
  return new GuardError('damaged', `${store} ${reason}, so it is not used.`, { hints: [startAfresh(store)] });
}

function startAfresh(store: string): string {
  return `To begin a new record of changes, move ${store} away.`;
}

/** Tried for real, since a sandbox can refuse a write that the permissions allow. */
export function isWritable({ store }: ChangeRecord): boolean {
  const probe = temporaryIn(store);
  try {
    fs.writeFileSync(probe, '');
  } catch (error) {
    if (['EROFS', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '')) return false;
    throw error;
  }
  fs.rmSync(probe, { force: true });
  return true;
}
