import { WORD_COST } from '../bounds.js';
import { openFile } from '../changes.js';
import type { Shell } from '../shell.js';
import { both, either, not, type Truth, UNKNOWN } from '../unknown.js';
import { runNamed } from './commands.js';
import { runBlock, runForEach, runKeyword, runPerhaps, scriptOf } from './control.js';
import { givingTruth, NO_OUTPUT, type Outcome, printedText, truthOf, UNKNOWN_OUTCOME } from './outcome.js';
import { filePath } from './paths.js';
import { type Argument, bareWord, type Command, KEYWORD, type Script, type Statement } from './syntax.js';
import { assign, evaluate, evaluateWord } from './values.js';

/** Follows statements as PowerShell would, on the same simulated shell and disk as a Bash line. */
export function run(script: Script, shell: Shell): Outcome {
  return shell.budget.nested(() => runStatements(script, shell)) ?? UNKNOWN_OUTCOME;
}

function runStatements(script: Script, shell: Shell): Outcome {
  const outcomes: Outcome[] = [];
  let ok: Truth = true;
  for (const statement of script) {
    if (shell.jump || !shell.budget.step()) break;
    const { after } = statement;
    const runs: Truth = after === '||' ? not(ok) : after ? ok : true;
    if (runs === false) continue;
    const mayNotRun = after === '||' && !runs;
    if (mayNotRun) runPerhaps([{ ...statement, after: undefined }], shell, run);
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
    const file = filePath(evaluateWord(target, shell, run).join(' '), shell);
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
  if (!input && KEYWORD.test(word)) return runKeyword(word, args, shell, run);
  if (/^(?:foreach-object|foreach|%)$/.test(word)) {
    const body = args.flatMap((argument) => scriptOf(argument, 'block') ?? []);
    return runForEach('_', input?.values ?? [UNKNOWN], body, shell, run);
  }
  if (/^(?:exit|return|throw)$/.test(word)) {
    for (const argument of args) evaluate(argument, shell, run);
    shell.jump = word === 'exit' ? 'exit' : 'return';
    return UNKNOWN_OUTCOME;
  }
  const block = called && scriptOf(first, 'block');
  if (block) return runBlock(block, shell, run);
  if (!called && !beginsCommand(first)) return runExpression(all, shell);
  const name = evaluate(first, shell, run).items.join(' ');
  const handed = /^(?:pwsh|powershell)(?:\.exe)?$/i.test(name) && scriptOf(args.at(-1), 'block');
  if (handed) return run(handed, shell.spawn());
  const values = args.map((argument) => evaluate(argument, shell, run));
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
    if (group) return runBlock(group, shell, run);
    const { items, bare } = evaluate(argument, shell, run);
    return bare && !/^\d+$/.test(items[0] ?? '') ? UNKNOWN_OUTCOME : { ok: true, values: items };
  });
  const [first = UNKNOWN_OUTCOME, second] = outcomes;
  if (!second) return first;
  const negates = args.length === 2 && /^(?:-not|!)$/.test(bareWord(args[0]) ?? '');
  return negates ? givingTruth(not(truthOf(second))) : UNKNOWN_OUTCOME;
}
