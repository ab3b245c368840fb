import path from 'node:path';
import { asLines, concatenate, listing, printed, type Result, UNKNOWN_RESULT } from '../result.js';
import { FRESH, isKnown, UNKNOWN } from '../unknown.js';
import { gnuTool, type Program, program } from './program.js';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '0': '\0', '\\': '\\' };

/** Programs whose output ends up in paths, in files and in other commands. */
export const PRINTERS: Program[] = [
  program('echo', ({ args }) => {
    const firstWord = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const flags = args.slice(0, firstWord < 0 ? args.length : firstWord).join('');
    const text = firstWord < 0 ? '' : args.slice(firstWord).join(' ');
    return printed((flags.includes('e') ? unescaped(text) : text) + (flags.includes('n') ? '' : '\n'));
  }),

  program('printf', ({ args, shell }) => {
    const variable = args[0] === '-v' ? args[1] : undefined;
    const [format = '', ...values] = args.slice(variable ? 2 : args[0] === '--' ? 1 : 0);
    const template = unescaped(format);
    let text = '';
    let used = 0;
    do {
      if (!shell.budget.afford(template.length)) return UNKNOWN_RESULT;
      text += template.replace(/%[-+ #\d.]*(?:\([^)]*\))?./gs, (directive) => {
        if (directive === '%%') return '%';
        const value = values[used++] ?? '';
        return directive === '%s' ? value : /[dT]$/.test(directive) ? FRESH : UNKNOWN;
      });
    } while (used > 0 && used < values.length);
    if (variable) shell.set(variable, [text]);
    return printed(variable ? '' : text);
  }),

  program('cat', ({ args, shell }) => {
    const contentOf = (file: string): string =>
      file === '/dev/null' ? '' : file.startsWith('-') ? UNKNOWN : shell.contentOf(file);
    const streams = (args.length > 0 ? args : ['-']).map((file) =>
      file === '-' ? shell.stdin.stream : contentOf(file),
    );
    return { ok: undefined, output: concatenate(streams) };
  }),

  gnuTool('ls', '', ({ args, options, shell }) => {
    const operands = options.operands.length > 0 ? options.operands : ['.'];
    const namesOnly = args.every((arg) => /^-[1aAdrtS]+$|^[^-]/.test(arg));
    if (!namesOnly || !operands.every((operand) => isKnown(shell.resolve(operand)))) return UNKNOWN_RESULT;
    const output = (): string => {
      const present = operands.filter((operand) => shell.kindOf(operand));
      const folder = present.find((operand) => shell.kindOf(operand) === 'directory');
      if (folder === undefined || options.has('d')) return asLines(present);
      if (operands.length > 1 || !shell.disk.mayWalk) return UNKNOWN;
      const names = shell.disk.list(shell.resolve(folder));
      return asLines(names.filter((name) => options.has('a', 'A') || !name.startsWith('.')));
    };
    return listing(shell.disk, output);
  }),

  program('pwd', ({ shell }) => line(shell.cwd)),

  program('dirname basename', ({ name, args }) => {
    const [file = '', suffix] = args[0] === '--' ? args.slice(1) : args;
    // An unknown part may hold slashes.
    if (file.startsWith('-') || path.basename(file).includes(UNKNOWN)) return line(UNKNOWN);
    return line(name === 'dirname' ? path.dirname(file) : path.basename(file, suffix));
  }),

  program('realpath', ({ args, shell }) => {
    const plain = args.length === 1 && !args[0]?.startsWith('-');
    return plain ? { ...line(shell.resolve(args[0] ?? '')), ok: undefined } : UNKNOWN_RESULT;
  }),

  program('which', ({ args }) => ({ ...line(args.at(-1) ?? ''), ok: undefined })),

  program('date', ({ args }) => {
    const format = args.find((arg) => arg.startsWith('+'))?.slice(1) ?? '%c';
    return line(format.replace(/(%[-_^:\d]*.)+/g, FRESH));
  }),

  program('uuidgen seq', () => line(FRESH)),

  gnuTool('mktemp', 'p suffix', ({ options, shell }) => {
    const [template] = options.operands;
    const temporary =
      template === undefined || options.has('t', 'tmpdir') ? (shell.get('TMPDIR')?.[0] ?? '/tmp') : '.';
    const name = (template ?? 'tmp.XXX').replace(/X{3,}/, FRESH);
    const file = path.isAbsolute(name) ? name : `${options.value('p', 'tmpdir') ?? temporary}/${name}`;
    return line(file);
  }),
];

function line(text: string): Result {
  return printed(`${text}\n`);
}

function unescaped(text: string): string {
  return text.replace(/\\(0\d+|.)/gs, (_, code: string) => ESCAPES[code] ?? UNKNOWN);
}
