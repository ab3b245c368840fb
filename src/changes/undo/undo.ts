import type { AgentIdentity } from '../../hosts/hook-event.js';
import { asGuardError } from '../../lib/errors.js';
import { headCommit } from '../capture/git-position.js';
import { newChangeId } from '../capture/grouping.js';
import type { Recording } from '../capture/recording.js';
import { recordUndoNotes, withPathsRecorded } from '../recorder.js';
import type { Author, Change, FileEntry } from '../rules/change.js';
import type { ChangeRecord } from '../store/location.js';
import type { Lock } from '../store/lock.js';
import { currentPrompt } from '../store/prompts.js';
import { checkStore, isWritable } from '../store/setup.js';
import { applyUndo } from './apply.js';
import { checkRights, choose, type UndoRequest } from './choose.js';
import { type Conflict, planUndo, type UndoPlan } from './plan.js';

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
  conflicts: Conflict[];
  shared: Change[];
}

/** Takes changes back in the recording's checkout. */
export function undoChanges(
  recording: Recording,
  request: UndoRequest,
  options: UndoSettings = {},
): UndoOutcome {
  const { record } = recording;
  const secret = checkStore(record);
  if (secret === undefined || options.dryRun || !isWritable(record))
    return carryOut(recording, request, options, { secret, fresh: [] });
  // What is there is recorded first, and the lock is kept until the undo is recorded too.
  return withPathsRecorded(recording, request.paths, (fresh, lock) =>
    carryOut(recording, request, options, { secret, fresh, lock }),
  );
}

interface Access {
  secret?: string;
  /** What the undo's first look found. */
  fresh: Change[];
  /** Absent where the store cannot be written. The call's own hook then records the undo from its note. */
  lock?: Lock;
}

function carryOut(
  recording: Recording,
  request: UndoRequest,
  { id = newChangeId(), by, dryRun, approve }: UndoSettings,
  { secret, fresh, lock }: Access,
): UndoOutcome {
  const { record } = recording;
  const choice = choose(
    record,
    request,
    (change) =>
      change.certainty === 'outside' && !change.undoes && fresh.some((other) => other.id === change.id),
  );
  if (by) checkRights(choice.chosen, by.id);
  const plan = planUndo(record, choice);
  approve?.(plan);
  const { restorations, conflicts, shared } = plan;
  const files = restorations.flatMap(({ entries }) => entries);
  const undoneIn = (done: Set<FileEntry>): Change[] => {
    const changes = restorations
      .filter(({ entries }) => entries.some((entry) => done.has(entry)))
      .flatMap(({ undoes }) => undoes);
    return [...new Map(changes.map((change) => [change.id, change])).values()];
  };
  const undone = undoneIn(new Set(files));
  if (dryRun || files.length === 0 || secret === undefined)
    return { restored: files, undone, conflicts, shared };

  const head = headCommit(record);
  const change: Change = {
    id,
    at: recording.now().toISOString(),
    session: recording.session,
    worktree: record.worktree,
    head,
    ...authorOf(record, by),
    undoes: undone.map((other) => other.id),
    files,
  };
  lock?.confirm();
  const applied = applyUndo(record, plan, { secret, change, locked: lock !== undefined });
  try {
    if (lock) recordUndoNotes(recording, lock);
  } catch (error) {
    recording.warn(`The undo is done, and will be recorded later: ${asGuardError(error).message}`);
  }
  return {
    id: applied.done.length > 0 ? change.id : undefined,
    restored: applied.done,
    undone: undoneIn(new Set(applied.done)),
    conflicts: [...conflicts, ...applied.conflicts],
    shared,
  };
}

function authorOf(record: ChangeRecord, by: AgentIdentity | undefined): Author {
  if (!by) return { certainty: 'outside', tool: 'undo' };
  return {
    certainty: 'named',
    agent: by.id,
    parent: by.parent,
    prompt: currentPrompt(record, by.id),
    tool: 'undo',
  };
}
