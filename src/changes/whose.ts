// Choosing work with `--agent` and `--turn`, and asking about the files that are only likely to belong to it.
import type { Guard } from '../agents/guard.js';
import { isIdentified } from '../agents/identity.js';
import { readAgents } from '../agents/presence.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError } from '../lib/errors.js';
import { inlineList, named } from '../lib/text.js';
import { parseSince } from '../lib/time.js';
import { type Authored, findAgent, findTurn, lastTurn, type WorkFilter } from './select.js';
import type { ChangeRecord } from './store/location.js';

export interface Whose {
  /** Any unique part of an agent's id, or `me` for the calling agent; or several. Their subagents count too. */
  agent?: string | string[];
  /** Any unique part of a turn's id, or `last` for the latest of the given or calling agent; or several. */
  turn?: string | string[];
}

/** The calling agent's id, which is what `--agent me` stands for. */
export function ownId(caller: AgentIdentity | undefined): string {
  if (caller && isIdentified(caller)) return caller.id;
  throw new GuardError(
    'usage',
    caller ? 'It is not known which agent is calling.' : '`--agent me` needs an agent to call it.',
    {
      hints: ['Name one with --agent <id>. To list the changes and their agents: session-guard changes'],
    },
  );
}

/** `unlogged` is what turns did that the log does not show, oldest first. */
export function resolveWhose(
  guard: Guard,
  record: ChangeRecord,
  { agent = [], turn = [], since }: Whose & { since?: string | Date },
  caller: AgentIdentity | undefined,
  unlogged: Authored[] = [],
): WorkFilter & { agent: string[] } {
  const known = agent.length > 0 ? readAgents(guard.workspace).map(({ id }) => id) : [];
  const agents = [agent].flat().map((part) => {
    if (part === 'me') return ownId(caller);
    return known.includes(part) ? part : findAgent(record, part, known);
  });
  const turns = [turn].flat().map((part) => {
    if (part !== 'last') return findTurn(record, part, unlogged);
    return lastTurn(record, agents.length === 0 && caller ? [ownId(caller)] : agents, unlogged);
  });
  return {
    agent: agents,
    turns: turns.length > 0 ? turns : undefined,
    since: since === undefined ? undefined : new Date(parseSince(since, guard.now())),
  };
}

export interface ObservedApproval {
  /** Takes the files that are only likely to be the agent's, without asking. */
  yes?: boolean;
  /** Asked about those files, unless `yes` is set. */
  approve?(observed: string[]): boolean | Promise<boolean>;
}

/**
 * Runs `attempt`, which passes its `observed` files to `check` before it writes anything. If they need approval, `check`
 * throws, so the question is asked with no lock held. The next attempt is checked too, since their number may have grown.
 */
export async function withApproval<T>(
  { yes, approve }: ObservedApproval,
  { done, hints }: { done: 'undone' | 'committed'; hints: string[] },
  attempt: (check: (observed: string[]) => void) => T,
): Promise<T> {
  for (let agreed = new Set<string>(); ; ) {
    let asked: string[] | undefined;
    try {
      return attempt((observed) => {
        if (yes || observed.every((name) => agreed.has(name))) return;
        asked = observed;
        const message = `Nothing was ${done}. These changed while the agent's command ran, but may be a person's saves: ${inlineList(observed, 20, named)}.`;
        throw new GuardError('declined', message, { hints, facts: { observed } });
      });
    } catch (error) {
      if (!asked || !approve) throw error;
      if (!(await approve(asked))) throw new GuardError('declined', `Nothing was ${done}.`);
      agreed = new Set(asked);
    }
  }
}
