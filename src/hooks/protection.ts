// The hook's part in telling of lost work. The judging of a call is in before-tool.ts.
import { allowFastPath } from '../agents/presence.js';
import type { Change } from '../changes/rules/change.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { hasMessages, takeMessages } from '../protect/notes.js';
import type { CallContext } from '../writes/call-context.js';
import type { Handler, Observer } from './observer.js';

/** Tells of others' work that these changes of the call destroyed. */
export async function tellOfLosses(
  callContext: CallContext,
  event: HookEvent,
  changes: Change[],
): Promise<Verdict | undefined> {
  if (!changes.some(({ files }) => files.some(({ before }) => before))) return undefined;
  const call = event.kind === 'after-tool' ? event.call : undefined;
  const edited = call?.kind === 'files' && call.changes.every(({ action }) => action === 'edit');
  return (await import('../protect/losses.js')).reportLosses(callContext, changes, edited);
}

/** Attendance lets the shim skip calls again. It must not while a message waits, even if this call is refused. */
export const waitingMessages: Observer = {
  otherwise({ guard, agent }) {
    if (hasMessages(guard.workspace, agent.id)) allowFastPath(guard.workspace, agent.id, new Date(0));
    return undefined;
  },
};

const deliver: Handler = ({ guard, agent }, event, soFar) => {
  // Some hosts drop text before a call, and a call that the person declines may drop it too.
  if (event.kind === 'before-tool' && (event.contextOnlyAfter || soFar.ask)) return undefined;
  return { context: takeMessages(guard.workspace, agent.id).join('\n') };
};

/** Hands an agent the news that another's call destroyed its work. */
export const messages: Observer = { 'before-tool': deliver, 'after-tool': deliver };
