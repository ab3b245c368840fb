// `undo` and `changes --forget`: who may, what is asked first, and the result that the CLI and the library give.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { callerOf } from '../agents/tickets.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError } from '../lib/errors.js';
import { isUnder } from '../lib/relative-paths.js';
import { commandWord, named } from '../lib/text.js';
import { peekWorkingSession, requireAdministrator } from '../sessions/active.js';
import { exists } from '../workspace/files.js';
import { newChangeId } from './capture/grouping.js';
import { removeHookCopies } from './commit/hooks.js';
import { recordedPath } from './given-paths.js';
import { heldChanges } from './histories.js';
import { openRecord, recordingFor, requireRecording } from './open.js';
import type { ChangedFile } from './queries.js';
import { type Change, kindOf, WORKTREE_REMOVAL } from './rules/change.js';
import { explained, type UndoConflict } from './rules/conflict.js';
import { findChange, selectChanges, type WorkFilter } from './select.js';
import { type ChangeRecord, recordAt } from './store/location.js';
import type { UndoRequest } from './undo/choose.js';
import { tellOfUndo } from './undo/notice.js';
import type { UndoPlan } from './undo/plan.js';
import { applyUndo, prepareUndo } from './undo/undo.js';
import { type ForgottenFiles, forgetFiles } from './upkeep.js';
import { type ObservedApproval, resolveWhose, type Whose, withApproval } from './whose.js';

/** `agent` and `turn` take back what they left uncommitted, and only they need approval. */
export interface UndoOptions extends Whose, ObservedApproval {
  /** Files or folders, from the current folder. Alone, each one's last change is taken back. */
  paths?: string[];
  /** Any unique part of a change's id, or of several. */
  change?: string | string[];
  /** With `agent`: only what it changed since a date, or a duration before now such as `2h`. */
  since?: string | Date;
  dryRun?: boolean;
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
  /** Those of them that were not asked for: later edits of the same lines by the agent that destroyed the work. */
  alsoUndone: string[];
  /** With `agent` or `turn`: the paths that had `observed` changes, and the ids of the `shared` changes that it left. */
  observed: string[];
  shared: string[];
}

interface Target {
  record: ChangeRecord;
  request: UndoRequest;
}

export function emptyUndoResult(): UndoResult {
  return {
    change: null,
    restored: [],
    conflicts: [],
    files: [],
    undone: [],
    alsoUndone: [],
    observed: [],
    shared: [],
  };
}

/**
 * The record's part of an undo. `resolved` is for a caller that has worked out who asks, which uses up a ticket, and
 * whose work is meant, and that has `observed` files of its own to restore.
 */
export async function undo(
  guard: Guard,
  options: UndoOptions = {},
  resolved?: { by?: AgentIdentity; work: WorkFilter; observed?: string[] },
): Promise<UndoResult> {
  const { paths = [], change = [], dryRun } = options;
  const isWork = checkUsage(options);
  requireRecording(guard, 'undo');
  const own = openRecord(guard);
  const by = resolved ? resolved.by : callerOf(guard, 'undo', paths);
  const work = resolved?.work ?? resolveWhose(guard, own, options, by);
  const names = paths.map((name) => recordedPath(guard, name));
  let targets: Target[] = [{ record: own, request: { kind: 'last', paths: names } }];
  if ([change].flat().length > 0) targets = changeTargets(own, [change].flat(), names);
  if (isWork) targets = workTargets(own, work, names);
  const session = peekWorkingSession(guard).active?.id;

  const flags =
    work.turns?.map((turn) => `--turn ${turn}`) ??
    [work.agent ?? []].flat().map((id) => `--agent ${commandWord(id)}`);
  const hints = [
    `To look first: session-guard changes --diff ${flags.join(' ')}`,
    'To take them too, add --yes.',
  ];
  return withApproval(options, { done: 'undone', hints }, (check) => {
    const planned = targets.map(({ record, request }) => {
      const recording = recordingFor(guard, session, record);
      const shown = (name: string): string => (record === own ? name : path.join(record.checkout, name));
      return { recording, shown, plan: prepareUndo(recording, request, { by, dryRun }) };
    });
    const observed = isWork ? planned.flatMap(({ plan, shown }) => observedIn(plan).map(shown)) : [];
    observed.push(...(resolved?.observed ?? []));
    if (!dryRun) check(observed);

    const id = newChangeId();
    const result = { ...emptyUndoResult(), observed };
    for (const { recording, shown, plan } of planned) {
      const outcome = applyUndo(recording, plan, { by, dryRun }, id);
      tellOfUndo(guard.workspace, outcome, by);
      result.change ??= outcome.id ?? null;
      for (const file of outcome.restored) result.files.push({ path: shown(file.path), kind: kindOf(file) });
      for (const conflict of outcome.conflicts)
        result.conflicts.push({ ...explained(conflict), path: shown(conflict.path) });
      for (const other of outcome.undone) {
        result.undone.push(other.id);
        if (plan.added?.has(other)) result.alsoUndone.push(other.id);
      }
      for (const other of plan.shared) result.shared.push(other.id);
    }
    return { ...result, restored: result.files.map((file) => file.path) };
  });
}

