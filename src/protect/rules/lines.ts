import { tally } from '../../lib/lists.js';

export interface NumberedLine {
  line: number;
  text: string;
}

export function numberedLines(text: string): NumberedLine[] {
  return text.split('\n').map((line, index) => ({ line: index + 1, text: line }));
}

/**
 * Those of a file's lines that its new content would not have. Blank lines and indentation do not count.
 * Where the file has a line several times, the copies that stay are taken to be the ones in question.
 */
export function droppedLines(lines: NumberedLine[], content: string | undefined): NumberedLine[] {
  const kept = counted(content?.split('\n') ?? []);
  return lines.filter(({ text }) => text.trim() !== '' && !takeOne(kept, text));
}

/**
 * Whether a change wiped these lines out, as opposed to reworking them as a formatter or a rename does: most
 * of their words are in none of the lines that it added.
 */
export function areWipedOut(lines: NumberedLine[], before: string, after: string): boolean {
  const old = counted(before.split('\n'));
  const added = new Set(after.split('\n').flatMap((text) => (takeOne(old, text) ? [] : wordsOf(text))));
  const words = droppedLines(lines, after).flatMap(({ text }) => wordsOf(text));
  return words.filter((word) => !added.has(word)).length * 2 > words.length;
}

/** Whether lost lines are still missing from a file that was `left` without them. To reformat it restores nothing. */
export function areStillMissing(lost: NumberedLine[], left: string, present: string): boolean {
  const spelling = (text: string): string => wordsOf(text).join(' ');
  const asLeft = new Map(left.split('\n').map((text) => [spelling(text), text]));
  const lostTexts = new Set(lost.map(({ text }) => text.trim()));
  const unformatted = present
    .split('\n')
    .map((text) => (lostTexts.has(text.trim()) ? text : (asLeft.get(spelling(text)) ?? text)));
  return areWipedOut(lost, left, unformatted.join('\n'));
}

function wordsOf(text: string): string[] {
  return text.split(/[\s!-/:-@[-^`{-~]+/).filter(Boolean);
}

function counted(lines: string[]): Map<string, number> {
  return tally(lines.map((line) => line.trim()));
}

function takeOne(counts: Map<string, number>, text: string): boolean {
  const left = counts.get(text.trim()) ?? 0;
  if (left > 0) counts.set(text.trim(), left - 1);
  return left > 0;
}
