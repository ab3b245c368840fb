// Where the project's repository stands. Only git is asked, since it may keep refs and reflogs in files or in a
// reftable. The times of its files only say when to ask again.
import path from 'node:path';
import { statOf } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { type GitPosition, readScanState } from '../store/scan-state.js';

/** While one of these exists, the named commit's changes are being applied. */
export const IN_PROGRESS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD'];
/** The tree that a merge, or a stash that was applied, wrote into the checkout. */
export const MERGE_RESULT = 'AUTO_MERGE';
const MERGING = [...IN_PROGRESS, MERGE_RESULT];
/** The position is stored at every scan, so it holds only the latest stashes and branches. */
const MAX_STASHES = 50;
const MAX_BRANCHES = 100;
const MAX_BRANCH_FOLDERS = 8;
/** This many entries of the reflog are enough to find the same place in it again. */
const REMEMBERED_MOVES = 8;
const MAX_MOVES = 500;

/**
 * Caches git's last answer while its stamp is unchanged, so that edits between a commit and the next scan do not each
 * run git.
 */
let lastAsked: GitPosition | undefined;

/** The commit that is checked out. Undefined without a repository, and before its first commit. */
export function headCommit(record: ChangeRecord): string | undefined {
  return gitPosition(record)?.head;
}

export function gitPosition(
  record: ChangeRecord,
  known = readScanState(record).git,
): GitPosition | undefined {
  if (!record.repository) return undefined;
  const current = [known, lastAsked].find((at) => at?.stamp && at.stamp === refsStamp(record, at));
  if (current) return current;

  const [branch] = linesFrom(record, ['branch', '--show-current']);
  const branches = branchTips(record);
  const stamp = refsStamp(record, { branch, branches });
  const names = ['HEAD', 'refs/stash', ...MERGING];
  const answers = linesFrom(record, ['cat-file', '--batch-check'], `${names.join('\n')}\n`);
  const [head, stash, ...merging] = answers.map((line) => /^[\da-f]{40,64}(?= )/.exec(line)?.[0]);
  lastAsked = {
    stamp,
    branch,
    branches,
    head,
    recentMoves: head ? reflog(record, 'HEAD', REMEMBERED_MOVES).map(quickHash) : [],
    stashes: stash ? reflog(record, 'refs/stash', MAX_STASHES).map(commitOf).reverse() : [],
    merging: Object.fromEntries(
      MERGING.flatMap((name, index) => (merging[index] ? [[name, merging[index]]] : [])),
    ),
  };
  return lastAsked;
}

function branchTips(record: ChangeRecord): Record<string, string> {
  const options = [
    `--count=${MAX_BRANCHES}`,
    '--sort=-committerdate',
    '--format=%(refname:lstrip=2) %(objectname)',
  ];
  return Object.fromEntries(
    linesFrom(record, ['for-each-ref', ...options, 'refs/heads']).map((line) => line.split(' ')),
  );
}

function refsStamp(
  { repository }: ChangeRecord,
  { branch, branches = {} }: Pick<GitPosition, 'branch' | 'branches'>,
): string {
  const { gitDir = '', commonDir = '' } = repository ?? {};
  // A folder's time changes whenever a branch in it is made, moved or deleted.
  const folders = new Set(['.', ...Object.keys(branches).map((name) => path.posix.dirname(name))]);
  const files = [
    ...[...folders].slice(0, MAX_BRANCH_FOLDERS).map((name) => `${commonDir}/refs/heads/${name}`),
    ...['HEAD', 'logs/HEAD', 'reftable/tables.list', ...MERGING].map((name) => `${gitDir}/${name}`),
    ...['packed-refs', 'reftable/tables.list', 'refs/stash', 'logs/refs/stash', `refs/heads/${branch}`].map(
      (name) => `${commonDir}/${name}`,
    ),
  ];
  const stamps = files.map(statOf).map((stats) => stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`);
  return quickHash(`${gitDir} ${stamps.join()}`);
}

/** When git last wrote one of its files, or 0. */
export function writtenAt({ repository }: ChangeRecord, name: string): number {
  return (repository && statOf(path.join(repository.gitDir, name))?.mtimeMs) ?? 0;
}

function linesFrom(record: ChangeRecord, args: string[], input?: string): string[] {
  return projectGit(record, args, { input }).toString().split('\n').filter(Boolean);
}

/** Newest first. Each line is the commit, the entry's time and its reason, with tabs between. */
function reflog(record: ChangeRecord, ref: string, count: number): string[] {
  const format = ['--no-show-signature', '--date=unix', '--format=%H%x09%gd%x09%gs'];
  return linesFrom(record, ['log', '--walk-reflogs', `-${count}`, ...format, ref, '--']);
}

function commitOf(line: string): string {
  return line.replace(/\s.*/s, '');
}

export interface Move {
  /** Undefined before the first commit. */
  from?: string;
  to: string;
  /** Such as `commit (amend): Fix it` or `checkout: moving from a to b`. */
  reason: string;
}

/** How HEAD has moved since it was at `before`, at the time `since`. Oldest first. */
export function movesSince(
  record: ChangeRecord,
  before: GitPosition,
  now: GitPosition,
  since: number,
): Move[] {
  const known = before.recentMoves;
  if (!now.head) return [];
  const lines = known && known.join() !== now.recentMoves?.join() ? reflog(record, 'HEAD', MAX_MOVES) : [];
  const hashes = lines.map(quickHash);
  const count = known?.length
    ? hashes.findIndex((_, at) => known.every((hash, n) => hashes[at + n] === hash))
    : lines.length;
  if (count <= 0)
    return now.head === before.head ? [] : movesWithoutReflog(record, before.head, now.head, since);
  return lines
    .slice(0, count)
    .reverse()
    .map((line, index, all) => ({
      from: index === 0 ? before.head : commitOf(all[index - 1] ?? ''),
      to: commitOf(line),
      reason: line.split('\t').slice(2).join('\t'),
    }));
}

/**
 * Infers HEAD's moves when there is no reflog. If `git commit` has run since `since`, it assumes a checkout of some
 * base followed by the commits made since then; otherwise a single checkout.
 */
function movesWithoutReflog(
  record: ChangeRecord,
  from: string | undefined,
  to: string,
  since: number,
): Move[] {
  const committedAt = writtenAt(record, 'COMMIT_EDITMSG');
  if (committedAt <= since) return [{ from, to, reason: 'checkout' }];
  const range = [`--max-age=${Math.floor(since / 1000)}`, to, ...(from ? [`^${from}`] : [])];
  const made = linesFrom(record, ['rev-list', '--first-parent', '--parents', ...range, '--']);
  const base = made.length > 0 ? made.at(-1)?.split(' ')[1] : to;
  return [
    ...(base ? [{ from, to: base, reason: 'checkout' }] : []),
    ...(base === to ? [] : [{ from: base, to, reason: 'commit' }]),
  ];
}
