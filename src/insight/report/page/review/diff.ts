import type { LineCounts } from '../../../../changes/diffstat.js';
import type { Diff } from '../../../../changes/review/types.js';
import { type Child, h } from '../dom.js';
import { counted, number } from '../format.js';

const HUNK = /^@@ -(\d+),\d+ \+(\d+),\d+ @@$/;
const ROWS: Record<string, string> = { '+': 'div.added', '-': 'div.removed', ' ': 'div' };

export function lineTotals({ added, removed }: LineCounts = { added: 0, removed: 0 }): Child {
  const plus = added > 0 && h('ins', `+${number(added)}`);
  const minus = removed > 0 && h('del', `−${number(removed)}`);
  return (plus || minus) && h('span.totals', plus, plus && minus && ' ', minus);
}

/** The hunks of a unified diff, after the lines that say what hunks cannot, such as that the file is binary. */
export function diffView({ text, linesLeft }: Diff): Child {
  const lines = text.replace(/\n$/, '').split('\n');
  const start = lines.findIndex((line) => HUNK.test(line));
  const notes = (start < 0 ? lines : lines.slice(0, start)).filter(Boolean);
  return [
    notes.map((note) =>
      h('p.quiet', `${note.replace(/^./, (first) => first.toUpperCase()).replace('->', '→')}.`),
    ),
    start >= 0 && h('div.diff', rows(lines.slice(start))),
    linesLeft > 0 && h('p.quiet', `Cut short, with ${counted(linesLeft, 'line')} left.`),
  ];
}

function rows(lines: string[]): Child[] {
  let [old, fresh] = [0, 0];
  return lines.map((line, index) => {
    const hunk = HUNK.exec(line);
    if (hunk) {
      [old, fresh] = [Number(hunk[1]), Number(hunk[2])];
      return index > 0 && h('div.gap', '⋯');
    }
    const mark = line.charAt(0);
    const selector = ROWS[mark];
    if (!selector) return h('div.gap', line.replace(/^\\ /, ''));
    const shown = mark === '-' ? old : fresh;
    if (mark !== '+') old++;
    if (mark !== '-') fresh++;
    // The style sheet draws the number and the mark, so that copying lines gives the code alone.
    return h(selector, { 'data-line': shown }, h('code', { 'data-mark': mark }, line.slice(1)));
  });
}
