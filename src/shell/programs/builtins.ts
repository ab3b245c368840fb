import { evaluateTestArguments } from '../conditions.js';
import { type Result, SUCCESS, textOf } from '../result.js';
import type { Shell } from '../shell.js';
import { UNKNOWN } from '../unknown.js';
import { type Program, posixTool, program } from './program.js';

const STATUS_UNKNOWN: Result = { ok: undefined, output: '' };

/** Builtins that change the shell's own state, or decide what runs next. */
export const BUILTINS: Program[] = [
  posixTool('cd pushd popd', '', ({ name, options, shell }) => {
    const [operand] = options.operands;
    const home = name === 'cd' ? shell.get('HOME')?.[0] : undefined;
    const previous = shell.variables.get('OLDPWD')?.values[0];
    const target = name === 'popd' ? shell.folderStack.pop() : operand === '-' ? previous : (operand ?? home);
    if (name === 'pushd') shell.folderStack.push(shell.cwd);
    shell.set('OLDPWD', [shell.cwd]);
    shell.cwd = shell.resolve(target ?? UNKNOWN);
    const output = name === 'cd' && operand !== '-' ? '' : UNKNOWN;
    return { ok: shell.disk.kindOf(shell.cwd) === 'directory' || undefined, output };
  }),

  posixTool('export declare typeset local readonly', '', ({ name: builtin, args, options, shell }) => {
    const unexports = (builtin === 'export' && options.has('n')) || args.includes('+x');
    const exported = unexports ? false : builtin === 'export' || options.has('x') || undefined;
    for (const operand of options.has('f', 'p') ? [] : options.operands) {
      const [, name, value] = /^(\w+)(?:=(.*))?$/s.exec(operand) ?? [];
      if (!name) continue;
      if (builtin === 'local' && !shell.shadowed.has(name))
        shell.shadowed.set(name, shell.variables.get(name));
      shell.set(name, value === undefined ? (shell.get(name) ?? [UNKNOWN]) : [value], exported);
    }
    return options.operands.length > 0 && !options.has('f', 'p') ? SUCCESS : { ok: true, output: UNKNOWN };
  }),

  posixTool('unset', '', ({ options, shell }) => {
    for (const name of options.operands) {
      if (options.has('f')) shell.functions.delete(name);
      else shell.unset(name);
    }
    return SUCCESS;
  }),

  posixTool('read', 'a d n N p t u', ({ options, shell }) => {
    const names = options.operands.length > 0 ? options.operands : ['REPLY'];
    const input = options.has('a', 'n', 'N', 'u') ? UNKNOWN : textOf(shell.stdin.stream);
    const end = input.indexOf(options.has('d') ? options.value('d')?.[0] || '\0' : '\n');
    const line = end < 0 ? input : input.slice(0, end);
    shell.stdin.stream = end >= 0 ? input.slice(end + 1) : input.includes(UNKNOWN) ? UNKNOWN : '';
    const separators = shell.variables.get('IFS')?.values[0];
    const whole = names.length === 1 && !options.has('a');
    // Splitting a line among several names is not followed.
    for (const name of [...names, ...options.values('a')]) {
      shell.set(name, [whole ? (separators === undefined ? line.trim() : line) : UNKNOWN]);
    }
    return { ok: end >= 0 || (input.includes(UNKNOWN) ? undefined : false), output: '' };
  }),

  // These set variables in ways that are not followed.
  program('mapfile readarray getopts let', ({ args, shell }) => {
    for (const arg of args) shell.set(/^\w*/.exec(arg)?.[0] ?? '', [UNKNOWN]);
    return STATUS_UNKNOWN;
  }),

  posixTool('set', 'o', ({ args, options, shell }) => {
    if (options.has('f')) shell.options.add('noglob');
    if (args.includes('+f')) shell.options.delete('noglob');
    if (args.includes('--') || /^[^-+]/.test(args[0] ?? '-')) setParameters(shell, options.operands);
    return args.length > 0 ? SUCCESS : { ok: true, output: UNKNOWN };
  }),

  program('shift', ({ args, shell }) => {
    setParameters(shell, shell.parameters.slice(1 + (Number(args[0]) || 1)));
    return STATUS_UNKNOWN;
  }),

  posixTool('shopt', '', ({ options, shell }) => {
    for (const option of options.operands) {
      if (options.has('s')) shell.options.add(option);
      if (options.has('u')) shell.options.delete(option);
    }
    return STATUS_UNKNOWN;
  }),

  program('exit return break continue', ({ name, shell }) => {
    shell.jump = name as Shell['jump'];
    return STATUS_UNKNOWN;
  }),

  program('true : false', ({ name }) => ({ ok: name !== 'false', output: '' })),

  program('test [', ({ name, args, shell }) => {
    return { ok: evaluateTestArguments(name === '[' ? args.slice(0, -1) : args, shell), output: '' };
  }),
];

function setParameters(shell: Shell, values: string[]): void {
  shell.parameters = [shell.parameters[0] ?? UNKNOWN, ...values];
}
