import { decodeText, encodeText, encodingOf } from '../../lib/encoding.js';

/** A file that cannot be edited safely. The message follows its name. */
export class UneditableFile extends Error {}

interface TextFile {
  text: string;
  /** Gives edited text the file's own encoding and byte order mark. */
  encode(text: string): Buffer;
}

/** Decodes so that encoding the same text gives the same bytes, whatever they are. */
export function openText(bytes: Buffer): TextFile {
  const encoding = encodingOf(bytes);
  const text = decodeText(bytes);
  for (const mark of ['', '\ufeff']) {
    const encode = (edited: string): Buffer => encodeText(mark + edited, encoding);
    if (encode(text).equals(bytes)) return { text, encode };
  }
  if (encoding !== 'utf-8') throw new UneditableFile('is not text');
  // A legacy code page: Latin-1 carries any byte through unchanged, and all that we add is ASCII.
  return { text: bytes.toString('latin1'), encode: (edited) => Buffer.from(edited, 'latin1') };
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

export function withLineEnds(text: string, lineEnd = '\n'): string {
  return text.replace(/\r?\n/g, lineEnd);
}
