import type { Guard } from '../agents/guard.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { commandWord } from '../lib/text.js';
import { warnOnError } from '../workspace/store.js';
import { loadCallContext } from './load-context.js';
import type { Handler, HookContext } from './observer.js';
import { OBSERVERS } from './observers.js';
import { combine } from './verdicts.js';

/** File times come from a coarser clock than `Date`, and may lag it by this much. */
const CLOCK_SLACK_MS = 10;

/** Answers one event. Every host's events, and the ACP proxy's, come here. */
export async function handleEvent(outer: Guard, event: HookEvent): Promise<Verdict> {
  const guard: Guard = { ...outer, actor: { kind: 'agent', agent: event.agent } };
  const readAt = new Date(Date.now() - CLOCK_SLACK_MS);
  // Run slash commands and idle closure before reading the active session: both can change it.
  const changed = await changeSession(guard, event);
  const { callContext, verdict: tampering } = await loadCallContext(guard, event);
  const observed = await runObservers({ ...callContext, readAt }, event);
  // A refused slash command never reaches the model, so it carries no briefing.
  return combine(tampering, changed, changed?.refuse ? undefined : observed);
}

async function runObservers(callContext: HookContext, event: HookEvent): Promise<Verdict> {
  let verdict: Verdict = {};
  for (const observer of OBSERVERS) {
    const handler = (observer[event.kind] ?? observer.otherwise) as Handler | undefined;
    if (!handler) continue;
    const run = (): ReturnType<Handler> => handler(callContext, event, verdict);
    const answer = await (observer.judges ? run() : warnOnError(callContext.guard, async () => run()));
    if (answer) verdict = combine(verdict, answer);
    if (verdict.refuse) break;
  }
  return verdict;
}

async function changeSession(guard: Guard, event: HookEvent): Promise<Verdict | undefined> {
  if (event.kind === 'typed-command')
    return (await import('./typed-command.js')).runTypedCommand(guard, event);
  if (event.kind !== 'agent-start' || event.agent.parent) return undefined;
  const closed = await warnOnError(guard, async () =>
    (await import('../lifecycle/idle.js')).closeIfIdle(guard),
  );
  if (!closed) return undefined;
  const { id } = closed.session;
  return {
    context: `session-guard: ${id} was closed because it was idle. If this work continues it, run: session-guard resume ${commandWord(id)}`,
  };
}
