import fs from 'node:fs';

const NEWLINE = 0x0a;
const FIRST_READ = 16 * 1024;
/** A string made of a larger block goes to the large-object heap, which makes a search four times slower. */
const LARGEST_READ = 64 * 1024;

/** Longer lines are passed over, so that one bad file cannot exhaust memory. */
export const LINE_LIMIT = 128 * 1024 * 1024;

/** A byte range of a file. `ended` is false only for a last line that has no newline yet. */
interface Stretch {
  start: number;
  end: number;
  ended: boolean;
}

/** Whole lines. `bytes` is valid until the next block is read, and empty for a line past the limit. */
type Block = Stretch & { bytes: Buffer };

/** `text` is undefined for a line past the limit. */
export type Line = Stretch & { text: string | undefined };

export function* readBlocks(descriptor: number, from = 0): Generator<Block> {
  let buffer = Buffer.allocUnsafe(FIRST_READ);
  let [start, held, skipped] = [from, 0, 0];
  for (;;) {
    const read = fs.readSync(descriptor, buffer, held, buffer.length - held, start + skipped + held);
    if (read === 0) break;
    held += read;
    const filled = held === buffer.length;
    const bytes = buffer.subarray(0, held);
    const cut = (skipped ? bytes.indexOf(NEWLINE) : bytes.lastIndexOf(NEWLINE)) + 1;
    if (cut > 0) {
      const end = start + skipped + cut;
      yield { bytes: bytes.subarray(0, skipped ? 0 : cut), start, end, ended: true };
      // What follows an overlong line may hold whole lines, so it is read afresh.
      held = skipped ? 0 : bytes.copy(buffer, 0, cut);
      [start, skipped] = [end, 0];
    } else if (skipped || held >= LINE_LIMIT) {
      [skipped, held] = [skipped + held, 0];
    }
    if (held === buffer.length || (filled && buffer.length < LARGEST_READ)) {
      const larger = Buffer.allocUnsafe(buffer.length * 2);
      buffer.copy(larger, 0, 0, held);
      buffer = larger;
    }
  }
  const end = start + skipped + held;
  if (end > start) yield { bytes: buffer.subarray(0, held), start, end, ended: false };
}

/** Splits on the byte 0x0A alone, so that U+2028 ends no line. A byte order mark is dropped. */
export function* readLines(descriptor: number, from = 0): Generator<Line> {
  for (const { bytes, start, end, ended } of readBlocks(descriptor, from)) {
    if (bytes.length === 0) yield { text: undefined, start, end, ended };
    for (let index = 0; index < bytes.length; ) {
      const next = bytes.indexOf(NEWLINE, index) + 1 || bytes.length;
      const text = bytes.toString('utf8', index, next);
      const bare = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
      yield { text: bare, start: start + index, end: start + next, ended };
      index = next;
    }
  }
}
