// Every way of ending a session comes here: a closeout, a handoff, a replacement, an idle closure and a repair.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { asGuardError, GuardError } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { named } from '../lib/text.js';
import { localParts } from '../lib/time.js';
import type { Step } from '../sessions/commit/intent.js';
import { abandonedLeftovers, draftsOf } from '../sessions/commit/leftovers.js';
import { type Plan, transact } from '../sessions/commit/transaction.js';
import { filesElsewhere } from '../sessions/other-branches.js';
import type { SessionScan } from '../sessions/scan.js';
import { isFinished, isSameActivePeriod, type Session, salvagedMetadata } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { type EndReason, endedMetadata } from '../sessions/transitions.js';
import { exists } from '../workspace/files.js';
import { describeAbsent, waysToBringBack } from '../workspace/git/place.js';
import { LOG_FOLDER, SUMMARY_FILE } from '../workspace/layout.js';
import { warnOnError } from '../workspace/store.js';
import { callContextOf } from '../writes/call-context.js';
import { deliverRest } from '../writes/worktree-copies.js';
import type { BackupDraft } from './backup/draft.js';
import { keepKeysFromGit } from './summary/artifact-keys.js';
import { gatherSummaryFacts } from './summary/facts.js';
import { captainsLogEntry, closingSummary, openingSummary } from './summary/render.js';

const DISK_FULL = new Set<unknown>(['ENOSPC', 'EDQUOT', 'EFBIG']);
/** The disk may be full for only a moment, so try again before ending a session with no backup. */
const TRIES_BEFORE_SKIPPING = 2;

export interface Ended {
  session: Session;
  /** The backup's manifest. Empty only after a person's closeout of a session that the disk had no room to copy. */
  backup: string;
  /** The Captain's Log file that got the entry. */
  log: string;
}

/** Asks a person whether to go on, given a sentence that says what is missing. */
export type AbsenceApprover = (missing: string) => boolean | Promise<boolean>;

interface EndRequest {
  /** The name of the transaction. */
  operation: string;
  reason: EndReason;
  /** For the session's summary. */
  note?: string;
  approveAbsent?: AbsenceApprover;
  /**
   * Runs under the lock, and gives the whole transaction, or undefined to leave the session as it is.
   * `endingSteps` gives the steps that end the session, with any more keys for its metadata.
   */
  plan(
    scan: SessionScan,
    endingSteps: (more?: JsonObject) => Step[],
  ): Omit<Plan<never>, 'result'> | undefined;
}

/**
 * Ends a session in three phases, so that the slow ones run outside the lock: it drafts the backup, commits the
 * ending, and then backs up what was written meanwhile. Undefined if the request's plan decided against ending it.
 */
export async function endSession(
  guard: Guard,
  session: Session,
  request: EndRequest,
): Promise<Ended | undefined> {
  const { reason } = request;
  // Copy artifacts from the caller's worktree first: they belong in the backup, and later there is no active
  // session to take them.
  if (session.status === 'active')
    await deliverRest(callContextOf(guard, { active: session, damaged: [] }, () => undefined));
  const absent = await checkAbsentFiles(guard, session, request);
  warnOnError(guard, () => keepKeysFromGit(guard, session), 'The artifacts were not checked for keys: ');
  const facts = { ...gatherSummaryFacts(guard, session, reason, request.note), absent, backedUp: true };
  const changed = { ...salvagedMetadata(session), ...endedMetadata(reason, facts.endedAt) };
  // An empty transaction deletes abandoned drafts. On a full disk the backup needs that space.
  if (abandonedLeftovers(guard.workspace, Date.now()).length > 0)
    await transact(guard, 'clean-up', () => ({ result: undefined }));
  const draft = await draftBackup(
    guard,
    session,
    reason,
    { ...session.metadata, ...changed },
    closingSummary(facts),
  );
  facts.backedUp = draft !== undefined;

  const logs = path.join(guard.workspace.sessions, LOG_FOLDER);
  const log = path.join(logs, `${localParts(facts.endedAt).date}.md`);
  const summary = path.join(session.path, SUMMARY_FILE);
  const key = `ended ${facts.endedAt.toISOString()} ${encodeURIComponent(session.id)}`;
  let backup = '';
  const endingSteps = (more?: JsonObject): Step[] => {
    backup = draft?.chooseName() ?? '';
    return [
      ...(draft?.publishSteps(backup) ?? []),
      { do: 'create', path: summary, text: openingSummary(session.id, session.topic) },
      { do: 'append', path: summary, key, text: closingSummary(facts) },
      ...(absent.includes(SUMMARY_FILE) ? [unionMergeStep(session.path, `/${SUMMARY_FILE}`)] : []),
      unionMergeStep(logs, '*.md'),
      { do: 'append', path: log, key, text: captainsLogEntry(facts) },
      { do: 'metadata', path: session.path, set: { ...changed, ...more }, keepOriginal: reason === 'repair' },
      // Only now may git see the metadata: it no longer says `active`.
      { do: 'ignore', path: session.path, active: false },
      { do: 'event', path: session.path, event: { type: 'ended', reason, agent: actorName(guard.actor) } },
      // This comes last: a writer whose draft vanishes checks the status to find out whether it lost a race or hit a
      // disk error.
      ...otherDraftRemovalSteps(guard, session, draft),
    ];
  };
  try {
    const isEnded = await transact(guard, request.operation, (scan) => {
      const plan = request.plan(scan(), endingSteps);
      return { ...plan, result: plan !== undefined };
    });
    return isEnded ? { session: await finishBackup(guard, session, draft, backup), backup, log } : undefined;
  } finally {
    draft?.discard();
  }
}

