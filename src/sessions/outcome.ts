import type { Session } from './session.js';
import type { EndReason } from './transitions.js';

/** How a session ended. It is `elsewhere` if git has taken its metadata away, and `unknown` if it was kept by hand. */
export type SessionOutcome = EndReason | 'active' | 'paused' | 'elsewhere' | 'unknown';

export const OUTCOME_WORDS: Record<SessionOutcome, string> = {
  active: 'active',
  paused: 'paused',
  closeout: 'closed out',
  handoff: 'handed off',
  replaced: 'replaced',
  idle: 'closed as idle',
  repair: 'closed by a repair',
  elsewhere: 'on another branch or in a stash',
  unknown: 'unknown',
};

export function outcomeOf({ status, metadata, defect }: Session): SessionOutcome {
  if (defect?.heldIn) return 'elsewhere';
  if (status === 'active' || status === 'paused') return status;
  const reason = metadata.end_reason;
  return typeof reason === 'string' && Object.hasOwn(OUTCOME_WORDS, reason)
    ? (reason as EndReason)
    : 'unknown';
}
