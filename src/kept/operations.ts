// `undo` and `changes --forget` over both the change record and the kept copies.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { callerOf } from '../agents/tickets.js';
import { recordedPath } from '../changes/given-paths.js';
import { openRecord, whyNotRecording } from '../changes/open.js';
import * as recorded from '../changes/operations.js';
import type { Change } from '../changes/rules/change.js';
import { findChange, selectChanges, selectionOf, type WorkFilter } from '../changes/select.js';
import { type ChangeRecord, checkoutFor, recordAt } from '../changes/store/location.js';
import { resolveWhose } from '../changes/whose.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { GuardError, ignoringErrors } from '../lib/errors.js';
import { groupBy } from '../lib/lists.js';
import { isUnder } from '../lib/relative-paths.js';
import { named } from '../lib/text.js';
import { exists, lstatOf } from '../workspace/files.js';
import { type Restorable, restoreFiles } from './restore.js';
import { type Copy, changedAt, isIntact, keptFolder, readCopies } from './store.js';
import { forgetCopies } from './upkeep.js';

/** What the copies can do of a request, and the rest of it, which is for the record. */
interface Split {
  wanted: Restorable[];
  /** Those of them that changed while a command ran which did not name them. */
  observed?: string[];
  left?: recorded.UndoConflict[];
  rest?: recorded.UndoOptions;
}

/** Takes changes back, and keeps every later edit by others. A conflict is part of the result, not an error. */
export async function undo(guard: Guard, options: recorded.UndoOptions = {}): Promise<recorded.UndoResult> {
  const record = openRecord(guard);
  const folder = whyNotRecording(guard) ? undefined : keptFolder(record);
  const copies = readCopies(folder);
  if (!folder || copies.length === 0) return recorded.undo(guard, options);

  const { paths = [], change = [], agent = [], turn = [], dryRun } = options;
  const by = callerOf(guard, 'undo', paths);
  const names = paths.map((name) => recordedPath(guard, name));
  const destroyed = copies.filter(({ reported }) => reported);
  const work = resolveWhose(guard, record, options, by, destroyed);
  let split: Split;
  if ([agent, turn].flat().length > 0) split = { ...destroyedBy(record, copies, work, names), rest: options };
  else if ([change].flat().length > 0) split = splitByIds(record, copies, options, names);
  else split = splitByPaths(record, copies, options, names);
  const foreign = split.wanted.find(({ copy }) => !mayRestore(by, copy));
  if (foreign) throw notAllowedError(foreign);

  const result = split.rest
    ? await recorded.undo(guard, split.rest, { by, work, observed: split.observed })
    : recorded.emptyUndoResult();
  // The record lists a file over 10 MB without its bytes, which a copy may have.
  const large = result.conflicts.flatMap((conflict) => {
    const isLarge = conflict.reason === 'not-kept' || conflict.reason === 'cannot-store';
    const found = isLarge ? copyBehind(record, copies, [change].flat(), conflict.path) : undefined;
    return found && mayRestore(by, found.copy) ? { ...found, conflict } : [];
  });
  result.conflicts = result.conflicts
    .filter((conflict) => !large.some((found) => found.conflict === conflict))
    .concat(split.left ?? []);

  // Where several copies hold one file, the oldest is from before all of the changes.
  const wanted = [...split.wanted, ...large].sort((a, b) => copies.indexOf(b.copy) - copies.indexOf(a.copy));
  for (const [worktree, theirs] of groupBy(wanted, ({ copy }) => copy.worktree)) {
    const where = checkoutFor(record, worktree);
    const files = [...new Map(theirs.map((one) => [one.file.path, one])).values()];
    const undoing = { id: result.change ?? undefined, dryRun, by };
    const restored = restoreFiles(guard, where, folder, files, undoing);
    const shown = <T extends { path: string }>(item: T): T =>
      where === record ? item : { ...item, path: path.join(where.checkout, item.path) };
    result.files = result.files.concat(restored.files.map(shown));
    result.conflicts = result.conflicts.concat(restored.conflicts.map(shown));
    if (restored.files.length > 0) result.undone.push(...new Set(theirs.map(({ copy }) => copy.id)));
    result.change ??= restored.id ?? null;
  }
  return { ...result, restored: result.files.map((file) => file.path) };
}

function isAmong(file: string, names: string[]): boolean {
  return names.length === 0 || names.some((name) => isUnder(file, name));
}

function filesOf(copy: Copy, names: string[]): Restorable[] {
  return copy.files.filter((file) => isAmong(file.path, names)).map((file) => ({ copy, file }));
}

/**
 * The files of others that these agents or turns destroyed. A file that has been written since is not restored, and is
 * reported as a conflict with the id of its copy.
 */
function destroyedBy(record: ChangeRecord, copies: Copy[], work: WorkFilter, names: string[]): Split {
  const { isChosen } = selectionOf(work);
  const byFile = new Map<string, { first: Restorable; endedAt: string; isNamed: boolean }>();
  for (const copy of copies.filter((one) => one.reported && isChosen(one))) {
    const where = recordAt(record, copy.worktree);
    if (!where || !exists(where.checkout) || (names.length > 0 && where !== record)) continue;
    for (const one of filesOf(copy, names).filter(({ file }) => copy.kind === 'version' || !file.own)) {
      const file = path.join(where.checkout, one.file.path);
      const { first = one, isNamed = false } = byFile.get(file) ?? {};
      byFile.set(file, { first, endedAt: copy.endedAt ?? copy.at, isNamed: isNamed || copy.kind === 'call' });
    }
  }
  const split: Required<Omit<Split, 'rest'>> = { wanted: [], observed: [], left: [] };
  for (const [file, { first, endedAt, isNamed }] of byFile) {
    const { checkout } = checkoutFor(record, first.copy.worktree);
    if (isIntact(checkout, first.file)) continue;
    const shown = checkout === record.checkout ? first.file.path : file;
    if (Math.floor(lstatOf(file)?.ctimeMs ?? 0) > Date.parse(endedAt)) {
      split.left.push({ path: shown, reason: 'changed', agent: null, change: null, copy: first.copy.id });
      continue;
    }
    split.wanted.push(first);
    if (!isNamed) split.observed.push(shown);
  }
  return split;
}

