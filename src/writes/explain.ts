import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { peekActive } from '../sessions/active.js';
import type { ShellEffects } from '../shell/types.js';
import { physicalPath, within } from '../workspace/paths.js';
import { type CallContext, callContextOf } from './call-context.js';
import { judgeInvocations } from './judge-invocations.js';
import { judgeShellChanges } from './judge-shell.js';
import { destinationOf, type Judgement, judgeWrite } from './judge-write.js';

export interface Explanation {
  decision: 'pass' | 'redirect' | 'refuse';
  rule: string;
  reason: string;
  /** The path that was judged, with links resolved. */
  path?: string;
  /** Where the write belongs instead. */
  to?: string;
}

export interface ShellExplanation extends Explanation {
  /** One for each file that the command would change. */
  changes: Explanation[];
}

export interface ExplainOptions {
  /** Judge it as a subagent's, which some rules treat differently. */
  subagent?: boolean;
}

/** With `-C` from elsewhere, relative paths are taken from the workspace. */
export function baseFolder({ cwd, workspace }: Guard): string {
  return within(workspace.checkout, physicalPath(cwd)) === undefined ? workspace.checkout : cwd;
}

export function callContextFor(guard: Guard, { subagent }: ExplainOptions = {}): CallContext {
  const callContext = callContextOf(guard, peekActive(guard));
  return subagent ? { ...callContext, agent: { ...callContext.agent, subagent } } : callContext;
}

function explanationOf(callContext: CallContext, judged: Judgement): Explanation {
  const { rule, reason, file, refusal } = judged;
  const to = destinationOf(callContext, judged);
  return { decision: refusal ? 'refuse' : to ? 'redirect' : 'pass', rule, reason, path: file, to };
}

/** What would happen to an agent's write to this path, and by which rule. It changes nothing. */
export function explain(guard: Guard, file: string, options: ExplainOptions = {}): Explanation {
  if (file === '') throw new GuardError('usage', 'The path is empty.');
  const callContext = callContextFor(guard, options);
  const judged = judgeWrite(callContext, { action: 'write', path: file }, baseFolder(guard));
  return explanationOf(callContext, judged);
}

/** The same for each change that a shell command would make, and for the guard's own commands in it. */
export function explainShellWrites(
  callContext: CallContext,
  effects: ShellEffects,
  cwd: string,
): ShellExplanation {
  const changes = judgeShellChanges(callContext, effects, cwd).map((judged) =>
    explanationOf(callContext, judged),
  );
  const { refusal } = judgeInvocations(callContext, effects.invocations, () => false);
  if (refusal) return { decision: 'refuse', rule: refusal.rule, reason: refusal.error.message, changes };
  const harmless: Explanation = {
    decision: 'pass',
    rule: 'project',
    reason: 'It changes nothing that the guard protects.',
  };
  return { ...(changes.find(({ decision }) => decision === 'refuse') ?? harmless), changes };
}
