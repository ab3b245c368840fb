import { blobOf, isLink, type Version } from './change.js';

/** Gives a version's bytes, or undefined if they were not kept. */
export type ReadVersion = (version: Version) => Buffer | undefined;

/** A file as lines. They are decoded as Latin-1, which gives every byte back whatever the encoding. */
export interface Content {
  lines: string[];
  /** The byte order mark is kept apart from the first line, since that line may move. */
  hasBom?: boolean;
  /** The line ending that the last line lacks, if any. In a CRLF file, that line still has its `\r` in `lines`. */
  missingEnd?: '' | '\n' | '\r\n';
}

const BOM = '\xef\xbb\xbf';

/** Git's own test for a binary file: a NUL among the first 8,000 bytes. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** What has no lines (a binary file, a link, bytes not kept) counts as one line that stands for all of it. */
export function contentOf(version: Version | undefined, read: ReadVersion): Content {
  if (!version) return { lines: [] };
  const bytes = isLink(version) ? undefined : read(version);
  if (bytes && !isBinary(bytes)) return splitLines(bytes);
  const kind = isLink(version) ? 'link' : bytes ? 'binary' : 'missing';
  return { lines: [`\n${kind} ${blobOf(version)}`] };
}

/** Whether the lines stand for bytes that were not kept. */
export function areContentsMissing([first]: readonly string[]): boolean {
  return first?.startsWith('\nmissing') ?? false;
}

/**
 * Whether this is the placeholder line of a file that has no lines. It starts with a newline, which no real line can.
 */
export function isPlaceholderLine(line: string): boolean {
  return line.startsWith('\n');
}

export function splitLines(bytes: Buffer): Content {
  const text = bytes.toString('latin1');
  const hasBom = text.startsWith(BOM);
  const lines = text.slice(hasBom ? BOM.length : 0).split('\n');
  const last = lines.pop();
  if (!last) return { lines, hasBom, missingEnd: '' };
  const isCrlf = lines.at(-1)?.endsWith('\r');
  lines.push(isCrlf ? `${last}\r` : last);
  return { lines, hasBom, missingEnd: isCrlf ? '\r\n' : '\n' };
}

export function joinLines({ lines, hasBom, missingEnd = '' }: Content): Buffer {
  const text = lines.length > 0 ? `${lines.join('\n')}\n` : '';
  const cut = text.endsWith(missingEnd) ? missingEnd.length : 1;
  return Buffer.from((hasBom ? BOM : '') + text.slice(0, text.length - cut), 'latin1');
}

/** Git may convert line ends on the way into a commit or out of it, so lines are compared without them. */
export function withoutCr(line: string): string {
  return line.endsWith('\r') ? line.slice(0, -1) : line;
}

/** A line as a person reads it. */
export function readable(line: string): string {
  if (!/[\r\x80-\xff]/.test(line)) return line;
  return Buffer.from(line, 'latin1')
    .toString('utf8')
    .replace(/^\ufeff|\r$/g, '');
}
