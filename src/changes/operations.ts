// `undo` and `changes --forget`: who may, what is asked first, and the result that the CLI and the library give.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError } from '../lib/errors.js';
import { commandWord, inlineList, named } from '../lib/text.js';
import { parseSince } from '../lib/time.js';
import { peekWorking, requireAdministrator } from '../sessions/active.js';
import { exists } from '../workspace/files.js';
import { newChangeId } from './capture/grouping.js';
import { removeHookCopies } from './commit/hooks.js';
import { recordedPath } from './given-paths.js';
import { openRecord, recordingFor, requireRecording } from './open.js';
import type { ChangedFile } from './queries.js';
import { type Change, isUnder, kindOf, WORKTREE_REMOVAL } from './rules/change.js';
import { explained, type UndoConflict } from './rules/conflict.js';
import { type ChangeFilter, findChange, selectChanges } from './select.js';
import { type ChangeRecord, recordAt } from './store/location.js';
import type { UndoRequest } from './undo/choose.js';
import { tellOfUndo } from './undo/notice.js';
import type { UndoPlan } from './undo/plan.js';
import { undoChanges } from './undo/undo.js';
import { type ForgottenFiles, forgetFiles } from './upkeep.js';
import { callerOf, resolveWhose, type Whose } from './whose.js';

/** `agent` takes back what it left uncommitted. `turn` takes back all that the prompt led to. */
export interface UndoOptions extends Whose {
  /** Files or folders, from the current folder. Alone, each one's last change is taken back. */
  paths?: string[];
  /** Any unique part of a change's id, or of several. */
  change?: string | string[];
  /** With `agent`: only what it changed since a date, or a duration before now such as `2h`. */
  since?: string | Date;
  dryRun?: boolean;
  /** With `agent` or `turn`: takes the files that are only likely to be its, without asking. */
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
  /** Those of them that were not asked for: later edits of the same lines by the agent that destroyed the work. */
  alsoUndone: string[];
  /** With `agent`: the paths that had `observed` changes, and the ids of the `shared` changes that it left. */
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

/** The record's part of an undo. `caller` is given if `callerOf` has been asked already, which uses up a ticket. */
export async function undo(
  guard: Guard,
  options: UndoOptions = {},
  caller?: AgentIdentity,
): Promise<UndoResult> {
  const { paths = [], dryRun = false, yes, approve } = options;
  const changes = [options.change ?? []].flat();
  const [byAgent, byTurn] = [options.agent, options.turn].map((given) => [given ?? []].flat().length > 0);
  if (changes.length > 0 && (byAgent || byTurn))
    throw new GuardError('usage', `Give --change or ${byAgent ? '--agent' : '--turn'}, not both.`);
  if (options.since !== undefined && (!byAgent || byTurn))
    throw new GuardError('usage', '--since goes only with --agent.');
  if (changes.length + paths.length === 0 && !byAgent && !byTurn) {
    throw new GuardError('usage', 'Say what to undo: a path, --change <id>, --turn <id> or --agent <id>.', {
      hints: ['To list the changes: session-guard changes'],
    });
  }
  requireRecording(guard, 'undo');
  const own = openRecord(guard);
  const by = caller ?? callerOf(guard, 'undo', paths);
  const { agents, turns } = resolveWhose(guard, own, options, () => by);
  const since = options.since === undefined ? undefined : new Date(parseSince(options.since, guard.now()));
  const names = paths.map((name) => recordedPath(guard, name));
  let targets: Target[] = [{ record: own, request: { kind: 'last', paths: names } }];
  if (changes.length > 0) targets = changeTargets(own, changes, names);
  if (byAgent || byTurn) targets = agentTargets(own, { agent: agents, turns, since, paths: names });
  const flags = turns?.map((turn) => `--turn ${turn}`) ?? agents.map((id) => `--agent ${commandWord(id)}`);
  const session = peekWorking(guard).active?.id;

  const run = (writes: boolean, agreed?: Set<string>): UndoResult => {
    const id = newChangeId();
    const result = emptyUndoResult();
    for (const { record, request } of targets) {
      const shown = (name: string): string => (record === own ? name : path.join(record.checkout, name));
      const check = (plan: UndoPlan): void => {
        const observed = byAgent || byTurn ? observedIn(plan).map(shown) : [];
        if (agreed && observed.some((name) => !agreed.has(name))) throw unapprovedError(observed, flags);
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
      for (const other of outcome.alsoUndone) result.alsoUndone.push(other.id);
      if (writes) tellOfUndo(guard.workspace, outcome, by);
      for (const other of outcome.shared) result.shared.push(other.id);
    }
    return { ...result, restored: result.files.map((file) => file.path) };
  };

  if (dryRun || yes || !(byAgent || byTurn)) return run(!dryRun);
  // The question is asked with no lock held, so the real run checks that its subject has not grown.
  const { observed } = run(false);
  if (observed.length > 0 && !approve) throw unapprovedError(observed, flags);
  if (observed.length > 0 && !(await approve?.(observed)))
    throw new GuardError('declined', 'Nothing was undone.');
  return run(true, new Set(observed));
}

/** Without paths, the work of agents or turns is taken back in every checkout that is still there. */
function agentTargets(
  own: ChangeRecord,
  filter: ChangeFilter & { agent: string[]; paths: string[] },
): Target[] {
  const { agent: agents, turns, since } = filter;
  const requestFor = (paths: string[]): UndoRequest =>
    turns ? { kind: 'turn', turns, paths } : { kind: 'agent', agents, since: since?.toISOString(), paths };
  if (filter.paths.length > 0) return [{ record: own, request: requestFor(filter.paths) }];
  return [...pathsByCheckout(selectChanges(own, filter))].flatMap(([worktree, names]) => {
    const record = recordAt(own, worktree);
    return record && exists(record.checkout) ? { record, request: requestFor(names) } : [];
  });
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

function unapprovedError(observed: string[], flags: string[]): GuardError {
  const list = inlineList(observed, 20, named);
  return new GuardError(
    'declined',
    `Nothing was undone. These changed while that agent's command ran, but may be a person's saves: ${list}.`,
    {
      hints: [
        `To look first: session-guard changes --diff ${flags.join(' ')}`,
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
