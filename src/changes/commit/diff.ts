// `diff`: one net patch of an agent's or a turn's uncommitted work. It writes none of git's own files.
import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { callerOf } from '../../agents/tickets.js';
import type { AgentIdentity } from '../../hosts/hook-event.js';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { isUnder } from '../../lib/relative-paths.js';
import { named, plural } from '../../lib/text.js';
import { peekWorkingSession } from '../../sessions/active.js';
import { lstatOf } from '../../workspace/files.js';
import { hunksOfTexts } from '../diffs.js';
import { recordedPath } from '../given-paths.js';
import { readChanges } from '../histories.js';
import { type Masker, maskerFor } from '../masking.js';
import { openRecord, recordingFor, requireRecording } from '../open.js';
import type { Change } from '../rules/change.js';
import { isBinary } from '../rules/content.js';
import { selectionOf } from '../select.js';
import { type ChangeRecord, recordAt } from '../store/location.js';
import { checkStore, isWritable } from '../store/setup.js';
import { withTemporaryFolder } from '../store/temporary.js';
import { recordPresentState } from '../undo/undo.js';
import { ownId, resolveWhose, type Whose } from '../whose.js';
import { type CommitConflict, type DiffFile, describe, draftOf, inCheckout } from './draft.js';
import { isSameFile, type Plan, type PlannedFile, planCommit, type Selection } from './plan.js';
import { ProjectGit } from './project-git.js';

/** With neither `agent` nor `turn`, an agent gets its own work, and a person or a script everybody's. */
export interface DiffOptions extends Whose {
  /** Files or folders, from the current folder. */
  paths?: string[];
}

export interface DiffResult {
  files: DiffFile[];
  /** For `git apply`, on the checked-out commit. Secrets are not masked. */
  patch: string;
  /** The files that are left out, because the chosen changes cannot stand alone in them. */
  conflicts: CommitConflict[];
}

export function diff(guard: Guard, options: DiffOptions = {}): DiffResult {
  const result = diffAsBytes(guard, options);
  return { ...result, patch: result.patch.toString() };
}

/** For a file that is not UTF-8, only the bytes apply. A masked patch is for reading. */
export function diffAsBytes(
  guard: Guard,
  options: DiffOptions,
  masked = false,
): Omit<DiffResult, 'patch'> & { patch: Buffer } {
  requireRecording(guard, 'diff');
  const record = openRecord(guard);
  const chosen = resolveSelection(guard, record, options, callerOf(guard, 'diff', options.paths ?? []));
  // A file may be off the record because all of it is secret, which masking would not show.
  const selection = { ...chosen, withUnrecorded: !chosen.isChosen && !masked };
  // Everybody's work includes the person's latest edits, which no hook may have seen yet.
  const catchesUp = !selection.isChosen && checkStore(record) !== undefined && isWritable(record);
  return withTemporaryObjects(record, (git) => {
    const draft = draftOf(
      git,
      planGiven(git, catchesUp ? withEditsRecorded(guard, record, selection) : selection),
    );
    const { files, patch } = describe(git, draft, !masked);
    if (files.length + draft.conflicts.length === 0) pointElsewhere(guard, record, selection);
    const mask = masked && maskerFor(guard.workspace);
    const shown = mask ? Buffer.from(draft.files.map((file) => maskedPatch(file, mask)).join('')) : patch;
    const outside = new Set(selection.isChosen ? [] : draft.files.filter(hasOutsideWork).map(presentName));
    const hasOutside = (file: DiffFile): boolean => outside.has(git.repository.prefix + file.path);
    return {
      files: files.map((file) => (hasOutside(file) ? { ...file, outside: true } : file)),
      patch: shown,
      conflicts: draft.conflicts,
    };
  });
}

