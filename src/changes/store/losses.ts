// The changes for which a loss notice was given, as a folder of files named by their ids.
import path from 'node:path';
import { exists, listFolder, readNote, removeFile, writeNote } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { ChangeRecord } from './location.js';

function lossFile({ store }: ChangeRecord, id: string): string {
  return path.join(store, 'losses', fileKey(id));
}

/** One owner's work in one file. There is no `owner` for the person's. */
export interface LostFile {
  path: string;
  owner?: string;
}

export function markLoss(record: ChangeRecord, id: string, files: LostFile[] = []): void {
  // A long command can be reported in several parts.
  const all = new Map(
    [...lostFiles(record, id), ...files].map((file) => [`${file.owner} ${file.path}`, file]),
  );
  writeNote(lossFile(record, id), { files: [...all.values()] });
}

export function lostFiles(record: ChangeRecord, id: string): LostFile[] {
  const files = readNote(lossFile(record, id))?.files;
  return Array.isArray(files) ? files : [];
}

export function isLoss(record: ChangeRecord, id: string): boolean {
  return exists(lossFile(record, id));
}

export function unmarkLoss(record: ChangeRecord, id: string): void {
  removeFile(lossFile(record, id));
}

export function listLosses({ store }: ChangeRecord): string[] {
  return listFolder(path.join(store, 'losses')).map(({ name }) => name);
}
