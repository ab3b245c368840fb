import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { messageOf } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { localParts } from '../lib/time.js';
import type { Step } from '../sessions/commit/intent.js';
import { abandonedLeftovers } from '../sessions/commit/leftovers.js';
import { type Plan, transact } from '../sessions/commit/transaction.js';
import type { SessionScan } from '../sessions/scan.js';
import { activePeriodOf, isFinished, type Session, salvagedMetadata } from '../sessions/session.js';
import { readSession } from '../sessions/store.js';
import { type EndReason, endedMetadata } from '../sessions/transitions.js';
import { exists } from '../workspace/files.js';
import { LOG_FOLDER, SUMMARY_FILE } from '../workspace/layout.js';
import { warnOnError } from '../workspace/store.js';
import { callContextOf } from '../writes/call-context.js';
import { deliverRest } from '../writes/worktree-copies.js';
import { type AbsenceApprover, checkAbsentFiles } from './absent-files.js';
import { draftBackup, noBackupMessage } from './backup/for-ending.js';
import { keepKeysFromGit } from './summary/artifact-keys.js';
import { gatherSummaryFacts } from './summary/facts.js';
import { captainsLogEntry, closingSummary, openingSummary } from './summary/render.js';

export interface Ended {
  session: Session;
  /** The backup's manifest. Empty only after a person's closeout of a session that the disk had no room to copy. */
  backup: string;
  /** The Captain's Log file that got the entry. */
  log: string;
}

/**
 * A prepared ending of a session. It has three phases, so that the slow ones run outside the lock: `prepareEnding`
 * writes the backup, `steps` go into one commit, and `finish` backs up what was written meanwhile.
 */
interface Ending {
  /** Call inside the transaction's plan, once it has checked that the session is still the one prepared. */
  steps(moreMetadata?: JsonObject): Step[];
  /** Call after the commit. */
  finish(): Promise<Ended>;
  /** Call in place of `finish` when the plan decided against ending the session. */
  discard(): void;
}

export async function prepareEnding(
  guard: Guard,
  session: Session,
  reason: EndReason,
  note?: string,
  approveAbsent?: AbsenceApprover,
): Promise<Ending> {
  // Copy artifacts from the caller's worktree first: they belong in the backup, and later there is no active
  // session to take them.
  if (session.status === 'active')
    await deliverRest(callContextOf(guard, { active: session, damaged: [] }, () => undefined));
  const absent = await checkAbsentFiles(guard, session, reason, approveAbsent);
  warnOnError(guard, () => keepKeysFromGit(guard, session), 'The artifacts were not checked for keys: ');
  const facts = { ...gatherSummaryFacts(guard, session, reason, note), absent, backedUp: true };
  const change = endedMetadata(reason, facts.endedAt);
  change.set = { ...salvagedMetadata(session), ...change.set };
  // An empty transaction deletes abandoned drafts. On a full disk the backup needs that space.
  if (abandonedLeftovers(guard.workspace, Date.now()).length > 0)
    await transact(guard, 'clean-up', () => ({ result: undefined }));
  const metadata = { ...session.metadata, ...change.set };
  const { draft, skipped } = await draftBackup(guard, {
    session,
    reason,
    metadata,
    closing: closingSummary(facts),
    ifStillUnfinished: () => Boolean(ifStillUnfinished(session)),
  });
  facts.backedUp = !skipped;

  const logs = path.join(guard.workspace.sessions, LOG_FOLDER);
  const { date } = localParts(facts.endedAt);
  const log = path.join(logs, `${date}.md`);
  const summary = path.join(session.path, SUMMARY_FILE);
  const key = `ended ${facts.endedAt.toISOString()} ${encodeURIComponent(session.id)}`;
  let backup = '';
  return {
    steps(moreMetadata) {
      if (facts.backedUp) backup = draft.chooseName();
      return [
        ...(facts.backedUp ? draft.publishSteps(backup) : []),
        { do: 'create', path: summary, text: openingSummary(session.id, session.topic) },
        { do: 'append', path: summary, key, text: closingSummary(facts) },
        ...(absent.includes(SUMMARY_FILE) ? [unionMergeStep(session.path, `/${SUMMARY_FILE}`)] : []),
        unionMergeStep(logs, '*.md'),
        { do: 'append', path: log, key, text: captainsLogEntry(facts) },
        {
          do: 'metadata',
          path: session.path,
          set: { ...change.set, ...moreMetadata },
          keepOriginal: reason === 'repair',
        },
        // Only now may git see the metadata: it no longer says `active`.
        { do: 'ignore', path: session.path, active: false },
        { do: 'event', path: session.path, event: { type: 'ended', reason, agent: actorName(guard.actor) } },
        ...draft.otherDraftRemovalSteps(),
      ];
    },
    async finish() {
      const ended = readSession(session);
      try {
        // If it was resumed or moved already, the backup stands as the record of this ending.
        if (facts.backedUp && isFinished(ended)) await draft.addLateWrites(backup, ended.metadata);
      } catch (error) {
        const message = `${session.id} has ended, but files written during closeout may be missing from its backup: ${messageOf(error)}`;
        guard.notify({ kind: 'warning', message });
        draft.discard();
      }
      if (!facts.backedUp) guard.notify({ kind: 'warning', message: noBackupMessage(session) });
      return { session: ended, backup, log };
    },
    discard: () => draft.discard(),
  };
}

/** Rereads the session. Undefined if it has ended since, even if it was then resumed. */
export function ifStillUnfinished(session: Session): Session | undefined {
  const current = readSession(session);
  return exists(session.path) && !isFinished(current) && activePeriodOf(current) === activePeriodOf(session)
    ? current
    : undefined;
}

/**
 * Runs the transaction that `ending` is for. `plan` returns undefined to leave the session as it is,
 * and then, as after a failure, the draft is dropped.
 */
export async function commitEnding<T>(
  guard: Guard,
  operation: string,
  ending: Ending,
  plan: (sessionScan: SessionScan) => Plan<T> | undefined,
): Promise<{ result: T; ended: Ended } | undefined> {
  let committed: Plan<T> | undefined;
  try {
    committed = await transact(guard, operation, (scan) => {
      const planned = plan(scan());
      return { ...planned, result: planned };
    });
  } finally {
    if (!committed) ending.discard();
  }
  return committed && { result: committed.result, ended: await ending.finish() };
}

/**
 * Lets git merge what two branches have each appended to a summary or to one day's log. The attributes are
 * committed, so that a fresh clone has them.
 */
function unionMergeStep(folder: string, pattern: string): Step {
  return { do: 'create', path: path.join(folder, '.gitattributes'), text: `${pattern} merge=union\n` };
}