/** Returns whether the options choose by agent or turn. */
function checkUsage(options: UndoOptions): boolean {
  const has = (key: 'paths' | 'change' | 'agent' | 'turn'): boolean => [options[key] ?? []].flat().length > 0;
  const isWork = has('agent') || has('turn');
  if (has('change') && isWork)
    throw new GuardError('usage', `Give --change or ${has('agent') ? '--agent' : '--turn'}, not both.`);
  if (options.since !== undefined && (!has('agent') || has('turn')))
    throw new GuardError('usage', '--since goes only with --agent.');
  if (isWork || has('change') || has('paths')) return isWork;
  throw new GuardError('usage', 'Say what to undo: a path, --change <id>, --turn <id> or --agent <id>.', {
    hints: ['To list the changes: session-guard changes'],
  });
}

/** Without paths, the work of agents or turns is taken back in every checkout that is still there. */
function workTargets(own: ChangeRecord, work: WorkFilter, paths: string[]): Target[] {
  if (paths.length > 0) return [{ record: own, request: { kind: 'work', work, paths } }];
  return [...pathsByCheckout([...selectChanges(own, work), ...heldChanges(own)])].flatMap(
    ([worktree, names]) => {
      const record = recordAt(own, worktree);
      return record && exists(record.checkout)
        ? { record, request: { kind: 'work', work, paths: names } }
        : [];
    },
  );
}

/** A change is taken back in the checkout where it was made. */
function changeTargets(own: ChangeRecord, parts: string[], paths: string[]): Target[] {
  const changes = parts.flatMap((part) => findChange(own, part));
  const ids = [...new Set(changes.map(({ id }) => id))];
  const touched = pathsByCheckout(changes);
  const touches = (names: string[], given: string): boolean => names.some((name) => isUnder(name, given));
  const missing = paths.find((given) => !touches([...touched.values()].flat(), given));
  if (missing !== undefined)
    throw new GuardError('not-found', `Change ${ids.join(' and ')} did not touch ${named(missing)}.`);
  return [...touched].flatMap(([worktree, names]) => {
    const wanted = paths.length > 0 ? paths.filter((given) => touches(names, given)) : names;
    if (wanted.length === 0) return [];
    const removal = changes.find(
      (change) => change.worktree === worktree && change.tool === WORKTREE_REMOVAL,
    );
    if (removal) return { record: own, request: { kind: 'change', ids, paths: wanted, removal } };
    const record = recordAt(own, worktree);
    if (record && exists(record.checkout)) return { record, request: { kind: 'change', ids, paths: wanted } };
    const id = changes.find((change) => change.worktree === worktree)?.id;
    throw new GuardError(
      'not-found',
      `Change ${id} was made in ${named(worktree ?? 'the main checkout')}, which is gone.`,
      { hints: ['To see what it did: session-guard changes --diff'] },
    );
  });
}

function pathsByCheckout(changes: Change[]): Map<string | undefined, string[]> {
  const paths = new Map<string | undefined, Set<string>>();
  for (const { worktree, files } of changes) {
    const names = paths.get(worktree) ?? new Set();
    for (const file of files) names.add(file.path);
    paths.set(worktree, names);
  }
  return new Map([...paths].map(([worktree, names]) => [worktree, [...names]]));
}

function observedIn({ restorations }: UndoPlan): string[] {
  return restorations
    .filter(({ undoes }) => undoes.some(({ certainty }) => certainty === 'observed'))
    .flatMap(({ entries }) => entries.map((entry) => entry.path));
}

export interface ForgetChangesOptions {
  dryRun?: boolean;
  yes?: boolean;
  /** Shown what would go, unless `yes` is set. */
  approve?(found: ForgottenFiles): boolean | Promise<boolean>;
}

/** Drops every recorded version of these files. `forgetCopies` drops their kept copies, and lists the path of each. */
export async function forgetChanges(
  guard: Guard,
  given: string[],
  { dryRun, yes, approve }: ForgetChangesOptions = {},
  forgetCopies: (paths: string[], dryRun: boolean) => string[] = () => [],
): Promise<ForgottenFiles> {
  requireAdministrator(guard, "drop a file's recorded versions");
  if (given.length === 0) throw new GuardError('usage', '--forget needs a path.');
  const record = openRecord(guard);
  const paths = given.map((name) => recordedPath(guard, name));
  const forget = (onlyCounts: boolean): ForgottenFiles => {
    const copied = forgetCopies(paths, onlyCounts);
    const files = forgetFiles(record, paths, onlyCounts);
    const all = [...new Set([...files.paths, ...copied])].sort();
    return { ...files, paths: all, versions: files.versions + copied.length };
  };
  const found = forget(true);
  if (found.paths.length === 0)
    throw new GuardError('not-found', `No version of ${given.map(named).join(', ')} is recorded.`);
  if (dryRun) return found;
  if (!yes && !(await approve?.(found))) {
    const hints = approve ? [] : [`To drop ${found.versions} of them for good, add --yes.`];
    throw new GuardError('declined', 'No recorded version was dropped.', { hints, facts: { ...found } });
  }
  removeHookCopies(record);
  return forget(false);
}
