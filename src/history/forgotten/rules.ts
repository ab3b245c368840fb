// How a forgotten text is recognised without being stored, and what takes its place.
import { escapeMarkdown } from '../../lib/text.js';

/** A stretch of a string or of a file: its first position, and the one after its last. */
export type Span = [start: number, end: number];

/** Finds the places in a text that must be blanked. */
export type FindSpans = (text: string) => Span[];

/** Each character of a forgotten text becomes this one, so that no length or offset in a file changes. */
export const BLANK = '*';

/** Recognises one text. The checksum is short so that it says almost nothing, and the digest confirms a match. */
export interface Fingerprint {
  length: number;
  checksum: number;
  digest: string;
}

const MULTIPLIER = 0x01000193;
const CHECKSUM_BITS = 16;

/** The text, and the forms in which a tool call's JSON, a summary, an address or an editor would hold it. */
export function spellingsOf(text: string): string[] {
  const lines = text.replaceAll('\r\n', '\n');
  const typed = [text, lines, lines.replaceAll('\n', '\r\n'), text.normalize('NFC'), text.normalize('NFD')];
  const inJson = typed.map(escapeJson);
  const oneLine = text.replace(/\s+/g, ' ');
  const inSummary = [oneLine, escapeMarkdown(oneLine)];
  const encoded = encodeURIComponent(Buffer.from(text).toString());
  return [...new Set([...typed, ...inJson, ...inJson.map(escapeJson), ...inSummary, encoded])];
}

export function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

export function literalSpans(text: string, spellings: string[]): Span[] {
  const spans: Span[] = [];
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + spelling.length))
      spans.push([at, at + spelling.length]);
  }
  return spans;
}

export function fingerprintOf(text: string, digestOf: (text: string) => string): Fingerprint {
  let sum = 0;
  for (let index = 0; index < text.length; index++)
    sum = (Math.imul(sum, MULTIPLIER) + text.charCodeAt(index)) | 0;
  return { length: text.length, checksum: checksumOf(sum), digest: digestOf(text) };
}

/** One pass over `text` with a rolling checksum. Only a window whose checksum matches is hashed. */
export function fingerprintSpans(
  text: string,
  { length, checksum, digest }: Fingerprint,
  digestOf: (text: string) => string,
): Span[] {
  const spans: Span[] = [];
  let [sum, leavingWeight] = [0, 1];
  for (let index = 0; index < text.length; index++) {
    sum = (Math.imul(sum, MULTIPLIER) + text.charCodeAt(index)) | 0;
    if (index < length) leavingWeight = Math.imul(leavingWeight, MULTIPLIER);
    else sum = (sum - Math.imul(text.charCodeAt(index - length), leavingWeight)) | 0;
    const start = index + 1 - length;
    if (start >= 0 && checksumOf(sum) === checksum && digestOf(text.slice(start, index + 1)) === digest)
      spans.push([start, index + 1]);
  }
  return spans;
}

function checksumOf(sum: number): number {
  return Math.imul(sum, 0x9e3779b1) >>> (32 - CHECKSUM_BITS);
}

export function blank(text: string, spans: Span[]): string {
  let [result, copied] = ['', 0];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (end <= copied) continue;
    const from = Math.max(start, copied);
    result += text.slice(copied, from) + BLANK.repeat(end - from);
    copied = end;
  }
  return result + text.slice(copied);
}

/** The spans in each fragment of a streamed message, where a match may run from one into the next. */
export function spansByFragment(fragments: string[], find: FindSpans): Span[][] {
  const spans = find(fragments.join(''));
  let end = 0;
  return fragments.map((fragment) => {
    const start = end;
    end += fragment.length;
    return spans
      .filter(([from, to]) => from < end && to > start)
      .map(([from, to]): Span => [Math.max(from, start) - start, Math.min(to, end) - start]);
  });
}
