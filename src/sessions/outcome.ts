import type { Session } from './session.js';
import type { EndReason } from './transitions.js';

/** How a session ended. It is `unknown` for one that was kept by hand. */
export type SessionOutcome = EndReason | 'active' | 'paused' | 'unknown';

export const OUTCOME_WORDS: Record<SessionOutcome, string> = {
  active: 'active',
  paused: 'paused',
  closeout: 'closed out',
  handoff: 'handed off',
  replaced: 'replaced',
  idle: 'closed as idle',
  repair: 'closed by a repair',
  unknown: 'unknown',
};

export function outcomeOf({ status, metadata }: Session): SessionOutcome {
  if (status === 'active' || status === 'paused') return status;
  const reason = metadata.end_reason;
  return typeof reason === 'string' && Object.hasOwn(OUTCOME_WORDS, reason)
    ? (reason as EndReason)
    : 'unknown';
}
