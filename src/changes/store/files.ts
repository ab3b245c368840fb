// File operations for the store. Nothing is synced unless it says so, since every edit's hook waits for them.
import fs from 'node:fs';
import path from 'node:path';
import { closing } from '../../workspace/descriptors.js';
import { ifPresent, rename, viaTemporary } from '../../workspace/files.js';

/** Undefined if there is no such file. */
export function withOpen<T>(
  file: string,
  flags: string | number,
  use: (descriptor: number) => T,
): T | undefined {
  const descriptor = ifPresent(() => fs.openSync(file, flags));
  return descriptor === undefined ? undefined : closing(descriptor, use);
}

export function readRange(file: string, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
  const read = (descriptor: number): number => fs.readSync(descriptor, bytes, 0, bytes.length, start);
  return bytes.subarray(0, bytes.length && (withOpen(file, 'r', read) ?? 0));
}

export function writeAtomically(file: string, data: string | Buffer): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  viaTemporary(file, (temporary) => {
    fs.writeFileSync(temporary, data);
    rename(temporary, file);
  });
}

/** The newline comes first, so that a line which a kill or a full disk cut short spoils no other. */
export function appendJsonLine(file: string | number, value: object): void {
  if (typeof file === 'string') fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, `\n${JSON.stringify(value)}`);
}
