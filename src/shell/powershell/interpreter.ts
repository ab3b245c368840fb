import path from 'node:path';
import { WORD_COST } from '../bounds.js';
import { openFile } from '../changes.js';
import type { Shell } from '../shell.js';
import { both, either, isKnown, not, type Tristate, UNKNOWN } from '../unknown.js';
import { runNamed } from './commands.js';
import {
  booleanOutcome,
  NO_OUTPUT,
  type Outcome,
  printedText,
  tristateOf,
  UNKNOWN_OUTCOME,
} from './outcome.js';
import { parsePowerShell } from './parse.js';
import { filePath } from './paths.js';
import {
  type Argument,
  bareWord,
  type Command,
  KEYWORD,
  type Part,
  type Script,
  type Statement,
  scriptOf,
  type Word,
} from './syntax.js';
import { assign, type Value, variable } from './values.js';

/** Adds what a PowerShell script would do to the analysis that `shell` belongs to. */
export function runPowerShell(script: string, shell: Shell): void {
  if (shell.budget.afford(script.length)) runBlock(parsePowerShell(script), shell);
}

/** Follows statements as PowerShell would, on the same simulated shell and disk as a Bash line. */
function run(script: Script, shell: Shell): Outcome {
  return shell.budget.nested(() => runStatements(script, shell)) ?? UNKNOWN_OUTCOME;
}

function runStatements(script: Script, shell: Shell): Outcome {
  const outcomes: Outcome[] = [];
  let ok: Tristate = true;
  for (const statement of script) {
    if (shell.jump || !shell.budget.step()) break;
    const { after } = statement;
    const runs: Tristate = after === '||' ? not(ok) : after ? ok : true;
    if (runs === false) continue;
    const mayNotRun = after === '||' && !runs;
    if (mayNotRun) runPerhaps([{ ...statement, after: undefined }], shell);
    const outcome: Outcome = mayNotRun ? UNKNOWN_OUTCOME : runStatement(statement, shell);
    if (!runs) shell.jump = undefined;
    outcomes.push(outcome);
    ok = after === '||' ? either(ok, outcome.ok) : after ? both(ok, outcome.ok) : outcome.ok;
  }
  const values = outcomes.flatMap((outcome) => outcome.values);
  if (!shell.budget.afford(values.length * WORD_COST)) return UNKNOWN_OUTCOME;
  return { ok, values, areFiles: outcomes.some(({ areFiles }) => areFiles) };
}

function runStatement({ assigns, pipeline }: Statement, shell: Shell): Outcome {
  let outcome: Outcome | undefined;
  for (const command of pipeline) outcome = runRedirected(command, shell, outcome);
  if (!assigns || !outcome) return outcome ?? NO_OUTPUT;
  assign(assigns.name, assigns.operator === '=' ? outcome.values : [UNKNOWN], shell);
  return { ok: outcome.ok, values: [] };
}

function runRedirected(command: Command, shell: Shell, input?: Outcome): Outcome {
  const files = command.redirects.map(({ target, append, takesOutput }) => {
    const file = filePath(evaluateWord(target, shell).join(' '), shell);
    const isDiscarded = /^(?:nul)?$/i.test(file);
    return { takesOutput, write: isDiscarded ? undefined : openFile(shell, file, append) };
  });
  const outcome = runCommand(command, shell, input);
  const output = files.find(({ takesOutput }) => takesOutput);
  output?.write?.(printedText(outcome));
  return output ? { ok: outcome.ok, values: [] } : outcome;
}

function runCommand({ called, args: all }: Command, shell: Shell, input?: Outcome): Outcome {
  const [first = [], ...args] = all;
  const word = bareWord(first) ?? '';
  if (!input && KEYWORD.test(word)) return runKeyword(word, args, shell);
  if (/^(?:foreach-object|foreach|%)$/.test(word)) {
    const body = args.flatMap((argument) => scriptOf(argument, 'block') ?? []);
    return runForEach('_', input?.values ?? [UNKNOWN], body, shell);
  }
  if (/^(?:exit|return|throw)$/.test(word)) {
    for (const argument of args) evaluate(argument, shell);
    shell.jump = word === 'exit' ? 'exit' : 'return';
    return UNKNOWN_OUTCOME;
  }
  const block = called && scriptOf(first, 'block');
  if (block) return runBlock(block, shell);
  if (!called && !beginsCommand(first)) return runExpression(all, shell);
  const name = evaluate(first, shell).items.join(' ');
  const handed = /^(?:pwsh|powershell)(?:\.exe)?$/i.test(name) && scriptOf(args.at(-1), 'block');
  if (handed) return run(handed, shell.spawn());
  const values = args.map((argument) => evaluate(argument, shell));
  return runNamed(name, values, shell, input);
}

