import stringWidth from 'string-width';
import { andMore, oneLine } from '../../../lib/text.js';
import { localParts } from '../../../lib/time.js';
import type { Paint } from '../terminal.js';

export function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

/** A heading, and its lines indented below it. */
export function block(paint: Paint, heading: string, body: string): string {
  return `${paint('bold', heading)}\n${indent(body)}`;
}

/** Columns padded to line up. Cells must be plain text on one line; the last column may be anything. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.slice(0, -1).forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
    });
  const pad = (row: string[]): string[] =>
    row.map((cell, column) =>
      column === row.length - 1 ? cell : cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell)),
    );
  return rows.map((row) => pad(row).join('  ').trimEnd()).join('\n');
}

/** Measuring Unicode text loads tables that would slow `status` down, and plain Latin text needs none. */
function widthOf(cell: string): number {
  return /^[ -~\u2026]*$/.test(cell) ? cell.length : stringWidth(cell);
}

/** The first `most` items, indented, one to a line, and a count of the rest. */
export function shortList(items: string[], most: number, hint = ''): string {
  const rest = andMore(items.length - most).map((line) => line + hint);
  return [...items.slice(0, most), ...rest].map((line) => `  ${oneLine(line, 200)}`).join('\n');
}

/** A stored timestamp as local date and time, or as it is if it does not parse. */
export function localTime(at: string): string {
  const moment = new Date(at);
  return Number.isNaN(moment.getTime()) ? oneLine(at) : Object.values(localParts(moment)).join(' ');
}
