// What one step did to a file, as hunks that are aligned on blocks, with formatting told apart from edits.
import { areSimilar, blockEnd, cutCost, declaredName, isBlank, isSignificant, isWhole } from './blocks.js';
import { Formatting } from './formatting.js';
import { diffLines, isEmpty, matchLines, type Span } from './line-diff.js';

export interface Hunk extends Span {
  /** The two sides are the same code. */
  formatting?: boolean;
  /** Among repeated lines, the other offsets at which the hunk would fit just as well. */
  slides?: number[];
}

export interface HunkFacts {
  path: string;
  /** What an edit tool changes is never formatting. */
  byEditTool?: boolean;
  /** Where the tool's own strings were, if that is known. */
  stated?: Span[];
}

type Texts = readonly string[];

/** A step as seen from one of its two versions, whose lines are `texts`. */
type Side = { texts: Texts; others: Texts; hunks: Hunk[] };

const MAX_SLIDE = 100;
/** For a hunk longer than this, only its boundaries are scored when choosing its position. */
const MAX_WEIGHED = 500;
const NOT_WHOLE = 1000;
/** A renamed function is still the same one if it keeps more than this many lines for each that changes. */
const KEPT_PER_CHANGED = 3;

export function hunksBetween(before: Texts, after: Texts, { path, byEditTool, stated }: HunkFacts): Hunk[] {
  const whole = { start: 0, end: before.length, from: 0, to: after.length };
  if (before.length === 0 || after.length === 0) return isEmpty(whole) ? [] : [whole];
  const formatting = byEditTool ? undefined : new Formatting(path, before, after);
  if (formatting) {
    const { groups, rest } = leadingFormatting(before, after, whole, formatting);
    if (isEmpty(rest)) return groups;
  }
  const regions = stated && explainAll(stated, before, after) ? stated : undefined;
  const differences = (regions ?? [whole]).flatMap((region) => diffLines(before, after, region));
  const placed = slideToBlocks(differences, before, after, regions !== undefined);
  const hunks = formatting
    ? placed.flatMap((hunk) => splitFormatting(before, after, hunk, formatting))
    : placed;
  return joinRewrittenBlocks(joinSeparators(hunks, before, after), before, after);
}

/** Whether the versions are the same outside these spans. */
function explainAll(spans: Span[], before: Texts, after: Texts): boolean {
  let [old, fresh] = [0, 0];
  const last = { start: before.length, end: before.length, from: after.length, to: after.length };
  for (const { start, end, from, to } of [...spans, last]) {
    if (start < old || end < start || to < from || start - old !== from - fresh) return false;
    while (old < start) if (before[old++] !== after[fresh++]) return false;
    [old, fresh] = [end, to];
  }
  return true;
}

/** Goes through a span for as long as its two sides are the same code. */
function leadingFormatting(before: Texts, after: Texts, span: Span, formatting: Formatting) {
  const groups: Hunk[] = [];
  const rest = { start: span.start, end: span.end, from: span.from, to: span.to };
  while (!isEmpty(rest)) {
    if (rest.start < rest.end && rest.from < rest.to && before[rest.start] === after[rest.from]) {
      rest.start++;
      rest.from++;
      continue;
    }
    const group = formatting.groupAt(rest);
    if (!group) break;
    groups.push({ ...group, formatting: true });
    rest.start = group.end;
    rest.from = group.to;
  }
  return { groups, rest };
}

/** Takes the formatting out of a hunk that may hold edits too. */
function splitFormatting(before: Texts, after: Texts, hunk: Hunk, formatting: Formatting): Hunk[] {
  const [old, fresh] = [before.slice(hunk.start, hunk.end), after.slice(hunk.from, hunk.to)];
  if (old.length === 0 || fresh.length === 0) {
    const isSpacing = old.every(isBlank) && fresh.every(isBlank) && formatting.isSameCode(hunk);
    return [isSpacing ? { ...hunk, formatting: true } : hunk];
  }
  const keysOf = (texts: Texts): string[] => texts.map((text) => formatting.key(text));
  const matches = matchLines(keysOf(old), keysOf(fresh));
  const hunks: Hunk[] = [];
  let rest: Span = hunk;
  for (const [offset, match] of matches.entries()) {
    const [start, from] =
      offset === 0 && match < 0 ? [hunk.start, hunk.from] : [hunk.start + match, hunk.from + offset];
    const mayResume = offset === 0 || (match >= 0 && isSignificant(fresh[offset] ?? ''));
    if (!mayResume || start < rest.start || from < rest.from) continue;
    const found = leadingFormatting(before, after, { ...rest, start, from }, formatting);
    if (found.groups.every((group) => isBlank(before[group.start] ?? '') || isBlank(after[group.from] ?? '')))
      continue;
    const edit = { start: rest.start, end: start, from: rest.from, to: from };
    if (!isEmpty(edit)) hunks.push(edit);
    for (const group of found.groups) hunks.push(group);
    rest = found.rest;
  }
  return isEmpty(rest) ? hunks : [...hunks, rest];
}

