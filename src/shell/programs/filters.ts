import { reportChange, writeFile } from '../changes.js';
import { escapePattern, matcher } from '../pattern.js';
import { asLines, linesOf, listing, type Result, UNKNOWN_RESULT } from '../result.js';
import { isKnown, MAYBE, UNKNOWN } from '../unknown.js';
import { type Call, gnuTool, type Program, program } from './program.js';

/** Filters that come between a file listing and `xargs`. Which lines pass is tracked, but not their order. */
export const FILTERS: Program[] = [
  gnuTool('grep', '', (call) => {
    const { options } = call;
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
  }),

  program('head tail', (call) => {
    const count = /^(?:-n ?|-)(\S+)$/.exec(call.args.join(' ') || '-10')?.[1];
    if (count === undefined || /^-?[a-z]/.test(count)) return UNKNOWN_RESULT;
    return filtered(call, (lines) => {
      if (/^\d/.test(count) && lines.length <= Number(count) && call.shell.disk.complete) return lines;
      // `| head -1` is how agents pick the newest session, which is most likely the right one.
      return count === '1' ? [UNKNOWN] : lines.map((line) => MAYBE + line);
    });
  }),

  gnuTool('sort', 'o output k t S T', (call) => {
    const { operands, value } = call.options;
    const output = value('o', 'output');
    if (output && operands.includes(output)) reportChange(call.shell, { action: 'edit', path: output });
    else if (output) writeFile(call.shell, output);
    return sameLines(call);
  }),

  gnuTool('uniq', 'f skip-fields s skip-chars w check-chars', (call) => {
    const [, output] = call.options.operands;
    if (output && output !== '-') writeFile(call.shell, output);
    return sameLines(call);
  }),
];

function filtered({ shell }: Call, filter: (lines: string[]) => string[]): Result {
  const { stream } = shell.stdin;
  return listing(shell.disk, () => asLines(filter(linesOf(stream))));
}

function sameLines(call: Call): Result {
  return call.args.every((arg) => /^-[rnuV]+$/.test(arg)) ? filtered(call, (lines) => lines) : UNKNOWN_RESULT;
}

/** A regular expression as a shell pattern, if it uses no more than anchors, `.` and `.*`. */
function asPattern(expression: string): string | undefined {
  const [, start, body = '', end] = /^(\^?)(.*?)(\$?)$/s.exec(expression) ?? [];
  if (/[\\*+?()[\]{}^$|]/.test(body.replace(/\\\.|\.\*/g, ''))) return undefined;
  const pattern = body.replace(/\\\.|\.\*?/g, (token) => (token === '.' ? '?' : token.slice(1)));
  return `${start ? '' : '*'}${pattern}${end ? '' : '*'}`;
}
