import { type Actor, type AgentPresence, isIdentified, shortName } from '../agents/identity.js';
import { oneLine } from '../lib/text.js';
import { formatDuration } from '../lib/time.js';
import { activePeriodOf, ownerOf, type Session, wasClosedAsIdle } from './session.js';

/** The two ways to stop work in a session, which need the same rights. */
export type StopAction = 'closeout' | 'pause';

export const STOP_VERBS: Record<StopAction, string> = { closeout: 'close out', pause: 'pause' };

export type Request =
  /** Make a session active while none is. `resuming` is the finished one to reopen. */
  | { action: 'open'; resuming?: Session }
  /** End the active session to make room for another. */
  | { action: 'replace' }
  /** `maybeSubagent`: the caller looks like a main agent, but one of its subagents would look the same. */
  | { action: StopAction; session: Session; named: boolean; liveAgents: number; maybeSubagent?: boolean }
  /** `doctor --fix`, `merge`, `restore`, `archive`, `off`, `on`, `uninstall` and so on. */
  | { action: 'administer' };

export type Denial = 'subagent' | 'agent' | 'not-owner' | 'unidentified' | 'no-person' | 'agents-live';

export type Consent = { verdict: 'allow' } | { verdict: 'ask' } | { verdict: 'refuse'; denial: Denial };

const ALLOW: Consent = { verdict: 'allow' };
const refuse = (denial: Denial): Consent => ({ verdict: 'refuse', denial });

/** Who may do what to a session. The commands and the hooks both ask here, so they cannot disagree. */
export function decideConsent(actor: Actor, request: Request): Consent {
  if (actor.kind === 'person') return request.action === 'replace' ? { verdict: 'ask' } : ALLOW;
  if (actor.kind === 'script') {
    if (request.action === 'replace' || (actor.unattended && request.action !== 'open'))
      return refuse('no-person');
    // A script must name the session to stop it while agents are live, since it may only have joined a person's
    // session.
    const isUnnamedAndInUse = 'session' in request && !request.named && request.liveAgents > 0;
    return isUnnamedAndInUse ? refuse('agents-live') : ALLOW;
  }
  if (actor.agent.subagent) return refuse('subagent');
  if (request.action === 'open') {
    return !request.resuming || mayReopen(actor.agent.id, request.resuming) ? ALLOW : refuse('agent');
  }
  if (!('session' in request)) return refuse('agent');
  // Otherwise an agent could get the effect of `start --force` by closing out and then starting.
  const mayEnd = ownerOf(request.session) === actor.agent.id || actor.approvedRun === approvalFor(request);
  if (!mayEnd || !isIdentified(actor.agent)) return refuse('not-owner');
  return request.maybeSubagent ? refuse('unidentified') : ALLOW;
}

/** An agent may not undo a person's decision to stop work in a session. */
function mayReopen(agent: string, session: Session): boolean {
  return (
    wasClosedAsIdle(session) || (session.status === 'paused' && session.metadata.paused_by_agent === agent)
  );
}

/** What a person's yes in a dialog covers. A yes to a pause is no yes to a closeout. */
export function approvalFor({ action, session }: { action: StopAction; session: Session }): string {
  return action === 'closeout' ? activePeriodOf(session) : `${action} ${activePeriodOf(session)}`;
}

/** What would end, shown wherever a person is asked to approve that. */
export function describeEnding(session: Session, liveAgents: AgentPresence[], now: Date): string {
  const age = session.createdAt ? formatDuration(now.getTime() - Date.parse(session.createdAt)) : 'unknown';
  const names = liveAgents.map(({ id }) => shortName(id)).join(', ');
  return [
    `  Active:      ${session.id}`,
    `  Topic:       ${oneLine(session.topic)}`,
    `  Age:         ${age}`,
    `  Live agents: ${liveAgents.length === 0 ? 'none' : `${liveAgents.length} (${oneLine(names)})`}`,
  ].join('\n');
}
