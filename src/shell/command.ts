import path from 'node:path';
import type { Assignment, Command, Statement } from 'unbash';
import { WORD_COST } from './bounds.js';
import { recordIfGuard } from './programs/guard.js';
import { programNamed } from './programs/index.js';
import type { Call } from './programs/program.js';
import { withRedirects } from './redirects.js';
import { type Result, UNKNOWN_RESULT } from './result.js';
import type { Shell } from './shell.js';
import { parseScript } from './source.js';
import { UNKNOWN } from './unknown.js';
import { expandText, expandWord } from './words.js';

/** One simple command: its words, its redirections, its assignments, and then what it names. */
export function runCommand(node: Command, shell: Shell): Result {
  const found = new Set<string>();
  const declared: Assignment[] = [];
  const argv = [...(node.name ? [node.name] : []), ...node.args].flatMap((word) => {
    if (word.type === 'Word') return expandWord(word, shell, found);
    if (word.value.type === 'Word' && !word.append && !word.index) {
      return [`${word.name}=${expandText(word.value, shell)}`];
    }
    declared.push(word);
    return [word.name];
  });
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  return withRedirects(node.redirects, shell, () => {
    const [name, ...args] = argv;
    const saved = new Map(assignments.map(({ name }) => [name, shell.variables.get(name)]));
    for (const assignment of assignments) assign(assignment, shell, name === undefined ? undefined : true);
    if (name === undefined) return { ok: undefined, output: '' };
    const body = found.has(name) ? undefined : shell.functions.get(name);
    const result = body ? callFunction(body, args, shell) : runProgram(argv, shell, found);
    shell.restore(saved);
    for (const assignment of declared) assign(assignment, shell);
    return result;
  });
}

function assign({ name, value, append, index }: Assignment, shell: Shell, exported?: boolean): void {
  const isArray = value.type === 'ArrayValue';
  const values = isArray
    ? value.elements.flatMap((word) => expandWord(word, shell))
    : [expandText(value, shell)];
  const all = append ? [...(shell.get(name) ?? [UNKNOWN]), ...values] : values;
  const known = !index && shell.budget.afford(all.length * WORD_COST);
  shell.set(name, known ? (isArray ? all : [all.join('')]) : [UNKNOWN], exported);
}

function callFunction(body: readonly Statement[], args: string[], shell: Shell): Result {
  const { parameters, shadowed } = shell;
  Object.assign(shell, { parameters: [parameters[0], ...args], shadowed: new Map() });
  const result = shell.budget.nested(() => shell.analysis.runStatements(body, shell));
  shell.restore(shell.shadowed);
  Object.assign(shell, { parameters, shadowed });
  if (shell.jump === 'return') shell.jump = undefined;
  // A `return` in a branch that may not have run leaves the status open.
  return { ok: undefined, output: result?.output ?? UNKNOWN };
}

export function runProgram([file = '', ...args]: string[], shell: Shell, found: ReadonlySet<string>): Result {
  const name = path.basename(file);
  const call: Call = {
    file,
    name,
    args,
    shell,
    found,
    acts,
    run: (argv, scope = shell.fork()) =>
      shell.budget.nested(() => runProgram(argv, scope, found)) ?? UNKNOWN_RESULT,
    script: (text, scope) => (found.has(text) ? UNKNOWN_RESULT : runScript(text, scope)),
  };
  if (found.has(file)) return UNKNOWN_RESULT;
  if (shell.disguised) shell.analysis.effects.hidesMarkers = true;
  const program = programNamed(name);
  if (program) return program.run(call) ?? UNKNOWN_RESULT;
  recordIfGuard(file, args, shell);
  // A script that this very line wrote can be read, if it is one for a shell.
  const content = file.includes('/') ? shell.contentOf(file) : UNKNOWN;
  if (content !== UNKNOWN && /^(?!#!)|^#!.*\b(ba|da|z)?sh\b/.test(content)) {
    return runScript(content, shell.spawn([file, ...args]));
  }
  shell.disk.complete = false;
  return UNKNOWN_RESULT;
}

function acts(file: string): boolean {
  const program = programNamed(path.basename(file));
  return program !== undefined && !program.readOnly;
}

function runScript(text: string, shell: Shell): Result {
  if (!shell.budget.step(text.length / 100)) return UNKNOWN_RESULT;
  const isZsh = shell.options.has('zsh');
  const result = shell.budget.nested(() => shell.analysis.runStatements(parseScript(text, isZsh), shell));
  return { ok: undefined, output: result?.output ?? UNKNOWN };
}