/** Anything that begins as a string, a variable, a bracket, a number or an operator is an expression. */
function beginsCommand(argument: Argument): boolean {
  const part = argument[0]?.[0];
  return part?.type === 'text' && !part.quoted && !/^(?:[-!+[]|\d+$)/.test(part.text);
}

/** Only a single value and its negation are worked out. The commands inside any other still run. */
function runExpression(args: Argument[], shell: Shell): Outcome {
  const outcomes = args.map((argument): Outcome => {
    const group = scriptOf(argument, 'group');
    if (group) return runBlock(group, shell);
    const { items, bare } = evaluate(argument, shell);
    return bare && !/^\d+$/.test(items[0] ?? '') ? UNKNOWN_OUTCOME : { ok: true, values: items };
  });
  const [first = UNKNOWN_OUTCOME, second] = outcomes;
  if (!second) return first;
  const negates = args.length === 2 && /^(?:-not|!)$/.test(bareWord(args[0]) ?? '');
  return negates ? booleanOutcome(not(tristateOf(second))) : UNKNOWN_OUTCOME;
}

/** A block is skipped only if it is certain not to run. A function's body is not followed. */
function runKeyword(keyword: string, args: Argument[], shell: Shell): Outcome {
  if (keyword === 'function' || keyword === 'filter') return NO_OUTPUT;
  if (keyword === 'if') return runIf(args, shell);
  const [loop] = scriptOf(args[0], 'group') ?? [];
  if (keyword === 'foreach' && loop?.assigns) {
    const { values } = run([{ pipeline: loop.pipeline }], shell);
    return runForEach(loop.assigns.name, values, scriptOf(args[1], 'block') ?? [], shell);
  }
  for (const [index, argument] of args.entries()) {
    const certain = /^(?:try|do|finally)$/.test(index === 0 ? keyword : (bareWord(args[index - 1]) ?? ''));
    const script = scriptOf(argument, 'group') ?? scriptOf(argument, 'block');
    if (script && certain) runBlock(script, shell);
    else if (script) runPerhaps(script, shell);
  }
  return UNKNOWN_OUTCOME;
}

/** What follows the block runs even after a `return` or a `throw` in it. */
function runBlock(script: Script, shell: Shell): Outcome {
  const outcome = run(script, shell);
  if (shell.jump === 'return') shell.jump = undefined;
  return outcome;
}

function runPerhaps(script: Script, shell: Shell): void {
  const branch = shell.fork();
  run(script, branch);
  if (!branch.jump) shell.join([shell.fork(), branch]);
}

function runIf(args: Argument[], shell: Shell): Outcome {
  let taken: Tristate = true;
  let isFirstPossible = true;
  for (const argument of args) {
    const [condition, body] = [scriptOf(argument, 'group'), scriptOf(argument, 'block')];
    if (condition) taken = tristateOf(run(condition, shell));
    if (!body) continue;
    if (taken && isFirstPossible) return run(body, shell);
    if (taken !== false) runPerhaps(body, shell);
    if (taken) break;
    isFirstPossible &&= taken === false;
    taken = true;
  }
  return isFirstPossible ? NO_OUTPUT : UNKNOWN_OUTCOME;
}

/**
 * If the body has a condition, it may act on only some of the values, so it is run once with an unknown value instead.
 */
function runForEach(name: string, values: string[], body: Script, shell: Shell): Outcome {
  for (const value of hasCondition(body) ? [UNKNOWN] : values) {
    assign(name, [value], shell);
    runBlock(body, shell);
    if (shell.jump || !shell.budget.mayRepeat) break;
  }
  return UNKNOWN_OUTCOME;
}

function hasCondition(script: Script): boolean {
  const args = script.flatMap(({ pipeline }) => pipeline.flatMap((command) => command.args));
  return args.some(
    (argument) =>
      /^(?:if|switch|-and|-or|\?)$/.test(bareWord(argument) ?? '') ||
      argument.flat().some((part) => 'script' in part && hasCondition(part.script)),
  );
}

function evaluate(argument: Argument, shell: Shell): Value {
  const first = argument[0]?.[0];
  return {
    items: argument.flatMap((word) => evaluateWord(word, shell)),
    bare: first?.type === 'text' && !first.quoted,
  };
}

function evaluateWord(word: Word, shell: Shell): string[] {
  const parts = word.map((part) => evaluatePart(part, shell));
  if (!shell.budget.affordWords(parts.flat())) return [UNKNOWN];
  return parts.length === 1 ? parts.flat() : [parts.map((values) => values.join(' ')).join('')];
}

function evaluatePart(part: Part, shell: Shell): string[] {
  switch (part.type) {
    case 'text':
      // A .NET method, as in `[IO.File]::Delete`, can change any file.
      if (!part.quoted && part.text.includes(']::')) shell.disk.complete = false;
      return [part.text];
    case 'variable':
      return variable(part.name, shell);
    case 'group':
      return run(part.script, shell).values;
    case 'block':
      return [UNKNOWN];
    case 'member':
      if (!part.name) shell.disk.complete = false;
      return evaluateWord(part.of, shell).map((value) => property(value, part.name));
  }
}

/** The properties of a file or a location that are its path, or a part of it. */
function property(value: string, name = ''): string {
  if (!isKnown(value) || !path.isAbsolute(value)) return UNKNOWN;
  if (/^(?:fullname|path)$/i.test(name)) return value;
  return /^name$/i.test(name) ? path.basename(value) : UNKNOWN;
}
