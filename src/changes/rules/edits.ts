// Finds an edit tool's change in a file by the tool's own strings, so that edits which overlap in time each keep
// their writer. Files are decoded as Latin-1, which gives every byte back whatever the encoding.
import type { Replacement } from '../../hosts/hook-event.js';
import { quickHash } from '../../workspace/paths.js';
import type { Hunk } from './change.js';

/** Longer text is not fingerprinted, so that a large write stays quick. */
export const MAX_COMPARED_BYTES = 128 * 1024;
/** The orders in which open edits may have run are tried until this many edits have been applied. */
const MAX_TRIES = 200;
const MAX_HUNKS = 1000;

/** What an edit tool said it would do to one file. */
export interface Edit {
  replacements?: Replacement[];
  /** For a write of the whole file, the fingerprint of its text. */
  expected?: string;
  /** The tool has reported success. */
  ran: boolean;
}

/** The text that a file reached, through one edit or else by other means. */
export interface Stage<E> {
  text: string;
  by?: E;
  hunks?: Hunk[];
  /** Edits whose own lines changed again in this stage, perhaps because their tool ran a formatter. */
  reworks?: E[];
}

/** It ignores white space and a BOM, which clients adjust to suit the file. */
export function fingerprint(text: string): string {
  return quickHash(text.replace(/\s+/g, ''));
}

export function hasFingerprint(bytes: Buffer, expected: string): boolean {
  // A character takes at most three bytes for each of its UTF-16 units.
  return bytes.length <= 3 * MAX_COMPARED_BYTES && fingerprint(bytes.toString()) === expected;
}

/** Splits the way from `before` to `after` into the edits that it shows, and at most one stage for the rest. */
export function splitByEdits<E extends Edit>(before: string, after: string, given: E[]): Stage<E>[] {
  // Of two edits with the same strings, the one that reported success made the change.
  const edits = given.filter(
    (edit) => edit.ran || !given.some((other) => other !== edit && isSame(edit, other)),
  );
  const exact = exactOrder(before, after, edits, { tries: 0 });
  if (exact) return exact;

  // Take edits off the end, for as long as the file shows their text.
  const last: Stage<E>[] = [];
  let [text, rest] = [after, edits];
  let writer = writerOf(before, text, rest);
  while (!writer && text !== before) {
    const found = lastEdit(before, text, rest);
    if (!found) break;
    last.unshift({ text, by: found.edit, hunks: found.hunks });
    [text, rest] = [found.earlier, rest.filter((edit) => edit !== found.edit)];
    writer = writerOf(before, text, rest);
  }
  if (text === before) return last;

  // An edit that succeeded but is no longer visible was applied first and then overwritten. A later write of the whole
  // file may also contain an earlier edit's text.
  const first: Stage<E>[] = [];
  for (const edit of rest) {
    const start = first.at(-1)?.text ?? before;
    const cameFirst = edit.ran ? !isInPlace(start, edit) : writer && lastEdit(before, text, [edit]);
    const applied = cameFirst && edit !== writer ? apply(start, edit.replacements) : undefined;
    if (applied) first.push({ ...applied, by: edit });
  }
  if (first.at(-1)?.text === text) return [...first, ...last];
  const reworks = first.flatMap(({ by }) => by ?? []);
  return [...first, writer ? { text, by: writer } : { text, reworks }, ...last];
}

function isSame(a: Edit, b: Edit): boolean {
  return JSON.stringify([a.expected, a.replacements]) === JSON.stringify([b.expected, b.replacements]);
}

/** Some of the edits, in an order that leads exactly to `after`. */
function exactOrder<E extends Edit>(
  text: string,
  after: string,
  edits: E[],
  budget: { tries: number },
): Stage<E>[] | undefined {
  if (text === after) return [];
  for (const edit of edits) {
    if (++budget.tries > MAX_TRIES) return undefined;
    const applied = apply(text, edit.replacements, true);
    if (!applied) continue;
    const others = edits.filter((other) => other !== edit);
    const rest = exactOrder(applied.text, after, others, budget);
    if (rest) return [{ ...applied, by: edit }, ...rest];
  }
  return undefined;
}

/** The edit that left this whole text, apart from white space. */
function writerOf<E extends Edit>(before: string, text: string, edits: E[]): E | undefined {
  const has = (candidate: string, expected: string): boolean =>
    hasFingerprint(Buffer.from(candidate, 'latin1'), expected);
  return edits.find((edit) => {
    if (edit.expected) return has(text, edit.expected) && (edit.ran || !has(before, edit.expected));
    // If the edit's text is in the file exactly as given, whitespace changes elsewhere are somebody else's.
    if (!edit.ran || text.length > MAX_COMPARED_BYTES || lastEdit(before, text, [edit])) return false;
    const applied = apply(before, edit.replacements);
    return applied && has(text, fingerprint(Buffer.from(applied.text, 'latin1').toString()));
  });
}

/**
 * Finds an edit whose new text is in `text` but not in `before`. `earlier` is the file's text just before that edit.
 */
