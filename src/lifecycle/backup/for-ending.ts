import type { Guard } from '../../agents/guard.js';
import { asGuardError, GuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { named } from '../../lib/text.js';
import type { Session } from '../../sessions/session.js';
import type { EndReason } from '../../sessions/transitions.js';
import type { BackupDraft } from './draft.js';
import { isDiskFull } from './free-space.js';

interface Request {
  session: Session;
  reason: EndReason;
  /** The metadata and the summary's section, as they will be once the session has ended. */
  metadata: JsonObject;
  closing: string;
  ifStillUnfinished(): boolean;
}

/** The disk may be full for only a moment, so try again before ending a session with no backup. */
const TRIES_BEFORE_SKIPPING = 2;

/**
 * Writes and verifies the backup of a session that is about to end. Ending deletes nothing, so on a full disk a
 * person's closeout goes on with the backup `skipped`. Any other caller gets the error.
 */
export async function draftBackup(
  guard: Guard,
  request: Request,
): Promise<{ draft: BackupDraft; skipped: boolean }> {
  const backups = await import('./draft.js');
  for (let tries = 1; ; tries++) {
    const draft = new backups.BackupDraft(guard, request.session);
    try {
      await draft.write(request.metadata, request.closing);
      return { draft, skipped: false };
    } catch (error) {
      draft.discard();
      // Another process that ends the session first removes this draft. The commit will then find nothing to do.
      if (!request.ifStillUnfinished()) return { draft, skipped: false };
      if (!isDiskFull(error)) throw error;
      if (guard.actor.kind !== 'person' || request.reason !== 'closeout') throw noRoomError(error);
      if (tries === TRIES_BEFORE_SKIPPING) return { draft, skipped: true };
    }
  }
}

function noRoomError(cause: unknown): GuardError {
  const { code, message, hints, facts } = asGuardError(cause);
  const override = 'A person can end it with no backup, by running session-closeout on a terminal.';
  return new GuardError(code, message, { hints: [...hints, override], facts, cause });
}

export function noBackupMessage({ id }: Session): string {
  return `${named(id)} has ended with no backup, since the disk has no room for one. Its folder is the only copy.`;
}
