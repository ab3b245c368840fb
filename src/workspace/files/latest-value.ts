// A small value under `state/` that changes on most hook calls. Replacing a file makes ext4 write it out at once,
// which costs more than all the rest of a hook. So each new value is appended as a line of JSON, and the last whole
// line counts. A reader never sees half a value, and a write that is cut short leaves the previous one.
import fs from 'node:fs';
import { parseObject } from '../../lib/json.js';
import { closing } from '../descriptors.js';
import { isStateReadOnly } from '../own-folders.js';
import { ifPresent } from './inspect.js';
import { writeNote } from './notes.js';
import { readText } from './read.js';
import { openToWrite } from './write.js';

/** A file that has grown past this is replaced by its latest value. */
const MAX_BYTES = 14 * 1024;

export function readLatest<T>(file: string): T | undefined {
  const text = readText(file) ?? '';
  for (let end = text.length; end > 0; ) {
    const start = text.lastIndexOf('\n', end - 1);
    const value = parseObject(text.slice(start + 1, end));
    if (value) return value as T;
    end = start;
  }
  return undefined;
}

/** It is not synced, since a lost value loses no work. Of racing writers, any one may be the latest. */
export function writeLatest(file: string, value: object): void {
  if (isStateReadOnly(file)) return;
  const { O_WRONLY, O_APPEND, O_CREAT, O_NONBLOCK = 0 } = fs.constants;
  const descriptor = ifPresent(() => openToWrite(file, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK));
  const append = (descriptor: number): boolean => {
    const hasRoom = fs.fstatSync(descriptor).size < MAX_BYTES;
    if (hasRoom) fs.writeFileSync(descriptor, `\n${JSON.stringify(value)}`);
    return hasRoom;
  };
  // Writing a note also makes its folder.
  if (descriptor === undefined || !closing(descriptor, append)) writeNote(file, value);
}