function lastEdit<E extends Edit>(
  before: string,
  text: string,
  edits: E[],
): { edit: E; earlier: string; hunks?: Hunk[] } | undefined {
  for (const edit of edits.toReversed()) {
    const own = inBytes(before, edit.replacements ?? []);
    const applied = apply(before, edit.replacements);
    if (own.length === 0 || (!applied && !edit.ran)) continue;
    // A deletion, or new text that the file has elsewhere too, can be found only with the lines around it.
    const widened = [1, 3].flatMap((context) =>
      applied?.hunks ? [withContext(before, applied, context)] : [],
    );
    for (const replacements of [own, ...widened]) {
      if (replacements.every(({ to }) => before.includes(to))) continue;
      const reversed = replacements.map(({ from, to }) => ({ from: to, to: from })).reverse();
      const earlier = replaceIn(text, reversed)?.text;
      const again = earlier === undefined ? undefined : apply(earlier, edit.replacements);
      if (earlier !== undefined && again?.text === text) return { edit, earlier, hunks: again.hunks };
    }
  }
  return undefined;
}

/** Whether an insertion has been applied already. Its old string is still in the text then, and would match again. */
function isInPlace(text: string, { replacements = [] }: Edit): boolean {
  return inBytes(text, replacements).some(({ from, to }) => to.includes(from) && text.includes(to));
}

function withContext(before: string, { text, hunks = [] }: Applied, context: number): Replacement[] {
  const [old, fresh] = [before.split('\n'), text.split('\n')];
  const around = (lines: string[], start: number, count: number): string =>
    lines.slice(Math.max(0, start - context), start + count + context).join('\n');
  return hunks.map(([beforeStart, beforeCount, afterStart, afterCount]) => ({
    from: around(old, beforeStart, beforeCount),
    to: around(fresh, afterStart, afterCount),
  }));
}

interface Applied {
  text: string;
  hunks?: Hunk[];
}

/** A replaced stretch of text: where it now lies, and how many characters longer it has become. */
interface Span {
  start: number;
  end: number;
  growth: number;
}

/** Undefined if a string is missing, or unless `orFirst` is given, occurs more than once. */
function apply(
  before: string,
  replacements: Replacement[] | undefined,
  orFirst = false,
): Applied | undefined {
  const result = replacements && replaceIn(before, inBytes(before, replacements), orFirst);
  if (!result || result.text === before) return undefined;
  return { text: result.text, hunks: result.spans && hunksOf(before, result.text, result.spans) };
}

/** The strings as they stand in this file. Clients match and write a file's own line ends. */
function inBytes(text: string, replacements: Replacement[]): Replacement[] {
  const usesCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const convert = (part: string): string =>
    Buffer.from(usesCrlf ? part.replace(/\r?\n/g, '\r\n') : part).toString('latin1');
  return replacements.map(({ from, to, all }) => ({ from: convert(from), to: convert(to), all }));
}

function replaceIn(
  start: string,
  replacements: Replacement[],
  orFirst = false,
): { text: string; spans?: Span[] } | undefined {
  let text = start;
  let spans: Span[] | undefined = [];
  for (const { from, to, all } of replacements) {
    const [head = '', ...parts] = from === '' ? [] : text.split(from);
    if (parts.length === 0 || (parts.length > 1 && !all && !orFirst)) return undefined;
    const tails = all ? parts : [parts.join(from)];
    if (tails.length > MAX_HUNKS) spans = undefined;
    text = head;
    for (const tail of tails) {
      spans &&= withSpan(spans, text.length, from.length, to.length);
      text += to + tail;
    }
  }
  return { text, spans };
}

/** Adds a replacement at `start`, joining it with the earlier ones that it touches. */
function withSpan(spans: Span[], start: number, removed: number, added: number): Span[] {
  const [end, growth] = [start + removed, added - removed];
  const touched = spans.filter((span) => span.end >= start && span.start <= end);
  const joined = {
    start: Math.min(start, ...touched.map((span) => span.start)),
    end: Math.max(end, ...touched.map((span) => span.end)) + growth,
    growth: touched.reduce((total, span) => total + span.growth, growth),
  };
  const later = spans
    .filter((span) => span.start > end)
    .map((span) => ({ ...span, start: span.start + growth, end: span.end + growth }));
  return [...spans.filter((span) => span.end < start), joined, ...later];
}

/** Widens the spans to whole lines, and joins those that share one. */
function hunksOf(before: string, after: string, spans: Span[]): Hunk[] {
  const [oldLineAt, newLineAt] = [lineCounter(before), lineCounter(after)];
  const startsLine = (text: string, at: number): boolean => at === 0 || text[at - 1] === '\n';
  const hunks: Hunk[] = [];
  let shift = 0;
  for (const { start, end, growth } of spans) {
    const [oldStart, newStart] = [oldLineAt(start - shift), newLineAt(start)];
    shift += growth;
    const isWhole = startsLine(before, end - shift) && startsLine(after, end);
    // The line in which the span ends belongs to the hunk, unless the file ends before that line.
    const extra = (text: string, at: number): number =>
      Number(!isWhole && (at < text.length || !startsLine(text, at)));
    const oldEnd = oldLineAt(end - shift) + extra(before, end - shift);
    const newEnd = newLineAt(end) + extra(after, end);
    const previous = hunks.at(-1);
    const overlaps =
      previous && (oldStart < previous[0] + previous[1] || newStart < previous[2] + previous[3]);
    const [from, , to] = overlaps ? (hunks.pop() as Hunk) : [oldStart, 0, newStart];
    hunks.push([from, oldEnd - from, to, newEnd - to]);
  }
  return hunks;
}

/** Gives the line of a position. Positions must not decrease from one call to the next. */
function lineCounter(text: string): (position: number) => number {
  let [line, next] = [0, text.indexOf('\n')];
  return (position) => {
    for (; next >= 0 && next < position; next = text.indexOf('\n', next + 1)) line++;
    return line;
  };
}
