// Finds which lines of a weave a version has. After a commit of one agent's lines, the committed version was never
// on disk, and a plain diff would take one agent's brace or blank line for another's. So between the lines that
// occur only once, this looks for the match that splits the fewest hunks.
import { tally } from '../../../lib/lists.js';
import { anchorsOf, gapsBetween, matchLines, type Span } from '../../rules/line-diff.js';
import type { Edit, WovenLine } from './weave.js';

const MATCH = 10_000;
const SPLIT = 100;
/** The search takes time and memory for each pair of lines. Past this many, a plain diff decides. */
const MAX_PAIRS = 2_000_000;

/** For each of `texts`, the index of its line in the weave, or -1 if the weave has none. */
export function align(lines: WovenLine[], texts: string[]): number[] {
  const woven = lines.map(({ text }) => text);
  const whole = { start: 0, end: lines.length, from: 0, to: texts.length };
  const matches = new Array<number>(texts.length).fill(-1);
  const preference = preferences(lines, texts);
  const pending = [whole];
  for (let span = pending.pop(); span; span = pending.pop()) {
    const { start, end, from, to } = span;
    if (start === end || from === to) continue;
    const anchors = anchorsOf(woven, texts, span);
    for (const [line, text] of anchors) matches[text] = line;
    if (anchors.length > 0) for (const gap of gapsBetween(anchors, span)) pending.push(gap);
    else if ((end - start) * (to - from) <= MAX_PAIRS) search(lines, texts, span, preference, matches);
    else
      for (const [offset, match] of matchLines(woven.slice(start, end), texts.slice(from, to)).entries())
        if (match >= 0) matches[from + offset] = start + match;
  }
  return matches;
}

/**
 * Dynamic programming. The state is a position in the weave, a position in the version, and whether the previous line
 * of the weave was matched ("held").
 */
function search(
  lines: WovenLine[],
  texts: string[],
  { start, end, from, to }: Span,
  preference: (line: WovenLine) => number,
  matches: number[],
): void {
  const width = to - from + 1;
  const best = new Float64Array((end - start + 1) * width * 2);
  const at = (line: number, text: number, isAboveHeld: boolean): number =>
    ((line - start) * width + text - from) * 2 + Number(isAboveHeld);
  const score = (line: number, text: number, isAboveHeld: boolean): number =>
    best[at(line, text, isAboveHeld)] ?? 0;
  const cost = (line: number, isAboveHeld: boolean, isHeld: boolean): number =>
    splits(lines[line - 1], lines[line], isAboveHeld, isHeld) ? SPLIT : 0;
  const ifMatched = (line: number, text: number, isAboveHeld: boolean): number =>
    text < to && lines[line]?.text === texts[text]
      ? MATCH +
        preference(lines[line] as WovenLine) -
        cost(line, isAboveHeld, true) +
        score(line + 1, text + 1, true)
      : -Infinity;
  const ifLeftOut = (line: number, text: number, isAboveHeld: boolean): number =>
    score(line + 1, text, false) - cost(line, isAboveHeld, false);

  for (let line = end; line >= start; line--)
    for (let text = to; text >= from; text--)
      for (let held = 0; held < 2; held++)
        best[at(line, text, held === 1)] =
          line === end
            ? -cost(line, held === 1, true)
            : Math.max(
                ifMatched(line, text, held === 1),
                ifLeftOut(line, text, held === 1),
                text < to ? score(line, text + 1, held === 1) : -Infinity,
              );

  for (let [line, text, isAboveHeld] = [start, from, true]; line < end && text < to; ) {
    const reached = score(line, text, isAboveHeld);
    if (reached === ifMatched(line, text, isAboveHeld)) {
      matches[text++] = line++;
      isAboveHeld = true;
    } else if (reached === ifLeftOut(line, text, isAboveHeld)) {
      line++;
      isAboveHeld = false;
    } else text++;
  }
}

/**
 * Whether this choice for two adjacent lines splits a hunk: only one of two lines that were added and removed together
 * is matched, or a line is matched together with its replacement.
 */
function splits(
  above: WovenLine | undefined,
  line: WovenLine | undefined,
  isAboveHeld: boolean,
  isHeld: boolean,
): boolean {
  if (!above || !line) return false;
  if (above.addedBy === line.addedBy && above.removedBy === line.removedBy) return isAboveHeld !== isHeld;
  return isAboveHeld && isHeld && line.addedBy !== undefined && above.removedBy === line.addedBy;
}

/**
 * Scores lines of the weave, to choose among those with the same text. Unique lines show which edits the version
 * contains, and the other lines of those edits are preferred.
 */
function preferences(lines: WovenLine[], texts: string[]): (line: WovenLine) => number {
  const [inVersion, counts] = [new Set(texts), tally(lines.map(({ text }) => text))];
  const unique = lines.filter(({ text }) => counts.get(text) === 1);
  const isMade = new Map<Edit | undefined, boolean>();
  for (const { text, addedBy, removedBy } of unique)
    if (inVersion.has(text) === Boolean(removedBy)) isMade.set(removedBy ?? addedBy, false);
  for (const { text, addedBy } of unique) if (inVersion.has(text)) isMade.set(addedBy, true);

  return ({ addedBy, removedBy }) => {
    const [isAdded, isRemoved] = [
      addedBy ? isMade.get(addedBy) : true,
      removedBy ? isMade.get(removedBy) : false,
    ];
    const evidence = isAdded === false || isRemoved ? -SPLIT : isAdded && isRemoved === false ? SPLIT : 0;
    // Break ties by what leaves the least work uncommitted: a line that is still in the file, or else the last one
    // removed.
    return evidence + (removedBy ? 1 - 1 / (removedBy.step.order + 2) : addedBy ? 2 : 3);
  };
}
