import type { Guard } from '../agents/guard.js';
import type { JsonObject } from '../lib/json.js';
import { commitEnding, type Ended, ifStillUnfinished, prepareEnding } from '../lifecycle/ending.js';
import { consentVoidError } from '../sessions/refusals.js';
import { activePeriodOf, mustNotBeRewritten, type Session, saysActive } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';

/** Rereads the session that a repair keeps, and throws if it has ended since the repair was planned. */
export function requireStillActive(kept: Session): Session {
  const current = readSession(kept);
  if (!saysActive(current) || activePeriodOf(current) !== activePeriodOf(kept)) throw consentVoidError();
  return current;
}

/** Ends `duplicate` and makes `kept` the active session. Undefined if `duplicate` has ended already. */
export async function endDuplicate(
  guard: Guard,
  operation: string,
  {
    duplicate,
    kept,
    note,
    metadata,
  }: { duplicate: Session; kept: Session; note: string; metadata?: JsonObject },
): Promise<Ended | undefined> {
  const ending = await prepareEnding(guard, duplicate, 'repair', note);
  const done = await commitEnding(guard, operation, ending, () => {
    requireStillActive(kept);
    const current = ifStillUnfinished(duplicate);
    if (!current) return undefined;
    if (mustNotBeRewritten(current)) throw consentVoidError();
    return { result: true, steps: ending.steps(metadata), active: kept.id };
  });
  return done?.ended;
}
