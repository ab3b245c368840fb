import type * as Syntax from 'unbash';
import { runCommand } from './command.js';
import { evaluateTest, matchesPattern } from './conditions.js';
import { withRedirects } from './redirects.js';
import { concatenate, inSequence, type Result, type Stream, SUCCESS, UNKNOWN_RESULT } from './result.js';
import type { Shell } from './shell.js';
import { both, either, not, type Tristate, UNKNOWN } from './unknown.js';
import { expandPattern, expandText, expandWord, runSubstitutions } from './words.js';

/** One way through an `if` or a `case`. */
interface Branch {
  taken(): Tristate;
  body: Syntax.CompoundList;
}

/** Follows statements as the shell would. A branch is skipped only if it is certain not to run. */
export function runStatements(statements: readonly Syntax.Statement[], shell: Shell): Result {
  const results: Result[] = [];
  for (const { command, background } of statements) {
    if (shell.jump) break;
    const cwd = shell.cwd;
    results.push(run(command, background ? shell.fork() : shell));
    // If a `cd` fails and nothing tests its status, the following commands run in the old folder.
    if (command.type === 'Command' && shell.cwd !== cwd && shell.disk.has(shell.cwd) === false)
      shell.cwd = cwd;
  }
  return inSequence(results);
}

function run(node: Syntax.PipelineNode | Syntax.AndOr | Syntax.CompoundList, shell: Shell): Result {
  if (!shell.budget.step()) return UNKNOWN_RESULT;
  switch (node.type) {
    case 'Command':
      return runCommand(node, shell);
    case 'CompoundList':
      return runStatements(node.commands, shell);
    case 'AndOr':
      return runAndOr(node, shell);
    case 'Pipeline':
      return runPipeline(node, shell);
    case 'Redirected':
      return withRedirects(node.redirects, shell, () => run(node.command, shell));
    case 'BraceGroup':
      return run(node.body, shell);
    case 'Subshell':
    case 'Coproc':
      return run(node.body, shell.fork());
    case 'If':
      return runBranches(branchesOfIf(node, shell), shell);
    case 'Case':
      return runBranches(branchesOfCase(node, shell), shell);
    case 'For':
    case 'Select':
      return runFor(node, shell);
    case 'While':
      return runWhile(node, shell);
    case 'ArithmeticFor':
      return runUnknownRounds(node.body, shell);
    case 'Function':
      shell.functions.set(node.name.value, statementsOf(node));
      return SUCCESS;
    case 'TestCommand':
      return { ok: evaluateTest(node.expression, shell), output: '' };
    case 'ArithmeticCommand':
      runSubstitutions(node, shell);
      return { ok: undefined, output: '' };
  }
}

function statementsOf({ body, pos, end }: Syntax.Function): readonly Syntax.Statement[] {
  if (body.type === 'CompoundList') return body.commands;
  return [{ type: 'Statement', pos, end, command: body, background: false }];
}

/** A command after `&&` is assumed to run, so its state carries on. One after `||` is a branch that may not run. */
function runAndOr({ commands, operators }: Syntax.AndOr, shell: Shell): Result {
  const outputs: Stream[] = [];
  let ok: Tristate = true;
  for (const [index, command] of commands.entries()) {
    const isFallback = operators[index - 1] === '||';
    const runs: Tristate = isFallback ? not(ok) : ok;
    if (runs === false || shell.jump) continue;
    const scope = isFallback && !runs ? shell.fork() : shell;
    const result = run(command, scope);
    if (scope !== shell && !scope.jump) shell.join([shell.fork(), scope]);
    if (!runs) shell.jump = undefined;
    outputs.push(runs || result.output === '' ? result.output : UNKNOWN);
    ok = isFallback ? either(ok, result.ok) : both(ok, result.ok);
  }
  return { ok, output: concatenate(outputs) };
}

function runPipeline({ commands, prefixes }: Syntax.Pipeline, shell: Shell): Result {
  let result = SUCCESS;
  for (const [index, command] of commands.entries()) {
    const stage = commands.length > 1 ? shell.fork() : shell;
    if (index > 0) stage.stdin = { stream: result.output };
    result = run(command, stage);
  }
  const ok = prefixes.reduce((truth, { type }) => (type === 'Negation' ? not(truth) : truth), result.ok);
  return { ok, output: result.output };
}

function branchesOfIf(node: Syntax.If, shell: Shell): Branch[] {
  const arms = [node, ...node.elif];
  const branches = arms.map((arm) => ({ taken: () => run(arm.clause, shell).ok, body: arm.then }));
  return node.else ? [...branches, { taken: () => true, body: node.else }] : branches;
}

function branchesOfCase({ word, items }: Syntax.Case, shell: Shell): Branch[] {
  const subject = expandText(word, shell);
  const fallsThrough = items.some(({ terminator }) => terminator && terminator !== ';;');
  const matches = (choice: Syntax.Word): Tristate => matchesPattern(subject, expandPattern(choice, shell));
  return items.map(({ pattern, body }) => ({
    body,
    taken: () => (fallsThrough ? undefined : pattern.map(matches).reduce(either, false)),
  }));
}

function runBranches(branches: Branch[], shell: Shell): Result {
  const possible: Shell[] = [];
  let exhaustive = false;
  for (const { taken, body } of branches) {
    const truth = taken();
    if (truth === false) continue;
    if (truth && possible.length === 0) return run(body, shell);
    const scope = shell.fork();
    run(body, scope);
    possible.push(scope);
    exhaustive = truth === true;
    if (exhaustive) break;
  }
  if (possible.length === 0) return SUCCESS;
  if (!exhaustive) possible.push(shell.fork());
  shell.join(possible.filter(({ jump }) => !jump));
  return UNKNOWN_RESULT;
}

function runFor({ type, name, wordlist, body }: Syntax.For | Syntax.Select, shell: Shell): Result {
  const values = wordlist?.flatMap((word) => expandWord(word, shell)) ?? shell.parameters.slice(1);
  const results: Result[] = [];
  for (const value of type === 'Select' ? [UNKNOWN] : values) {
    shell.set(name.value, [value]);
    results.push(run(body, shell));
    if (endsLoop(shell)) break;
  }
  const exact = shell.budget.mayRepeat && !values.some((value) => value.includes(UNKNOWN));
  return exact ? inSequence(results) : UNKNOWN_RESULT;
}

/** Only a loop that reads known input is followed round by round. */
function runWhile({ kind, clause, body }: Syntax.While, shell: Shell): Result {
  const results: Result[] = [];
  do {
    const input = shell.stdin.stream;
    const { ok } = run(clause, shell);
    if (ok === (kind === 'until')) break;
    if (ok === undefined || shell.stdin.stream === input) return runUnknownRounds(body, shell);
    results.push(run(body, shell));
  } while (!endsLoop(shell));
  return shell.budget.mayRepeat ? inSequence(results) : UNKNOWN_RESULT;
}

function runUnknownRounds(body: Syntax.CompoundList, shell: Shell): Result {
  const round = shell.fork();
  run(body, round);
  shell.join([shell.fork(), round]);
  return UNKNOWN_RESULT;
}

function endsLoop(shell: Shell): boolean {
  const { jump } = shell;
  if (jump === 'break' || jump === 'continue') shell.jump = undefined;
  return (jump !== undefined && jump !== 'continue') || !shell.budget.mayRepeat;
}
