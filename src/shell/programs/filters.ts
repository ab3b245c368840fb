import { record, writeFile } from '../changes.js';
import { escapePattern, matcher } from '../pattern.js';
import { asLines, linesOf, listing, type Result, UNKNOWN_RESULT } from '../result.js';
import { isKnown, MAYBE, UNKNOWN } from '../unknown.js';
import { readOptions } from './options.js';
import type { Call, Program } from './program.js';

/** Filters that come between a file listing and `xargs`. Which lines pass is tracked, but not their order. */
export const FILTERS: Program[] = [
  { names: ['grep'], run: grep, readOnly: true },
  { names: ['head', 'tail'], run: someLines, readOnly: true },
  { names: ['sort'], run: sort, readOnly: true },
  { names: ['uniq'], run: uniq, readOnly: true },
];

function filtered({ shell }: Call, filter: (lines: string[]) => string[]): Result {
  const { stream } = shell.stdin;
  return listing(shell.disk, () => asLines(filter(linesOf(stream))));
}

function sort(call: Call): Result {
  const { operands, value } = readOptions(call.args, 'o output k t S T');
  const output = value('o', 'output');
  if (output && operands.includes(output)) record(call.shell, { action: 'edit', path: output });
  else if (output) writeFile(call.shell, output);
  return sameLines(call);
}

function uniq(call: Call): Result {
  const [, output] = readOptions(call.args, 'f skip-fields s skip-chars w check-chars').operands;
  if (output && output !== '-') writeFile(call.shell, output);
  return sameLines(call);
}

function sameLines(call: Call): Result {
  return call.args.every((arg) => /^-[rnuV]+$/.test(arg)) ? filtered(call, (lines) => lines) : UNKNOWN_RESULT;
}

function someLines(call: Call): Result {
  const count = /^(?:-n ?|-)(\S+)$/.exec(call.args.join(' ') || '-10')?.[1];
  if (count === undefined || /^-?[a-z]/.test(count)) return UNKNOWN_RESULT;
  return filtered(call, (lines) => {
    if (/^\d/.test(count) && lines.length <= Number(count) && call.shell.disk.complete) return lines;
    // `| head -1` is how agents pick the newest session, which is most likely the right one.
    return count === '1' ? [UNKNOWN] : lines.map((line) => MAYBE + line);
  });
}

function grep(call: Call): Result {
  const options = readOptions(call.args);
  const [expression, ...files] = options.operands;
  const plainFlags = call.args.every((arg) => /^-[viEF]+$|^--$|^[^-]/.test(arg));
  if (expression === undefined || files.length > 0 || !plainFlags || !isKnown(expression))
    return UNKNOWN_RESULT;
  const fold = (text: string): string => (options.has('i') ? text.toLowerCase() : text);
  const patterns = options.has('F')
    ? [`*${escapePattern(expression)}*`]
    : expression.split(options.has('E') ? '|' : '\\|').map(asPattern);
  if (patterns.includes(undefined)) return UNKNOWN_RESULT;
  const tests = patterns.map((pattern) => matcher(fold(pattern ?? '')));
  const passes = (line: string): boolean => tests.some((test) => test(fold(line))) !== options.has('v');
  return filtered(call, (lines) =>
    lines.filter((line) => line.includes(UNKNOWN) || passes(line.replaceAll(MAYBE, ''))),
  );
}

/** A regular expression as a shell pattern, if it uses no more than anchors, `.` and `.*`. */
function asPattern(expression: string): string | undefined {
  const [, start, body = '', end] = /^(\^?)(.*?)(\$?)$/s.exec(expression) ?? [];
  if (/[\\*+?()[\]{}^$|]/.test(body.replace(/\\\.|\.\*/g, ''))) return undefined;
  const pattern = body.replace(/\\\.|\.\*?/g, (token) => (token === '.' ? '?' : token.slice(1)));
  return `${start ? '' : '*'}${pattern}${end ? '' : '*'}`;
}
