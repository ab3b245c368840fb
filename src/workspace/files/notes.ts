import fs from 'node:fs';
import path from 'node:path';
import { errnoOf } from '../../lib/errors.js';
import { type JsonObject, parseObject } from '../../lib/json.js';
import { isStateReadOnly } from '../own-folders.js';
import { readText } from './read.js';
import { prepareChange, publishNew, rename, viaTemporary } from './write.js';

// A note is a small JSON file under `state/`, such as a cursor or a cached result. It holds none of anyone's work.

/** Undefined if the note is missing or does not parse. */
export function readNote<T = JsonObject>(file: string): T | undefined {
  return parseObject(readText(file) ?? '') as T | undefined;
}

/** Replaces a note atomically. It is not synced, since hooks must be fast and a lost note loses no work. */
export function writeNote(
  file: string,
  value: unknown,
  publish: (from: string, to: string) => void = rename,
): void {
  if (isStateReadOnly(file)) return;
  fs.mkdirSync(path.dirname(prepareChange(file)), { recursive: true });
  viaTemporary(file, (temporary) => {
    fs.writeFileSync(temporary, JSON.stringify(value));
    publish(temporary, file);
  });
}

/** Like `writeNote`, but only if the name is free. Of racing callers, exactly one gets true. */
export function createNote(file: string, value: unknown): boolean {
  try {
    writeNote(file, value, publishNew);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'EEXIST') return false;
    throw error;
  }
}
