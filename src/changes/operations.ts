// `undo` and `changes --forget`: who may, what is asked first, and the result that the CLI and the library give.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { takeTicket } from '../agents/tickets.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError } from '../lib/errors.js';
import { commandWord, named } from '../lib/text.js';
import { peekWorking } from '../sessions/active.js';
import { requireAdministrator } from '../sessions/permission.js';
import { exists } from '../workspace/files.js';
import { newChangeId } from './capture/grouping.js';
import { recordedPath } from './given-paths.js';
import { openRecord, recordingFor, requireRecording } from './open.js';
import { agentNamed, type ChangedFile } from './queries.js';
import { isUnder, kindOf } from './rules/change.js';
import { explained, type UndoConflict } from './rules/conflict.js';
import { findChange, selectChanges } from './select.js';
import { type ChangeRecord, recordAt } from './store/location.js';
import type { UndoRequest } from './undo/choose.js';
import type { UndoPlan } from './undo/plan.js';
import { undoChanges } from './undo/undo.js';
import { type ForgottenFiles, forgetFiles } from './upkeep.js';

export interface UndoOptions {
  /** Files or folders, from the current folder. Alone, each one's last change is taken back. */
  paths?: string[];
  /** Any unique part of a change's id. */
  change?: string;
  /** Any unique part of an agent's id: all that it and its subagents left uncommitted is taken back. */
  agent?: string;
  dryRun?: boolean;
  /** With `agent`: takes the files that are only likely to be its, without asking. */
  yes?: boolean;
  /** Asked about those files, unless `yes` is set. */
  approve?(observed: string[]): boolean | Promise<boolean>;
}

export type { UndoConflict };

export interface UndoResult {
  /** The undo's own id. Null if it wrote nothing. */
  change: string | null;
  /** The paths that it wrote or deleted. One in another worktree is absolute. */
  restored: string[];
  conflicts: UndoConflict[];
  /** What it did to each of `restored`. */
  files: ChangedFile[];
  /** The ids of the changes that it took back. */
  undone: string[];
  /** With `agent`: the paths that had `observed` changes, and the ids of the `shared` changes that it left. */
  observed: string[];
  shared: string[];
}

interface Target {
  record: ChangeRecord;
  request: UndoRequest;
}

/** Takes changes back, and keeps every later edit by others. A conflict is part of the result, not an error. */
export async function undo(guard: Guard, options: UndoOptions = {}): Promise<UndoResult> {
  const { paths = [], change, agent, dryRun = false, yes, approve } = options;
  if (change !== undefined && agent !== undefined)
    throw new GuardError('usage', 'Give --change or --agent, not both.');
  if (change === undefined && agent === undefined && paths.length === 0) {
    throw new GuardError('usage', 'Say what to undo: a path, --change <id> or --agent <id>.', {
      hints: ['To list the changes: session-guard changes'],
    });
  }
  requireRecording(guard, 'undo');
  const own = openRecord(guard);
  const by = callerOf(guard, [change ?? [], agent ?? [], paths].flat());
  const targets = targetsOf(guard, own, options);
  const session = peekWorking(guard).active?.id;

  const run = (writes: boolean, agreed?: Set<string>): UndoResult => {
    const id = newChangeId();
    const result: UndoResult = {
      change: null,
      restored: [],
      conflicts: [],
      files: [],
      undone: [],
      observed: [],
      shared: [],
    };
    for (const { record, request } of targets) {
      const shown = (name: string): string => (record === own ? name : path.join(record.checkout, name));
      const check = (plan: UndoPlan): void => {
        const observed = request.kind === 'agent' ? observedIn(plan).map(shown) : [];
        if (agreed && observed.some((name) => !agreed.has(name))) throw unapprovedError(observed, agent);
        result.observed = result.observed.concat(observed);
      };
      const outcome = undoChanges(recordingFor(guard, session, record), request, {
        id,
        by,
        dryRun: !writes,
        approve: check,
      });
      result.change ??= outcome.id ?? null;
      for (const file of outcome.restored) result.files.push({ path: shown(file.path), kind: kindOf(file) });
      for (const conflict of outcome.conflicts)
        result.conflicts.push({ ...explained(conflict), path: shown(conflict.path) });
      for (const other of outcome.undone) result.undone.push(other.id);
      for (const other of outcome.shared) result.shared.push(other.id);
    }
    return { ...result, restored: result.files.map((file) => file.path) };
  };

  if (dryRun || yes || agent === undefined) return run(!dryRun);
  // The question is asked with no lock held, so the real run checks that its subject has not grown.
  const { observed } = run(false);
  if (observed.length > 0 && !approve) throw unapprovedError(observed, agent);
  if (observed.length > 0 && !(await approve?.(observed)))
    throw new GuardError('declined', 'Nothing was undone.');
  return run(true, new Set(observed));
}

