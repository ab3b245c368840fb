import { BOUNDS } from './bounds.js';
import type { Disk } from './disk.js';
import { type Tristate, UNKNOWN } from './unknown.js';

/**
 * What flows through a pipe. A string is the exact text. A function is a listing of files: its order is
 * not certain, and it is worked out only if something acts on it.
 */
export type Stream = string | (() => string);

export interface Result {
  ok: Tristate;
  output: Stream;
}

export const UNKNOWN_RESULT: Result = { ok: undefined, output: UNKNOWN };
export const SUCCESS: Result = { ok: true, output: '' };

export function printed(output: Stream): Result {
  return { ok: true, output };
}

export function textOf(stream: Stream): string {
  return typeof stream === 'string' ? stream : stream();
}

export function exactText(stream: Stream): string {
  return typeof stream === 'string' ? stream : UNKNOWN;
}

export function linesOf(stream: Stream): string[] {
  return textOf(stream).split('\n').filter(Boolean);
}

export function asLines(lines: string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

/**
 * The result of a command that lists files. After an unknown program has run, an empty listing is unknown: that
 * program may have created files.
 */
export function listing(disk: Disk, list: () => string): Result {
  return { ok: undefined, output: () => list() || (disk.complete ? '' : UNKNOWN) };
}

export function concatenate(streams: Stream[]): Stream {
  const join = (): string => {
    const texts = streams.map(textOf);
    return texts.reduce((sum, text) => sum + text.length, 0) > BOUNDS.characters ? UNKNOWN : texts.join('');
  };
  return streams.every((stream) => typeof stream === 'string') ? join() : join;
}

/** Commands that ran one after another. */
export function inSequence(results: Result[]): Result {
  return { ok: (results.at(-1) ?? SUCCESS).ok, output: concatenate(results.map(({ output }) => output)) };
}