/** Rereads the session. Undefined if it has ended since, even if it was then resumed. */
export function ifStillUnfinished(session: Session): Session | undefined {
  const current = readSession(session);
  return exists(session.path) && !isFinished(current) && isSameActivePeriod(current, session)
    ? current
    : undefined;
}

/**
 * Ending a session while git holds its files elsewhere would leave them out of the backup and the summary.
 * So a person must confirm, except for an idle closure or a repair, which only warn. Returns the files that will be left out.
 */
async function checkAbsentFiles(
  guard: Guard,
  session: Session,
  { reason, approveAbsent: approve }: EndRequest,
): Promise<string[]> {
  const absent = filesElsewhere(guard.workspace, session);
  if (absent.size === 0) return [];
  const missing = describeAbsent(session.id, absent);
  if (reason === 'idle' || reason === 'repair') {
    guard.notify({ kind: 'warning', message: `${missing} Its backup will not have them.` });
  } else if (!approve || guard.actor.kind !== 'person') {
    const anyway = 'A person can end it without them, by running session-closeout on a terminal.';
    throw new GuardError('conflict', `${missing} Its backup would not have them, so nothing was ended.`, {
      hints: [...waysToBringBack(absent.values()), anyway],
      facts: { missing: [...absent].map(([path, place]) => ({ path, ...place })) },
    });
  } else if (!(await approve(missing))) {
    throw new GuardError('declined', 'Cancelled. Nothing was ended.', {
      hints: waysToBringBack(absent.values()),
    });
  }
  return [...absent.keys()];
}

/**
 * Writes and verifies the backup, with the metadata and the summary's `closing` section as they will be. Ending
 * deletes nothing, so on a full disk a person's closeout goes on without one. Any other caller gets the error.
 */
async function draftBackup(
  guard: Guard,
  session: Session,
  reason: EndReason,
  metadata: JsonObject,
  closing: string,
): Promise<BackupDraft | undefined> {
  const backups = await import('./backup/draft.js');
  for (let tries = 0; tries < TRIES_BEFORE_SKIPPING; tries++) {
    const draft = new backups.BackupDraft(guard, session);
    try {
      await draft.write(metadata, closing);
      return draft;
    } catch (cause) {
      draft.discard();
      // Another process that ends the session first removes this draft. The commit will then find nothing to do.
      if (!ifStillUnfinished(session)) return draft;
      const { code, message, hints, facts } = asGuardError(cause);
      if (!DISK_FULL.has(facts.errno)) throw cause;
      const override = 'A person can end it with no backup, by running session-closeout on a terminal.';
      if (guard.actor.kind !== 'person' || reason !== 'closeout')
        throw new GuardError(code, message, { hints: [...hints, override], facts, cause });
    }
  }
  return undefined;
}

/** Removes the session's drafts other than `own`, whose writers lost the race or died. */
function otherDraftRemovalSteps({ workspace }: Guard, { id }: Session, own?: BackupDraft): Step[] {
  const others = draftsOf(workspace.backups, id).filter((file) => !own?.files.includes(file));
  return others.map((file) => ({ do: 'remove', path: file }));
}

/** Adds what was written during the closeout to the backup, and returns the session as it now is. */
async function finishBackup(
  guard: Guard,
  session: Session,
  draft: BackupDraft | undefined,
  backup: string,
): Promise<Session> {
  const ended = readSession(session);
  if (!draft) {
    const message = `${named(session.id)} has ended with no backup, since the disk has no room for one. Its folder is the only copy.`;
    guard.notify({ kind: 'warning', message });
  } else if (isFinished(ended)) {
    // If it was resumed or moved already, the backup stands as the record of this ending.
    const prefix = `${session.id} has ended, but files written during closeout may be missing from its backup: `;
    await warnOnError(guard, () => draft.addLateWrites(backup, ended.metadata), prefix);
  }
  return ended;
}

/**
 * Lets git merge what two branches have each appended to a summary or to one day's log. The attributes are
 * committed, so that a fresh clone has them.
 */
function unionMergeStep(folder: string, pattern: string): Step {
  return { do: 'create', path: path.join(folder, '.gitattributes'), text: `${pattern} merge=union\n` };
}