/** For when the chosen work has nothing uncommitted here, which would otherwise pass for nothing at all. */
export function pointElsewhere(guard: Guard, record: ChangeRecord, { paths, isChosen }: Selection): void {
  if (!isChosen) return;
  const inWorktrees = readChanges(record, { holding: ['"worktree":'] }).filter(isChosen);
  for (const worktree of new Set([undefined, ...inWorktrees.map((change) => change.worktree)])) {
    const other = worktree === record.worktree ? undefined : recordAt(record, worktree);
    const plan =
      other &&
      ignoringErrors(() => withTemporaryObjects(other, (git) => planCommit(git, { paths, isChosen })));
    if (!other || !plan?.files.length) continue;
    const where = `${plural(plan.files.length, 'uncommitted file')} in ${named(other.checkout)}`;
    guard.notify({ kind: 'warning', message: `That work has ${where}. Run the command there.` });
  }
}

function presentName({ base, result }: PlannedFile): string | undefined {
  return (result ?? base)?.path;
}

/** Whether everybody's version of a file has more than what agents' calls did to it. */
function hasOutsideWork({ base, result, taken, pickOn }: PlannedFile): boolean {
  const isInCall = (change?: Change): boolean => change !== undefined && change.certainty !== 'outside';
  if (!taken.some(isInCall)) return true;
  return result && !result.bytes
    ? !taken.every(isInCall)
    : !isSameFile(pickOn(base, isInCall).result, result);
}

/** It has no `isChosen` if a person or a script has named nobody. */
export function resolveSelection(
  guard: Guard,
  record: ChangeRecord,
  options: DiffOptions,
  caller: AgentIdentity | undefined,
): Selection {
  const paths = (options.paths ?? []).map((given) => recordedPath(guard, given));
  const work = resolveWhose(guard, record, options, caller);
  if (work.agent.length > 0 || work.turns) return { paths, ...selectionOf(work) };
  return { paths, ...(caller && selectionOf({ agent: ownId(caller) })) };
}

/** The same selection, but what has changed in its files is recorded before they are planned. */
export function withEditsRecorded(guard: Guard, record: ChangeRecord, selection: Selection): Selection {
  const narrow = (dirty: string[]): string[] => {
    recordPresentState(recordingFor(guard, peekWorkingSession(guard).active?.id, record), dirty);
    return dirty;
  };
  return { ...selection, narrow };
}

/** Plans for paths that somebody typed. A misspelt one, or a revision such as `HEAD`, must not look like no work. */
export function planGiven(git: ProjectGit, selection: Selection): Plan {
  const plan = planCommit(git, selection);
  const dirty = [...plan.committed.keys()].map((name) => inCheckout(git, name));
  const unknown = selection.paths.find(
    (given) => !lstatOf(path.join(git.record.checkout, given)) && !dirty.some((name) => isUnder(name, given)),
  );
  if (unknown !== undefined)
    throw new GuardError('not-found', `There is no file or folder ${named(unknown)}.`);
  return plan;
}

/** New objects go to a temporary folder, so this also works where `.git` is read-only. */
export function withTemporaryObjects<T>(record: ChangeRecord, work: (git: ProjectGit) => T): T {
  return withTemporaryFolder(record.env, (scratch) => {
    const objects = path.join(scratch, 'objects');
    const git = new ProjectGit(record, scratch, { GIT_OBJECT_DIRECTORY: objects });
    const [info, projects] = [path.join(objects, 'info'), path.join(git.repository.commonDir, 'objects')];
    fs.mkdirSync(info, { recursive: true });
    fs.writeFileSync(path.join(info, 'alternates'), `${projects}\n`);
    return work(git);
  });
}

/** Each side is masked whole, since a hunk may show only a part of a secret. */
function maskedPatch({ base, result }: PlannedFile, mask: Masker): string {
  const header = [
    `--- ${base ? `a/${base.path}` : '/dev/null'}`,
    `+++ ${result ? `b/${result.path}` : '/dev/null'}`,
  ];
  const [old, fresh] = [base, result].map((blob) => (blob ? blob.bytes : Buffer.alloc(0)));
  const isText = old && fresh && !isBinary(old) && !isBinary(fresh);
  const body = isText ? hunksOfTexts(mask(old.toString()), mask(fresh.toString())) : ['Binary files differ'];
  return [...header, ...body, ''].join('\n');
}
