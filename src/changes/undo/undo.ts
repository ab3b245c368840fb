import type { AgentIdentity } from '../../hosts/hook-event.js';
import { asGuardError } from '../../lib/errors.js';
import { sleepSync } from '../../lib/time.js';
import { headCommit } from '../capture/git-position.js';
import { newChangeId } from '../capture/grouping.js';
import type { Recording } from '../capture/recording.js';
import { recordUndoNotes, withPathsRecorded } from '../recorder.js';
import type { Author, Change, FileEntry } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import { withLock } from '../store/lock.js';
import { currentWork } from '../store/prompts.js';
import { checkStore, isWritable } from '../store/setup.js';
import { type Applied, applyBatch, batchesOf, prepareBatch } from './apply.js';
import { choose, type UndoRequest } from './choose.js';
import { type Conflict, planUndo, type Restoration, type UndoPlan } from './plan.js';
import { planRecovery, withinRights } from './recovery.js';

export interface UndoSettings {
  /** The id that the undo gets as a change. */
  id?: string;
  /** The agent that asks. Undefined for a person or a script, who may undo anybody's changes. */
  by?: AgentIdentity;
  dryRun?: boolean;
  /** Sees the plan before anything is written, and may throw to stop it. */
  approve?(plan: UndoPlan): void;
}

export interface UndoOutcome {
  /** The undo's own change. Undefined if it wrote nothing. */
  id?: string;
  restored: FileEntry[];
  /** The changes that it took back, wholly or in part. */
  undone: Change[];
  /** Those of them that were not asked for: see `planRecovery`. */
  alsoUndone: Change[];
  conflicts: Conflict[];
  shared: Change[];
}

/** The first scan holds the lock for this many paths at a time. */
const SCANNED_AT_ONCE = 1000;
/** Longer than a waiting hook sleeps between its tries for the lock. */
const YIELD_MS = 5;

/**
 * Takes changes back in the recording's checkout. It plans with no lock held, and then locks the store for one
 * batch of files at a time, so other agents' hooks go on. Each batch is logged as a part of the same change.
 */
export function undoChanges(
  recording: Recording,
  request: UndoRequest,
  { id = newChangeId(), by, dryRun, approve }: UndoSettings = {},
): UndoOutcome {
  const { record } = recording;
  const secret = checkStore(record);
  // Where the store cannot be written, the call's own hook records the undo from its notes.
  const locked = secret !== undefined && !dryRun && isWritable(record);
  const fresh = locked ? recordPresentState(recording, request.paths) : new Set();
  const choice = choose(record, request, (change) => fresh.has(change.id));
  const allowed = by ? withinRights(record, choice, by.id) : choice;
  const { plan, added } =
    request.kind === 'agent' || request.kind === 'turn'
      ? { plan: planUndo(record, allowed), added: new Set() }
      : planRecovery(record, allowed);
  approve?.(plan);

  const writes = !dryRun && secret !== undefined;
  const common = { id, session: recording.session, worktree: record.worktree, head: headCommit(record) };
  const results = batchesOf(plan).map((batch): Applied => {
    const files = batch.flatMap(({ entries }) => entries);
    if (!writes) return { done: files, conflicts: [] };
    const at = recording.now().toISOString();
    const undoes = undoneBy(batch).map((other) => other.id);
    const change: Change = { ...common, at, ...authorOf(record, by), undoes, files };
    const prepared = prepareBatch(record, batch, plan.read, { secret, change, locked });
    if (!locked) return applyBatch(record, prepared);
    return withLock(record, (lock) => {
      const applied = applyBatch(record, prepared);
      try {
        recordUndoNotes(recording, lock);
      } catch (error) {
        recording.warn(`The undo is done, and will be recorded later: ${asGuardError(error).message}`);
      }
      return applied;
    });
  });

  const done = new Set(results.flatMap((result) => result.done));
  const undone = undoneBy(
    plan.restorations.filter(({ entries }) => entries.some((entry) => done.has(entry))),
  );
  return {
    id: writes && done.size > 0 ? id : undefined,
    restored: [...done],
    undone,
    alsoUndone: undone.filter((change) => added.has(change)),
    conflicts: [...plan.conflicts, ...results.flatMap((result) => result.conflicts)],
    shared: plan.shared,
  };
}

/** Records what has changed in these paths. Returns the ids of the changes that no call made. */
export function recordPresentState(recording: Recording, paths: string[]): Set<string> {
  const fresh = new Set<string>();
  for (let start = 0; start < paths.length; start += SCANNED_AT_ONCE) {
    if (start > 0) sleepSync(YIELD_MS);
    const found = withPathsRecorded(
      recording,
      paths.slice(start, start + SCANNED_AT_ONCE),
      (changes) => changes,
    );
    for (const { id, certainty, undoes } of found) if (certainty === 'outside' && !undoes) fresh.add(id);
  }
  return fresh;
}

function undoneBy(restorations: Restoration[]): Change[] {
  return [
    ...new Map(restorations.flatMap(({ undoes }) => undoes).map((change) => [change.id, change])).values(),
  ];
}

function authorOf(record: ChangeRecord, by: AgentIdentity | undefined): Author {
  if (!by) return { certainty: 'outside', tool: 'undo' };
  return {
    certainty: 'named',
    agent: by.id,
    parent: by.parent,
    ...currentWork(record, by.id, by.parent),
    tool: 'undo',
  };
}
