import type { Actor } from '../agents/identity.js';
import type { GuardError } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { maskSecrets } from '../lib/secrets.js';
import { decideConsent } from './consent.js';
import {
  damagedError,
  notAllowedError,
  sessionActiveError,
  severalActiveError,
  unsettledError,
} from './refusals.js';
import type { SessionScan } from './scan.js';
import { METADATA_FORMAT, type Session } from './session.js';

export type EndReason = 'closeout' | 'replaced' | 'handoff' | 'idle' | 'repair';

export type OpeningDecision =
  | { verdict: 'open' }
  /** A person must approve the end of `ending` first. */
  | { verdict: 'ask'; ending: Session }
  | { verdict: 'refuse'; error: GuardError };

/** Whether a new session, or the finished one in `resuming`, may become the active one. */
export function decideOpening(
  { active, rivals, damaged, unsettled }: Omit<SessionScan, 'sessions'>,
  actor: Actor,
  attempt: { name: string; resuming?: Session },
): OpeningDecision {
  const refuse = (error: GuardError): OpeningDecision => ({ verdict: 'refuse', error });
  if (active) {
    // Consent names one session, and ending one of several would still leave two.
    const others = [...rivals, ...damaged];
    if (others.length > 0) return refuse(severalActiveError(actor, active, others));
    if (decideConsent(actor, { action: 'replace' }).verdict === 'ask')
      return { verdict: 'ask', ending: active };
    return refuse(sessionActiveError(actor, active, attempt.name));
  }
  if (damaged[0]) return refuse(damagedError(actor, damaged[0]));
  // Otherwise an agent could get the effect of `start --force` by editing the status and then starting.
  if (unsettled && decideConsent(actor, { action: 'administer' }).verdict === 'refuse')
    return refuse(unsettledError(unsettled));
  const consent = decideConsent(actor, { action: 'open', resuming: attempt.resuming });
  if (consent.verdict !== 'refuse') return { verdict: 'open' };
  const doing = attempt.resuming ? `resume ${attempt.resuming.id}` : 'start a session';
  return refuse(notAllowedError(consent.denial, doing, undefined));
}

/** Keys of `metadata.json` to set and to drop. Every other key stays as it is. */
export interface MetadataChange {
  set: JsonObject;
  unset?: string[];
}

export function startedMetadata(id: string, topic: string, actor: Actor, now: Date): JsonObject {
  return {
    session_id: id,
    topic: maskSecrets(topic),
    status: 'active',
    created_at: now.toISOString(),
    format: METADATA_FORMAT,
    started_by: actor.kind,
    ...(actor.kind === 'agent' && actor.agent.id !== '' && { started_by_agent: actor.agent.id }),
  };
}

export function endedMetadata(reason: EndReason, now: Date): JsonObject {
  const status = reason === 'idle' ? 'closed' : 'completed';
  return { status, [`${status}_at`]: now.toISOString(), end_reason: reason };
}

export function pausedMetadata(actor: Actor, now: Date): MetadataChange {
  const set = { status: 'paused', paused_at: now.toISOString() };
  // Clear any earlier value, or an agent could use it to resume a session that somebody else paused.
  if (actor.kind !== 'agent') return { set, unset: ['paused_by_agent'] };
  return { set: { ...set, paused_by_agent: actor.agent.id } };
}

export function resumedMetadata(actor: Actor, now: Date): MetadataChange {
  // When a person resumes a session, the agent that started it stops being its owner. An agent's resume changes no
  // owner.
  const owner = actor.kind === 'agent' ? [] : ['started_by_agent'];
  return {
    set: { status: 'active', resumed_at: now.toISOString() },
    unset: ['completed_at', 'closed_at', 'paused_at', 'paused_by_agent', 'end_reason', ...owner],
  };
}
