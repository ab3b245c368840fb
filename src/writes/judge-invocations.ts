import path from 'node:path';
import type { Actor } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import { decideConsent, STOP_VERBS, type StopAction } from '../sessions/consent.js';
import { readUnsettled } from '../sessions/pointer.js';
import { notAllowedError, workHere } from '../sessions/refusals.js';
import type { Session } from '../sessions/session.js';
import { findSession } from '../sessions/store.js';
import { decideOpening } from '../sessions/transitions.js';
import type { GuardInvocation } from '../shell/types.js';
import { exists } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { findWorkspace, isGuarded } from '../workspace/workspace.js';
import type { CallContext } from './call-context.js';
import { type GuardCommand, isAdministrative, isLifecycle, parseGuardCommand } from './guard-command.js';

export interface InvocationsJudgement {
  /** Those that concern this workspace. */
  commands: GuardCommand[];
  refusal?: { rule: string; error: GuardError };
  /** A closeout or pause that a person could approve in the client's dialog. */
  approvable?: { action: StopAction; session: Session };
}

/**
 * The guard's own commands check consent themselves. The hook checks first because it knows more: whether
 * the caller is a subagent, whether it hid its marker, and whether a person is there to ask.
 */
export function judgeInvocations(
  callContext: CallContext,
  invocations: GuardInvocation[],
  canAsk: () => boolean,
): InvocationsJudgement {
  const actor: Actor = { kind: 'agent', agent: callContext.agent };
  const judged: InvocationsJudgement = { commands: [] };
  const refuse = (rule: string, error: GuardError): InvocationsJudgement => ({
    commands: [],
    refusal: { rule, error },
  });
  let active = callContext.workspaceActive;

  for (const invocation of invocations) {
    const command = parseGuardCommand(invocation.argv);
    const { verb, operands } = command;
    if (invocation.disguised && (isLifecycle(command) || isAdministrative(command) || verb === 'undo')) {
      const message = `An agent may not run \`${verb}\` as if it were a person.`;
      const hints = active ? [workHere(active)] : [];
      return refuse('disguise', new GuardError('not-allowed', message, { hints }));
    }
    if (!concernsWorkspace(callContext, invocation, command)) continue;
    judged.commands.push(command);
    if (isAdministrative(command)) {
      const name = verb === 'changes' ? 'changes --forget' : verb;
      const action = `run \`${name}\`${verb === 'doctor' ? ' to make repairs' : ''}`;
      return refuse('administration', notAllowedError('agent', action, active));
    }
    if (!isLifecycle(command)) continue;

    const stops = verb === 'closeout' || verb === 'pause';
    const named = stops || verb === 'resume' ? lookUp(callContext, operands[0]) : undefined;
    if (stops) {
      const session = named ?? active;
      if (!session || session.status === 'completed' || session.status === 'closed') continue;
      if (verb === 'pause' && session.status !== 'active') continue;
      const consent = decideConsent(actor, { action: verb, session, named: true, liveAgents: 0 });
      if (consent.verdict === 'refuse') {
        if (consent.denial !== 'not-owner' || judged.approvable || !canAsk()) {
          return refuse(verb, notAllowedError(consent.denial, `${STOP_VERBS[verb]} ${session.id}`, active));
        }
        judged.approvable = { action: verb, session };
      }
      if (session.id === active?.id) active = undefined;
    } else if (!active || (verb !== 'ensure' && named?.id !== active.id)) {
      const attempt = { name: operands.join(' '), resuming: named };
      const unsettled = callContext.workspaceActive ? undefined : readUnsettled(callContext.guard.workspace);
      const opening = decideOpening({ active, rivals: [], damaged: [], unsettled }, actor, attempt);
      if (opening.verdict === 'refuse') return refuse('start', opening.error);
    }
  }
  return judged;
}

/** An agent may try the guard out in a scratch folder; that workspace's own rules then apply. */
function concernsWorkspace(
  { guard }: CallContext,
  { cwd }: GuardInvocation,
  { directory }: GuardCommand,
): boolean {
  try {
    const { root } = findWorkspace(cwd, { SESSION_GUARD_ROOT: guard.workspace.root }, directory);
    // `-C src` would make a second workspace inside this one, with a second active session.
    return (
      root === guard.workspace.root ||
      (within(guard.workspace.root, root) !== undefined &&
        !isGuarded(root) &&
        !exists(path.join(root, '.git')))
    );
  } catch {
    return true;
  }
}

function lookUp({ guard }: CallContext, id: string | undefined): Session | undefined {
  try {
    return id === undefined ? undefined : findSession(guard.workspace, id);
  } catch {
    // The command itself will say what is wrong with the id.
    return undefined;
  }
}
