import type { Guard } from '../agents/guard.js';
import { GuardError } from '../lib/errors.js';
import { DEFAULT_LIMITS, type Recording } from './capture/recording.js';
import { settleKilledCommit } from './commit/publish.js';
import { findGit } from './store/git.js';
import { type ChangeRecord, locateRecord } from './store/location.js';
import { adoptEarlierStore } from './store/setup.js';

/** Why nothing is being recorded, or undefined if changes are. */
export function whyNotRecording({ config, env }: Guard): string | undefined {
  if (config.changes === false) return 'the config has "changes": false';
  return findGit(env) ? undefined : 'there is no git program on the PATH';
}

export function recordingFor(
  guard: Guard,
  session: string | undefined,
  record = locateRecord(guard.workspace, guard.env),
): Recording {
  return {
    record,
    session,
    limits: { ...DEFAULT_LIMITS, ...guard.config.changes },
    now: guard.now,
    warn: (message) => guard.notify({ kind: 'warning', message }),
  };
}

/** The record, for a command. What was recorded before recording was turned off can still be read. */
export function openRecord(guard: Guard): ChangeRecord {
  const record = locateRecord(guard.workspace, guard.env);
  adoptEarlierStore(record);
  settleKilledCommit(record);
  return record;
}

export function requireRecording(guard: Guard, doing: string): void {
  const reason = whyNotRecording(guard);
  if (reason)
    throw new GuardError('unsupported', `${doing} needs the record of changes, which is off: ${reason}.`);
}
