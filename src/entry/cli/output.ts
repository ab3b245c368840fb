import { styleText } from 'node:util';
import type { GuardError } from '../../lib/errors.js';
import { printable } from '../../lib/text.js';
import type { Notice } from '../../workspace/store.js';
import { io, state, writeToStream } from './streams.js';

type Style = Parameters<typeof styleText>[0];

const PROGRESS_EVERY_MS = { terminal: 100, pipe: 2000 };

/** For `--no-color`. It is not put in the environment, which the program under `exec` would inherit. */
export function forbidColour(): void {
  state().plain = true;
}

/** Colour is decided for each stream, and never carries meaning alone. */
export function paint(style: Style, text: string, stream: 'stdout' | 'stderr' = 'stdout'): string {
  const { env } = io();
  const wanted = !state().plain && (env.FORCE_COLOR !== undefined || io().isTerminal?.(stream));
  const coloured =
    wanted && process.getBuiltinModule('node:tty').WriteStream.prototype.getColorDepth(env) > 2;
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

/** A heading, and its lines indented below it. */
export function block(heading: string, body: string): string {
  return `${paint('bold', heading)}\n${body.replace(/^/gm, '  ')}`;
}

/** One document on one line. Control characters that JSON allows raw are escaped too, for terminals. */
export function printJson(document: unknown, write = writeToStream): void {
  write(`${printable(JSON.stringify(document))}\n`);
}

/** Columns padded to line up. Cells must be plain text on one line; the last column may be anything. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    });
  const pad = (row: string[]): string[] =>
    row.map((cell, column) => (column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0)));
  return rows.map((row) => pad(row).join('  ').trimEnd()).join('\n');
}

export function printError(error: GuardError, json: boolean): void {
  const { code, message, hints, facts } = error;
  if (json) {
    printJson({ ok: false, error: { code, message, hints, ...facts } });
    return;
  }
  const lines = [`${paint('red', 'session-guard:', 'stderr')} ${printable(message)}`];
  lines.push(...hints.map((hint) => `  - ${printable(hint)}`));
  if (code === 'internal' && error.cause instanceof Error) lines.push(printable(error.cause.stack ?? ''));
  io().stderr.write(`${lines.join('\n')}\n`);
}

/** Notices go to stderr. Progress appears only once the work is slow enough to notice. */
export function noticePrinter(): (notice: Notice) => void {
  let shownAt = Date.now();
  let lineOpen = false;
  return (notice) => {
    const stderr = io().stderr;
    const due = Date.now() - shownAt > PROGRESS_EVERY_MS[io().isTerminal?.('stderr') ? 'terminal' : 'pipe'];
    const finished = notice.kind !== 'progress' || notice.done >= notice.total;
    if (lineOpen && (due || finished)) stderr.write('\r\x1b[K');
    if (finished) lineOpen = false;
    if (notice.kind !== 'progress') stderr.write(`${printable(notice.message)}\n`);
    else if (due && !finished) {
      lineOpen = Boolean(io().isTerminal?.('stderr'));
      stderr.write(
        `${printable(notice.message)}: ${notice.done} of ${notice.total} ${notice.unit ?? 'files'}${lineOpen ? '' : '\n'}`,
      );
      shownAt = Date.now();
    }
  };
}