/** A subagent's shell can look like its parent's, and the hook's ticket tells them apart. */
function callerOf({ actor, workspace }: Guard, operands: string[]): AgentIdentity | undefined {
  return actor.kind === 'agent'
    ? (takeTicket(workspace, actor.agent, 'undo', operands) ?? actor.agent)
    : undefined;
}

function targetsOf(
  guard: Guard,
  own: ChangeRecord,
  { paths: given = [], change, agent }: UndoOptions,
): Target[] {
  const paths = given.map((name) => recordedPath(guard, name));
  if (agent !== undefined) {
    const id = agentNamed(guard, own, agent);
    if (paths.length > 0) return [{ record: own, request: { kind: 'agent', agent: id, paths } }];
    const places = new Map<string | undefined, Set<string>>();
    for (const { worktree, files } of selectChanges(own, { agent: id })) {
      if (!places.has(worktree)) places.set(worktree, new Set());
      for (const file of files) places.get(worktree)?.add(file.path);
    }
    return [...places].flatMap(([worktree, names]) => {
      const record = recordAt(own, worktree);
      return record && exists(record.checkout)
        ? { record, request: { kind: 'agent', agent: id, paths: [...names] } }
        : [];
    });
  }
  if (change === undefined) return [{ record: own, request: { kind: 'last', paths } }];
  const parts = findChange(own, change);
  return [...new Set(parts.map(({ worktree }) => worktree))].map((worktree) => {
    const record = recordAt(own, worktree);
    const there = parts.filter((part) => part.worktree === worktree);
    const id = there[0]?.id ?? '';
    if (!record || !exists(record.checkout)) {
      throw new GuardError(
        'not-found',
        `Change ${id} was made in ${named(worktree ?? 'the main checkout')}, which is gone.`,
        {
          hints: ['To see what it did: session-guard changes --diff'],
        },
      );
    }
    const all = there.flatMap(({ files }) => files.map((file) => file.path));
    const missing = paths.find((name) => !all.some((file) => isUnder(file, name)));
    if (missing !== undefined)
      throw new GuardError('not-found', `Change ${id} did not touch ${named(missing)}.`);
    return { record, request: { kind: 'change', id, paths: paths.length > 0 ? paths : all } };
  });
}

function observedIn({ restorations }: UndoPlan): string[] {
  return restorations
    .filter(({ undoes }) => undoes.some(({ certainty }) => certainty === 'observed'))
    .flatMap(({ entries }) => entries.map((entry) => entry.path));
}

function unapprovedError(observed: string[], agent = ''): GuardError {
  const list =
    observed.slice(0, 20).map(named).join(', ') +
    (observed.length > 20 ? ` and ${observed.length - 20} more` : '');
  return new GuardError(
    'declined',
    `Nothing was undone. These changed while that agent's command ran, but may be a person's saves: ${list}.`,
    {
      hints: [
        `To look first: session-guard changes --diff --agent ${commandWord(agent)}`,
        'To take them too, add --yes.',
      ],
      facts: { observed },
    },
  );
}

export interface ForgetChangesOptions {
  dryRun?: boolean;
  yes?: boolean;
  /** Shown what would go, unless `yes` is set. */
  approve?(found: ForgottenFiles): boolean | Promise<boolean>;
}

/** Drops every recorded version of these files. It cannot be taken back, and is never an agent's to do. */
export async function forgetChanges(
  guard: Guard,
  given: string[],
  { dryRun, yes, approve }: ForgetChangesOptions = {},
): Promise<ForgottenFiles> {
  requireAdministrator(guard, "drop a file's recorded versions");
  if (given.length === 0) throw new GuardError('usage', '--forget needs a path.');
  const record = openRecord(guard);
  const paths = given.map((name) => recordedPath(guard, name));
  const found = forgetFiles(record, paths, true);
  if (found.paths.length === 0)
    throw new GuardError('not-found', `No version of ${given.map(named).join(', ')} is recorded.`);
  if (dryRun) return found;
  if (!yes && !(await approve?.(found))) {
    const hints = approve ? [] : [`To drop ${found.versions} of them for good, add --yes.`];
    throw new GuardError('declined', 'No recorded version was dropped.', { hints, facts: { ...found } });
  }
  return forgetFiles(record, paths);
}