function splitByIds(
  record: ChangeRecord,
  copies: Copy[],
  options: recorded.UndoOptions,
  names: string[],
): Split {
  const wanted: Restorable[] = [];
  const others = [options.change ?? []].flat().filter((part) => {
    const [copy, another] = copies.filter(
      ({ id, kind }) => kind !== 'baseline' && part !== '' && id.includes(part),
    );
    if (!copy) return true;
    // An undo that wrote both kinds of file has one id in both places.
    const changes = ignoringErrors(() => findChange(record, part)) ?? [];
    if (another || changes.some(({ id }) => id !== copy.id))
      throw new GuardError('usage', `${JSON.stringify(part)} matches several changes.`);
    const files = filesOf(copy, names);
    const isRecorded = changes.some((change) => change.files.some((file) => isAmong(file.path, names)));
    if (files.length === 0 && !isRecorded)
      throw new GuardError('not-found', `Change ${copy.id} did not touch ${names.map(named).join(', ')}.`);
    for (const file of files) wanted.push(file);
    return isRecorded;
  });
  return { wanted, rest: others.length > 0 ? { ...options, change: others } : undefined };
}

/** A copy that is dated in the future was made under a wrong clock, so its date proves nothing. */
function isOutdatedBy(change: Change, { endedAt }: Copy): boolean {
  return endedAt !== undefined && (change.at > endedAt || Date.parse(endedAt) > Date.now());
}

/** A path is restored from its newest copy that differs, unless the record has a later change to it. */
function splitByPaths(
  record: ChangeRecord,
  copies: Copy[],
  options: recorded.UndoOptions,
  names: string[],
): Split {
  const wanted: Restorable[] = [];
  const others = (options.paths ?? []).filter((_, index) => {
    const name = names[index] ?? '';
    const isNamed = ({ file }: Restorable): boolean => file.path === name && file.type !== 'folder';
    const isLost = ({ file }: Restorable): boolean => !isIntact(record.checkout, file);
    const copy = copies.findLast((candidate) => {
      const files = candidate.worktree === record.worktree ? filesOf(candidate, [name]) : [];
      // Naming a folder must not take back the person's own last edit of an ignored file in it.
      const isMeant = ['call', 'undo'].includes(candidate.kind) || candidate.reported || files.some(isNamed);
      return isMeant && files.some(isLost);
    });
    const last = copy && selectChanges(record, { paths: [name] }).at(-1);
    if (!copy || (last && isOutdatedBy(last, copy))) return true;
    const files = filesOf(copy, [name]);
    for (const file of files) wanted.push(file);
    return last !== undefined && !files.some(isNamed);
  });
  return {
    wanted,
    rest: others.length > 0 || names.length === 0 ? { ...options, paths: others } : undefined,
  };
}

/**
 * The kept copy of the version that the last of these changes to a file replaced: that call's own, or else the
 * baseline's.
 */
function copyBehind(
  record: ChangeRecord,
  copies: Copy[],
  ids: string[],
  name: string,
): Restorable | undefined {
  const change = selectChanges(record, { paths: [name] }).findLast(
    ({ id }) => ids.length === 0 || ids.some((part) => id.includes(part)),
  );
  if (!change) return undefined;
  const held = copies
    .filter(({ worktree }) => worktree === change.worktree)
    .flatMap((copy) => filesOf(copy, [name]));
  const wasOpen = ({ kind, at, endedAt = change.at }: Copy): boolean =>
    kind === 'call' && at <= change.at && change.at <= endedAt;
  return (
    held.findLast(({ copy }) => wasOpen(copy)) ??
    held.find(
      ({ copy, file }) =>
        copy.kind === 'version' && copy.at >= change.at && changedAt(file) < Date.parse(change.at),
    )
  );
}

function mayRestore(by: AgentIdentity | undefined, { agent, parent }: Copy): boolean {
  return !by || agent === by.id || parent === by.id;
}

function notAllowedError({ copy: { id, agent }, file }: Restorable): GuardError {
  return new GuardError(
    'not-allowed',
    `Change ${id} to ${named(file.path)} is not known to be yours. An agent may undo only its own and its subagents' changes.`,
    {
      hints: [`The person can run: session-guard undo --change ${id}`],
      facts: { change: id, agent: agent ?? null },
    },
  );
}

/** Drops every recorded version and kept copy of these files. It cannot be taken back, and is never an agent's to do. */
export function forgetChanges(
  guard: Guard,
  given: string[],
  options: recorded.ForgetChangesOptions = {},
): ReturnType<typeof recorded.forgetChanges> {
  return recorded.forgetChanges(guard, given, options, (names, dryRun) =>
    forgetCopies(guard, (file) => isAmong(file, names), dryRun).map((kept) => kept.path),
  );
}
