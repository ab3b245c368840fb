// Answers the questions that the reading of a git command puts to the workspace's repository.

import path from 'node:path';
import { isTimeout, projectGit } from '../changes/store/git.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import type { Difference, GitWorld, Operation, Repository } from '../shell/git/types.js';
import { exists, readText, statOf } from '../workspace/files.js';
import { parseStatus, STATUS_COMMAND, versionOf } from '../workspace/git/status.js';
import { namesIn } from '../workspace/git.js';
import { physicalPath, within } from '../workspace/paths.js';

/** Past this a destructive call is stopped once, and any other passes with a warning. */
const TIMEOUT_MS = 5000;
const LARGEST_PATCH = 4 * 1024 * 1024;

/** Git has no command that reports these, and its own prompt script looks for the same files. */
const STATE_FILES: Partial<Record<Operation, string[]>> = {
  rebase: ['rebase-merge', 'rebase-apply/rebasing'],
  am: ['rebase-apply/applying'],
  bisect: ['BISECT_LOG'],
};
/** These are refs, which need not be files. */
const STATE_REFS: Partial<Record<Operation, string>> = {
  merge: 'MERGE_HEAD',
  'cherry-pick': 'CHERRY_PICK_HEAD',
  revert: 'REVERT_HEAD',
};

/** Opens the checkouts of the workspace's own repository. No other holds recorded work, so no other is asked. */
export function gitWorld(own: ChangeRecord): GitWorld {
  const opened = new Map<string, Repository>();
  const recordAt = (checkout: string): ChangeRecord => locateRecord({ root: checkout, checkout }, own.env);
  return {
    open({ cwd, gitDir, workTree }) {
      if (!statOf(cwd)?.isDirectory()) return undefined;
      const folder = physicalPath(cwd);
      const named = workTree ? physicalPath(workTree) : gitDir && folder;
      const found = recordAt(gitDir && named ? named : folder).repository;
      if (!found || found.commonDir !== own.repository?.commonDir) return undefined;
      if ((named && named !== found.top) || (gitDir && physicalPath(gitDir) !== found.gitDir))
        return undefined;
      const repository = opened.get(found.top) ?? repositoryReader(recordAt(found.top), found);
      opened.set(found.top, repository);
      const inner = within(found.top, folder);
      return { repository, prefix: inner ? `${inner}/` : '' };
    },
    readText(file) {
      const stats = statOf(file);
      return stats?.isFile() && stats.size <= LARGEST_PATCH ? readText(file) : undefined;
    },
  };
}

function repositoryReader(
  record: ChangeRecord,
  { top, gitDir }: NonNullable<ChangeRecord['repository']>,
): Repository {
  const answers = new Map<string, string>();
  const git = (args: string[], input?: string): string => {
    const key = JSON.stringify([args, input]);
    const answer = answers.get(key) ?? projectGit(record, args, { input, timeout: TIMEOUT_MS }).toString();
    answers.set(key, answer);
    return answer;
  };
  const resolve = (revision: string): string | undefined => {
    if (/[\n\0]/.test(revision)) return undefined;
    try {
      const found = git(['cat-file', '--batch-check'], `${revision}^{commit}\n${revision}^{tree}\n`);
      return /^([\da-f]+) (?:commit|tree) \d+$/m.exec(found)?.[1];
    } catch (error) {
      // Git exits on some revisions that name nothing, such as `stash@{9}` or a missing upstream.
      if (isTimeout(error)) throw error;
      return undefined;
    }
  };
  return {
    top,
    resolve,
    // A path that ends in a slash is a repository of its own.
    status: () =>
      parseStatus(git([...STATUS_COMMAND, '--ignore-submodules=all'])).filter(
        (file) => !file.path.endsWith('/'),
      ),
    tracked: () => namesIn(git(['ls-files', '-z'])),
    remoteBranch(name) {
      const branches = git(['for-each-ref', '--format=%(objectname) %(refname:lstrip=3)', 'refs/remotes']);
      const [only, another] = branches.split('\n').filter((line) => line.replace(/^\S+ /, '') === name);
      return another ? undefined : only?.split(' ')[0];
    },
    differences(from, to) {
      const base = from ?? git(['hash-object', '-t', 'tree', '--stdin'], '').trim();
      return parseDifferences(
        git(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules', base, to]),
      );
    },
    config(key) {
      const entry = namesIn(git(['config', '-z', '--list'])).findLast((text) => text.split('\n')[0] === key);
      return entry === key ? 'true' : entry?.slice(key.length + 1);
    },
    isInProgress(operation) {
      const ref = STATE_REFS[operation];
      if (ref) return resolve(ref) !== undefined;
      return Boolean(STATE_FILES[operation]?.some((name) => exists(path.join(gitDir, name))));
    },
    stashes: () => git(['stash', 'list', '--format=%H']).split('\n').filter(Boolean),
    branch: () => git(['branch', '--show-current']).trim() || undefined,
    worktrees: () => linkedWorktrees(record),
  };
}

export function linkedWorktrees(record: ChangeRecord): string[] {
  // Most repositories have none, and then git need not be started.
  if (!record.repository || !exists(path.join(record.repository.commonDir, 'worktrees'))) return [];
  const listed = projectGit(record, ['worktree', 'list', '--porcelain'], { timeout: TIMEOUT_MS }).toString();
  // The first is the main checkout.
  return [...listed.matchAll(/^worktree (.+)$/gm)]
    .slice(1)
    .map(([, top = '']) => physicalPath(path.resolve(top)));
}

function parseDifferences(output: string): Difference[] {
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, fromMode, toMode, fromBlob, toBlob, name = '']) => ({
      path: name,
      from: versionOf(fromMode, fromBlob),
      to: versionOf(toMode, toBlob),
    }),
  );
}
