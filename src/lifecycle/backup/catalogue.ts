import path from 'node:path';
import * as z from 'zod/mini';
import { GuardError, messageOf } from '../../lib/errors.js';
import { asString, isObject, type JsonObject } from '../../lib/json.js';
import { parseStored, refuseNewerFormat } from '../../lib/stored-json.js';
import { oneLine } from '../../lib/text.js';
import { parseMoment } from '../../lib/time.js';
import { listFolder, readText, statOf } from '../../workspace/files.js';
import { isReservedName, matchId } from '../../workspace/session-id.js';
import type { Store } from '../../workspace/store.js';
import { BACKUP_FORMAT, type BackedUpFile, backedUpFileSchema } from './manifest.js';

/** Room for about a million files. */
const MANIFEST_BYTES = 256 * 1024 * 1024;

/** A manifest as it was read. Every name in it has been checked to stay inside the session's folder. */
export interface Backup {
  file: string;
  id: string;
  timestamp?: string;
  summary: string;
  metadata: JsonObject;
  /** Paths under `artifacts/`. */
  artifacts: string[];
  /** Undefined in an older backup, which has names and no contents. */
  files?: BackedUpFile[];
}

/** `wanted` is a backup's path or file name, or else a session's id, whose newest backup is taken. */
export function findBackup(store: Store, cwd: string, wanted: string): Backup {
  const { backups } = store.workspace;
  if (/\.(json|tar)$/i.test(wanted)) {
    const name = wanted.replace(/\.tar$/i, '.json');
    const file = [cwd, backups].map((folder) => path.resolve(folder, name)).find((file) => statOf(file));
    if (file) return readBackup(file);
  }
  const { readable, faults } = readCatalogue(backups, wanted);
  const ids = [...new Set(readable.map(({ id }) => id))].map((id) => ({ id }));
  let id: string;
  try {
    ({ id } = matchId(ids, wanted));
  } catch (error) {
    if (!(error instanceof GuardError) || error.code !== 'not-found') throw error;
    throw faults[0] ?? new GuardError('not-found', `No backup in ${backups} matches "${oneLine(wanted)}".`);
  }
  for (const fault of faults) store.notify({ kind: 'warning', message: `Passed over: ${messageOf(fault)}` });
  const rank = ({ files, timestamp = '' }: Backup): string => `${files ? 1 : 0}${timestamp}`;
  return readable
    .filter((backup) => backup.id === id)
    .reduce((best, next) => (rank(next) > rank(best) ? next : best));
}

/** Other tools keep files here too, so one that cannot be read counts only if its name has `wanted` in it. */
function readCatalogue(folder: string, wanted: string): { readable: Backup[]; faults: unknown[] } {
  const readable: Backup[] = [];
  const faults: unknown[] = [];
  for (const { name } of listFolder(folder)) {
    if (name.startsWith('.') || !name.endsWith('.json')) continue;
    try {
      readable.push(readBackup(path.join(folder, name)));
    } catch (error) {
      if (name.toLowerCase().includes(wanted.toLowerCase())) faults.push(error);
    }
  }
  return { readable, faults };
}

export function readBackup(file: string): Backup {
  const text = readText(file, MANIFEST_BYTES) ?? '';
  try {
    const manifest = parseStored(text);
    refuseNewerFormat(file, manifest.format, BACKUP_FORMAT);
    const { summary, metadata, artifacts, files } = manifest;
    return {
      file,
      id: checkedId(manifest.sessionId ?? manifest.session_id),
      timestamp: parseMoment(manifest.timestamp ?? manifest.archived_at),
      summary: asString(summary) ?? '',
      metadata: isObject(metadata) ? metadata : {},
      artifacts: Array.isArray(artifacts) ? artifacts.flatMap((name) => asString(name) ?? []) : [],
      files: files === undefined && manifest.format === undefined ? undefined : checkedFiles(files),
    };
  } catch (cause) {
    if (cause instanceof GuardError) throw cause;
    const message = `${file} is not a backup that can be used: ${messageOf(cause)}.`;
    throw new GuardError('damaged', message, { cause });
  }
}

function isPlainName(name: string): boolean {
  const special = process.platform === 'win32' ? /[\\/:\0]/ : /[/\0]/;
  return name !== '' && name !== '.' && name !== '..' && !special.test(name);
}

function checkedId(id: unknown): string {
  if (typeof id !== 'string') throw new Error('it names no session');
  if (!isPlainName(id) || isReservedName(id))
    throw new Error(`"${oneLine(id)}" cannot be a session's folder`);
  return id;
}

function checkedFiles(stored: unknown): BackedUpFile[] {
  const { data: files } = z.array(backedUpFileSchema).safeParse(stored);
  if (!files) throw new Error('its list of files is malformed');
  const escaping = files.find((file) => !file.path.split('/').every(isPlainName));
  if (escaping) throw new Error(`"${oneLine(escaping.path)}" is outside the session's folder`);
  return files;
}
