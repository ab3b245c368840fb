// The changes for which a loss notice was given, as a folder of empty files named by their ids.
import fs from 'node:fs';
import path from 'node:path';
import { exists, listFolder, removeFile } from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import type { ChangeRecord } from './location.js';

function lossFile({ store }: ChangeRecord, id: string): string {
  return path.join(store, 'losses', fileKey(id));
}

export function markLoss(record: ChangeRecord, id: string): void {
  fs.mkdirSync(path.join(record.store, 'losses'), { recursive: true });
  fs.writeFileSync(lossFile(record, id), '');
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
