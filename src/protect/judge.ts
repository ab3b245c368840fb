import { asGuardError } from '../lib/errors.js';
import { isStateReadOnly } from '../workspace/files.js';
import type { CallContext } from '../writes/call-context.js';
import { agentsHere } from './live-agents.js';
import { noteShown } from './notes.js';
import type { Intent, WordedObjection } from './objections.js';
import { isForPerson, type ProtectionRule } from './rules/table.js';

/** Why a call may not go ahead as it is. */
export interface Stop {
  rule: ProtectionRule;
  path?: string;
  /** For the agent. */
  message: string;
  /** Set if the person is to be asked. The message then says what to do if they decline. */
  question?: string;
}

const PERSON_CAN = 'If it must be done as it is, ask the person, who can run the command in a terminal.';

/**
 * The objections to a call. A lone agent's call costs no run of git. It changes nothing, unless `scan` is set:
 * then the record is brought up to date before a call that would remove work is judged by it.
 */
export async function objectionsTo(
  callContext: CallContext,
  intent: Intent,
  scan = false,
): Promise<WordedObjection[]> {
  const { guard, agent } = callContext;
  const mayHarm =
    intent.changes.some(({ action }) => action === 'write' || action === 'remove') || intent.git?.length;
  if (!mayHarm || !guard.config.protect) return [];
  const agents = agentsHere(callContext);
  if (agents.live.size < 2 && callContext.claims().every(({ holder }) => holder === agent.id)) return [];
  return (await import('./objections.js')).findObjections(callContext, agents, intent, scan);
}

export function refusalText(objections: WordedObjection[]): string {
  const parts = new Set(objections.map(({ harm, wayOut }) => `${harm}\n${wayOut}`));
  return [...parts, ...(objections.some(isForPerson) ? [PERSON_CAN] : [])].join('\n');
}

/** For the hook. If whose work is at stake cannot be found out, the call passes with a warning. */
export async function judgeProtection(
  callContext: CallContext,
  intent: Intent,
  canAsk: boolean,
): Promise<Stop | undefined> {
  const { guard, agent } = callContext;
  try {
    // A write is refused only if that can be noted, or else no second try would ever pass.
    const all = (await objectionsTo(callContext, intent, true)).filter(
      (objection) => isForPerson(objection) || !isStateReadOnly(guard.workspace.state),
    );
    const writes = all.filter((objection) => !isForPerson(objection));
    const objections = canAsk && writes.length > 0 ? writes : all;
    const [first] = objections;
    if (!first) return undefined;
    const { rule, path } = first;
    for (const { hit } of writes) noteShown(guard.workspace, agent.id, hit);
    if (!canAsk || writes.length > 0)
      return { rule, path, message: `session-guard refused this call: ${refusalText(objections)}` };
    const harm = [...new Set(objections.map((objection) => objection.harm))].join('\n');
    const wayOut = [...new Set(objections.map((objection) => objection.wayOut))].join('\n');
    const message = `session-guard asked the person first, because ${harm}\nIf they decline:\n${wayOut}`;
    return { rule, path, message, question: `session-guard: ${harm}` };
  } catch (error) {
    const message = `A call was not checked against other agents' work: ${asGuardError(error).message}`;
    guard.notify({ kind: 'warning', message });
    return undefined;
  }
}
