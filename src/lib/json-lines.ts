// The rule on damage for every log that holds one JSON object a line. A blank line is nothing, and a byte order
// mark or a carriage return is harmless. Any other line that is not a valid record is damaged: readers count it,
// skip it and leave it in the file.
import { ignoringErrors } from './errors.js';
import type { JsonObject } from './json.js';
import { parseStored } from './stored-json.js';

/** The record that a line's object stands for, or undefined if it is not a valid one. */
export type RecordReader<T> = (object: JsonObject) => T | undefined;

/** Undefined for a blank or damaged line. */
export function parseJsonLine<T>(line: string, read: RecordReader<T>): T | undefined {
  // `trim` removes a byte order mark too.
  const text = line.trim();
  const object = text.startsWith('{') ? ignoringErrors(() => parseStored(text)) : undefined;
  return object && read(object);
}

/** The records among `lines`. For a file, pass `readTextLines(file)`, which reads it in bounded memory. */
export function* parseJsonLines<T>(
  lines: Iterable<string>,
  read: RecordReader<T>,
  onDamage?: (line: string) => void,
): Generator<T> {
  for (const line of lines) {
    const record = parseJsonLine(line, read);
    if (record !== undefined) yield record;
    else if (line.trim() !== '') onDamage?.(line);
  }
}
