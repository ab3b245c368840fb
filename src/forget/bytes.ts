// Finds a text in files of any size and blanks it in place. The length and the inode stay, so a process that is
// appending to the file loses nothing, and a kill leaves no half-written copy behind.
import fs from 'node:fs';
import { BLANK, escapeJson, type Span } from '../history/forgotten/rules.js';
import { closing } from '../workspace/descriptors.js';
import { lstatOf, openToWrite, withOpenFile } from '../workspace/files.js';

const CHUNK_BYTES = 1024 * 1024;

/** The bytes to look for: each spelling as it is, inside a JSON string, and as a Windows editor may save it. */
export function needlesOf(spellings: string[]): Buffer[] {
  const texts = [...new Set([...spellings, ...spellings.map(escapeJson)])];
  return [...texts.map((text) => Buffer.from(text)), Buffer.from(spellings[0] ?? '', 'utf16le')];
}

/** Gives a function to feed a file's chunks to, in order. It returns the matches that end in each chunk. */
export function streamMatcher(needles: Buffer[]): (chunk: Buffer) => Span[] {
  const overlap = Math.max(0, ...needles.map(({ length }) => length - 1));
  let [tail, offset] = [Buffer.alloc(0), 0];
  return (chunk) => {
    const bytes = Buffer.concat([tail, chunk]);
    const spans: Span[] = [];
    for (const needle of needles) {
      const first = Math.max(0, tail.length - needle.length + 1);
      for (let at = bytes.indexOf(needle, first); at >= 0; at = bytes.indexOf(needle, at + needle.length))
        spans.push([offset + at, offset + at + needle.length]);
    }
    tail = bytes.subarray(Math.max(0, bytes.length - overlap));
    offset += bytes.length - tail.length;
    return spans;
  };
}

/** Empty for anything but a regular file. */
export function spansInFile(file: string, needles: Buffer[]): Span[] {
  const stats = lstatOf(file);
  const size = stats?.isFile() && stats.size;
  if (!size) return [];
  const spans = withOpenFile(file, (descriptor) => {
    const [match, chunk] = [streamMatcher(needles), Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES))];
    const found: Span[][] = [];
    for (let read = 1; read > 0; found.push(match(chunk.subarray(0, read))))
      read = fs.readSync(descriptor, chunk);
    return found.flat();
  });
  return spans ?? [];
}

/** Each group of spans is blanked by one write, so that a kill cannot leave part of a text that no search finds. */
export function blankInFile(file: string, groups: Span[][]): void {
  if (groups.length === 0) return;
  closing(openToWrite(file, 'r+'), (descriptor) => {
    for (const spans of groups) {
      const start = spans.reduce((least, [from]) => Math.min(least, from), Infinity);
      const bytes = Buffer.alloc(spans.reduce((most, [, to]) => Math.max(most, to), start) - start);
      fs.readSync(descriptor, bytes, 0, bytes.length, start);
      for (const [from, to] of spans) bytes.fill(BLANK, from - start, to - start);
      fs.writeSync(descriptor, bytes, 0, bytes.length, start);
    }
    fs.fdatasyncSync(descriptor);
  });
}
