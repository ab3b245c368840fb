// Statements and commands that decide whether a block runs, and how often.
import type { Shell } from '../shell.js';
import { type Truth, UNKNOWN } from '../unknown.js';
import { NO_OUTPUT, type Outcome, type Run, truthOf, UNKNOWN_OUTCOME } from './outcome.js';
import { type Argument, bareWord, onlyPart, type Script } from './syntax.js';
import { assign } from './values.js';

export function scriptOf(argument: Argument | undefined, type: 'block' | 'group'): Script | undefined {
  const part = onlyPart(argument);
  return part?.type === type ? part.script : undefined;
}

/** A block is skipped only if it is certain not to run. A function's body is not followed. */
export function runKeyword(keyword: string, args: Argument[], shell: Shell, run: Run): Outcome {
  if (keyword === 'function' || keyword === 'filter') return NO_OUTPUT;
  if (keyword === 'if') return runIf(args, shell, run);
  const [loop] = scriptOf(args[0], 'group') ?? [];
  if (keyword === 'foreach' && loop?.assigns) {
    const { values } = run([{ pipeline: loop.pipeline }], shell);
    return runForEach(loop.assigns.name, values, scriptOf(args[1], 'block') ?? [], shell, run);
  }
  for (const [index, argument] of args.entries()) {
    const certain = /^(?:try|do|finally)$/.test(index === 0 ? keyword : (bareWord(args[index - 1]) ?? ''));
    const script = scriptOf(argument, 'group') ?? scriptOf(argument, 'block');
    if (script && certain) runBlock(script, shell, run);
    else if (script) runPerhaps(script, shell, run);
  }
  return UNKNOWN_OUTCOME;
}

/** What follows the block runs even after a `return` or a `throw` in it. */
export function runBlock(script: Script, shell: Shell, run: Run): Outcome {
  const outcome = run(script, shell);
  if (shell.jump === 'return') shell.jump = undefined;
  return outcome;
}

export function runPerhaps(script: Script, shell: Shell, run: Run): void {
  const branch = shell.fork();
  run(script, branch);
  if (!branch.jump) shell.join([shell.fork(), branch]);
}

function runIf(args: Argument[], shell: Shell, run: Run): Outcome {
  let taken: Truth = true;
  let isFirstPossible = true;
  for (const argument of args) {
    const [condition, body] = [scriptOf(argument, 'group'), scriptOf(argument, 'block')];
    if (condition) taken = truthOf(run(condition, shell));
    if (!body) continue;
    if (taken && isFirstPossible) return run(body, shell);
    if (taken !== false) runPerhaps(body, shell, run);
    if (taken) break;
    isFirstPossible &&= taken === false;
    taken = true;
  }
  return isFirstPossible ? NO_OUTPUT : UNKNOWN_OUTCOME;
}

/** A body that has a condition in it may act on only some of the values, so it is given none of them. */
export function runForEach(name: string, values: string[], body: Script, shell: Shell, run: Run): Outcome {
  for (const value of hasCondition(body) ? [UNKNOWN] : values) {
    assign(name, [value], shell);
    runBlock(body, shell, run);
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
