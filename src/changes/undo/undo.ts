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
import { type Applied, applyBatch, batchesOf } from './apply.js';
import { choose, type UndoRequest } from './choose.js';
import { type Conflict, planUndo, type Restoration, type UndoPlan } from './plan.js';
import { limitToAllowedUndos, planRecovery } from './recovery.js';

export interface UndoSettings {
  /** The agent that asks. Undefined for a person or a script, who may undo anybody's changes. */
  by?: AgentIdentity;
  dryRun?: boolean;
}

export interface UndoOutcome {
  /** The undo's own change. Undefined if it wrote nothing. */
  id?: string;
  restored: FileEntry[];
  /** The changes that it took back, wholly or in part. */
  undone: Change[];
  conflicts: Conflict[];
}

/** The first scan holds the lock for this many paths at a time. */
const SCANNED_AT_ONCE = 1000;
/** Longer than a waiting hook sleeps between its tries for the lock. */
const YIELD_MS = 5;

/** Works out an undo in the recording's checkout, with no lock held. */
export function prepareUndo(
  recording: Recording,
  request: UndoRequest,
  { by, dryRun }: UndoSettings,
): UndoPlan {
  const { record } = recording;
  const records = !dryRun && checkStore(record) !== undefined && isWritable(record);
  const fresh = records ? recordPresentState(recording, request.paths) : new Set();
  const choice = choose(record, request, (change) => fresh.has(change.id));
  const allowed = by ? limitToAllowedUndos(record, choice, by.id) : choice;
  return request.kind === 'work' ? planUndo(record, allowed) : planRecovery(record, allowed);
}

/** Locks the store for one batch of files at a time, so other agents' hooks go on. All batches are logged under `id`. */
export function applyUndo(
  recording: Recording,
  plan: UndoPlan,
  { by, dryRun }: UndoSettings,
  id = newChangeId(),
): UndoOutcome {
  const { record } = recording;
  const secret = checkStore(record);
  const writes = !dryRun && secret !== undefined;
  // Where the store cannot be written, the call's own hook records the undo from its notes.
  const locked = writes && isWritable(record);
  const exclusively = (work: () => Applied): Applied => (locked ? recorded(recording, work) : work());
  const common = { id, session: recording.session, worktree: record.worktree, head: headCommit(record) };
  const results = batchesOf(plan).map((batch): Applied => {
    const files = batch.flatMap(({ entries }) => entries);
    if (!writes) return { done: files, conflicts: [] };
    const at = recording.now().toISOString();
    const undoes = undoneBy(batch).map((other) => other.id);
    const change: Change = { ...common, at, ...authorOf(record, by), undoes, files };
    return applyBatch(record, { ...plan, restorations: batch }, { secret, change, locked }, exclusively);
  });

  const done = new Set(results.flatMap((result) => result.done));
  return {
    id: writes && done.size > 0 ? id : undefined,
    restored: [...done],
    undone: undoneBy(plan.restorations.filter(({ entries }) => entries.some((entry) => done.has(entry)))),
    conflicts: [...plan.conflicts, ...results.flatMap((result) => result.conflicts)],
  };
}

function recorded(recording: Recording, work: () => Applied): Applied {
  return withLock(recording.record, (lock) => {
    const applied = work();
    try {
      recordUndoNotes(recording, lock);
    } catch (error) {
      recording.warn(`The undo is done, and will be recorded later: ${asGuardError(error).message}`);
    }
    return applied;
  });
}

/** Records what has changed in these paths. Returns the ids of the changes that no call made. */
export function recordPresentState(recording: Recording, paths: string[]): Set<string> {
  const fresh = new Set<string>();
  for (let start = 0; start < paths.length; start += SCANNED_AT_ONCE) {
    if (start > 0) sleepSync(YIELD_MS);
    const batch = paths.slice(start, start + SCANNED_AT_ONCE);
    const found = withPathsRecorded(recording, batch, (changes) => changes);
    for (const { id, certainty, undoes } of found) if (certainty === 'outside' && !undoes) fresh.add(id);
  }
  return fresh;
}

function undoneBy(restorations: Restoration[]): Change[] {
  const changes = restorations.flatMap(({ undoes }) => undoes);
  return [...new Map(changes.map((change) => [change.id, change])).values()];
}

function authorOf(record: ChangeRecord, by: AgentIdentity | undefined): Author {
  if (!by) return { certainty: 'outside', tool: 'undo' };
  const { id: agent, parent } = by;
  return { certainty: 'named', agent, parent, ...currentWork(record, agent, parent), tool: 'undo' };
}
