import type { PageEdit } from '../../changed-files.js';
import { type Child, h } from '../dom.js';
import { number } from '../format.js';

const HUNK = /^@@ -(\d+),\d+ \+(\d+),\d+ @@$/;
const ROWS: Record<string, string> = { '+': 'div.added', '-': 'div.removed', ' ': 'div' };

/** Lines added and removed. Nothing unless all of them are known, since a part would pass for the whole. */
export function lineTotals(edits: PageEdit[]): Child {
  if (!edits.every(({ lines }) => lines)) return undefined;
  const total = (side: 'added' | 'removed'): number =>
    edits.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
  const [added, removed] = [total('added'), total('removed')];
  return (
    added + removed > 0 &&
    h(
      'span.totals',
      {},
      added > 0 && h('ins', {}, `+${number(added)}`),
      added > 0 && removed > 0 && ' ',
      removed > 0 && h('del', {}, `−${number(removed)}`),
    )
  );
}

/** The hunks of a unified diff, after the lines that say what hunks cannot, such as that the file is binary. */
export function diffView(text: string): Child {
  const lines = text.replace(/\n$/, '').split('\n');
  const start = lines.findIndex((line) => HUNK.test(line));
  // The edit's heading tells of a rename.
  const notes = (start < 0 ? lines : lines.slice(0, start)).filter((line) => !/^(renamed |$)/.test(line));
  return [
    notes.map((note) =>
      h('p.quiet', {}, `${note.replace(/^./, (first) => first.toUpperCase()).replace('->', '→')}.`),
    ),
    start >= 0 &&
      h('div.diff', { tabindex: 0, role: 'region', 'aria-label': 'Diff' }, rows(lines.slice(start))),
  ];
}

function rows(lines: string[]): Child[] {
  let [old, fresh] = [0, 0];
  return lines.map((line, index) => {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
      return index > 0 && h('div.gap', {}, '⋯');
    }
    const mark = line.charAt(0);
    const selector = ROWS[mark];
    if (!selector) return h('div.gap', {}, line.replace(/^\\ /, ''));
    // The style sheet draws the number and the mark, so that copying lines gives the code alone.
    const row = h(
      selector,
      { 'data-line': mark === '-' ? old : fresh },
      h('code', { 'data-mark': mark }, line.slice(1)),
    );
    if (mark !== '+') old++;
    if (mark !== '-') fresh++;
    return row;
  });
}
