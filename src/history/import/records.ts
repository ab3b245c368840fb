import fs from 'node:fs';
import { unzstd } from '../../hosts/zstd.js';
import { decodeText, encodingOf } from '../../lib/encoding.js';
import { type JsonObject, parseObject } from '../../lib/json.js';
import { tooLargeError } from '../../lib/limits.js';
import { bytesAt } from '../../workspace/descriptors.js';
import { LINE_LIMIT, type Line, readLines } from '../../workspace/files/lines.js';

const ZSTD_MAGIC = '28b52ffd';
const MAX_SALVAGE_TRIES = 50;

/** One line of a source, or its one document. */
export interface Item {
  records: JsonObject[];
  damaged: boolean;
  /** It is the last line, and may still be being written. */
  unfinished?: boolean;
  /** Where reading can carry on after it; 0 in a file that can only be read whole. */
  next: number;
  line?: Line;
}

/** The JSON objects in a file. A last line or a document that is still being written is left for later. */
export function* readItems(file: string, descriptor: number, from: number): Generator<Item> {
  const text = from === 0 ? wholeText(file, descriptor) : undefined;
  if (text === undefined) {
    const loose = from === 0 ? looseDocument(descriptor) : undefined;
    if (loose) yield { records: [loose], damaged: false, next: 0 };
    for (const line of loose ? [] : readLines(descriptor, from)) {
      const item = line.text === undefined ? { records: [], damaged: true } : decode(line.text);
      if (line.ended || (item.records.length > 0 && !item.damaged)) yield { ...item, next: line.end, line };
      else yield { records: [], damaged: item.damaged, unfinished: true, next: line.start };
    }
    return;
  }
  const document = parseObject(text);
  if (document) yield { records: [document], damaged: false, next: 0 };
  else if (!opensDocument(text)) for (const line of text.split('\n')) yield { ...decode(line), next: 0 };
}

/** False if the file has been rewritten since the item was read from it. */
export function isUnchangedOnDisk({ line }: Item, descriptor: number): boolean {
  if (!line?.text) return true;
  return bytesAt(descriptor, line.start, line.end - line.start)
    .toString()
    .endsWith(line.text);
}

/** The text of a file that cannot be read a line at a time: one compressed, in UTF-16, or indented. */
function wholeText(file: string, descriptor: number): string | undefined {
  const head = bytesAt(descriptor, 0, 256);
  const compressed = head.toString('hex', 0, 4) === ZSTD_MAGIC;
  if (!compressed && encodingOf(head) === 'utf-8' && !opensDocument(head.toString())) return undefined;
  const { size } = fs.fstatSync(descriptor);
  if (size > LINE_LIMIT) throw tooLargeError(file, LINE_LIMIT);
  const bytes = bytesAt(descriptor, 0, size);
  return decodeText(compressed ? unzstd(bytes, file) : bytes);
}

/** A document laid out by hand can begin like a torn line. Only parsing all of it tells the two apart. */
function looseDocument(descriptor: number): JsonObject | undefined {
  const [first] = readLines(descriptor);
  const { size } = fs.fstatSync(descriptor);
  if (!first?.ended || !first.text?.trimStart().startsWith('{') || size > LINE_LIMIT) return undefined;
  return parseObject(first.text) ? undefined : parseObject(decodeText(bytesAt(descriptor, 0, size)));
}

function opensDocument(text: string): boolean {
  return /^\s*\{[ \t]*[\r\n]+\s*"/.test(text);
}

/** A crash can leave NULs or half a record in front of a whole one. */
function decode(line: string): Omit<Item, 'next'> {
  const whole = parseObject(line);
  if (whole || line.trim() === '') return { records: whole ? [whole] : [], damaged: false };
  const pieces = line.split(/[\0\r]+/).filter((piece) => piece.trim() !== '');
  const damaged = line.includes('\0') || !pieces.every(parseObject);
  return { records: pieces.map(lastObjectIn).filter((record) => record !== undefined), damaged };
}

function lastObjectIn(text: string): JsonObject | undefined {
  let start = text.indexOf('{"');
  for (let tries = 0; start >= 0 && tries < MAX_SALVAGE_TRIES; tries++) {
    const record = parseObject(text.slice(start));
    if (record) return record;
    start = text.indexOf('{"', start + 1);
  }
  return undefined;
}