/** Moves each hunk that only adds or only removes to where it is made of whole blocks. */
function slideToBlocks(spans: Span[], before: Texts, after: Texts, isStated: boolean): Hunk[] {
  const hunks: Hunk[] = [];
  for (const [index, span] of spans.entries()) {
    const previous = hunks.at(-1);
    const room = {
      up: Math.min(MAX_SLIDE, span.start - (previous?.end ?? 0)),
      down: Math.min(MAX_SLIDE, (spans[index + 1]?.start ?? before.length) - span.end),
    };
    let offsets = [0];
    if (span.start === span.end) offsets = bestOffsets(after, span.from, span.to, room);
    else if (span.from === span.to) offsets = bestOffsets(before, span.start, span.end, room);
    const isPinned = isStated && offsets.includes(0);
    const by = isPinned ? 0 : (offsets.at(-1) ?? 0);
    const hunk: Hunk = { start: span.start + by, end: span.end + by, from: span.from + by, to: span.to + by };
    if (!isPinned && offsets.length > 1) hunk.slides = offsets.slice(0, -1).map((offset) => offset - by);
    if (previous?.end === hunk.start && !isStated) hunks[hunks.length - 1] = joined(previous, hunk);
    else hunks.push(hunk);
  }
  return hunks;
}

function bestOffsets(texts: Texts, start: number, end: number, room: { up: number; down: number }): number[] {
  let [up, down] = [0, 0];
  while (up < room.up && texts[start - up - 1] === texts[end - up - 1]) up++;
  while (down < room.down && texts[start + down] === texts[end + down]) down++;
  if (up + down === 0) return [0];
  const offsets = Array.from({ length: up + down + 1 }, (_, index) => index - up);
  const costs = offsets.map((by) => {
    const isBroken = end - start <= MAX_WEIGHED && !isWhole(texts.slice(start + by, end + by));
    return cutCost(texts, start + by) + cutCost(texts, end + by) + (isBroken ? NOT_WHOLE : 0);
  });
  const least = Math.min(...costs);
  return offsets.filter((_, index) => costs[index] === least);
}

function joined({ start, from }: Span, { end, to }: Span): Hunk {
  return { start, end, from, to };
}

/** A comma that comes or goes with the next item of a list is a part of that edit. */
function joinSeparators(hunks: Hunk[], before: Texts, after: Texts): Hunk[] {
  const endsInComma = (text = ''): boolean => text.trimEnd().endsWith(',');
  const result: Hunk[] = [];
  for (const hunk of hunks) {
    const last = result.at(-1);
    const touches = last?.formatting && !hunk.formatting && last.end === hunk.start;
    if (touches && endsInComma(before[last.end - 1]) !== endsInComma(after[last.to - 1]))
      result[result.length - 1] = joined(last, hunk);
    else result.push(hunk);
  }
  return result;
}

/**
 * Where one block was replaced by another, a diff still matches their braces and common lines. Such a block
 * becomes one hunk, so that no undo takes the new block for the old one.
 */
function joinRewrittenBlocks(hunks: Hunk[], before: Texts, after: Texts): Hunk[] {
  const result: Hunk[] = [];
  const sides = [
    { texts: before, others: after, hunks },
    { texts: after, others: before, hunks: hunks.map(reversed) },
  ];
  for (let index = 0; index < hunks.length; index++) {
    let hunk = hunks[index] as Hunk;
    for (let size = -1; !hunk.formatting && size !== hunk.end + hunk.to; ) {
      size = hunk.end + hunk.to;
      for (const side of sides) {
        const own = (): Span => (side.texts === before ? hunk : reversed(hunk));
        const end = rewrittenUpTo(own(), side, index + 1);
        while ((side.hunks[index + 1]?.start ?? end) < end) hunk = joined(hunk, hunks[++index] as Hunk);
        const more = end - own().end;
        if (more > 0) hunk = joined(hunk, { ...hunk, end: hunk.end + more, to: hunk.to + more });
      }
    }
    result.push(hunk);
  }
  return result;
}

export function reversed({ start, end, from, to, formatting }: Hunk): Hunk {
  return { start: from, end: to, from: start, to: end, formatting };
}

/** The end of the outermost block that opens in `hunk` and keeps at most half of its lines, or else the hunk's own. */
function rewrittenUpTo(hunk: Span, { texts, others, hunks }: Side, next: number): number {
  for (let opener = hunk.start; opener < hunk.end; opener++) {
    if (!isSignificant(texts[opener] ?? '')) continue;
    const end = blockEnd(texts, opener);
    if (end <= hunk.end) {
      opener = end - 1;
      continue;
    }
    let [untouched, edited, replaced, index] = [0, 0, 0, next];
    let current: Hunk | undefined = hunk;
    for (let at = opener; at < end; at++) {
      while (current && current.end <= at) current = hunks[index++];
      const text = texts[at] as string;
      if (!isSignificant(text)) continue;
      if (!current || at < current.start || current.formatting) untouched++;
      else {
        const counterparts = others.slice(current.from, Math.min(current.to, current.from + MAX_SLIDE));
        if (counterparts.some((other) => areSimilar(text, other))) edited++;
        else replaced++;
      }
    }
    // A function whose name and body both change counts as a different function, unless most of its lines are kept.
    const name = declaredName(texts[opener] ?? '');
    const isRenamed =
      name !== undefined && !others.slice(hunk.from, hunk.to).some((other) => other.includes(name));
    const [gone, kept] = isRenamed
      ? [edited + replaced, untouched / KEPT_PER_CHANGED]
      : [replaced, untouched + edited];
    if (gone > 1 && gone >= kept) return end;
  }
  return hunk.end;
}
