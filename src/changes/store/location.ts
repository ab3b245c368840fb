import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { exists, listFolder } from '../../workspace/files.js';
import { type Repository, recordFolder, repositoryHolding } from '../../workspace/git/repository.js';
import { mainCheckoutFrom } from '../../workspace/git/worktree.js';
import type { Workspace } from '../../workspace/workspace.js';

export type { Repository };

/** A workspace's record of changes, as seen from one of its checkouts. */
export interface ChangeRecord {
  /** The workspace's own folder. */
  root: string;
  /** The folder whose files are recorded. */
  checkout: string;
  /** Its path again if it is a linked worktree, which is how the log tells checkouts apart. */
  worktree?: string;
  repository?: Repository;
  /** The private git directory, shared by all checkouts: objects, the log and prompts. */
  store: string;
  /** In the store, what belongs to this checkout alone: its snapshot and its open calls. */
  local: string;
  env: Environment;
}

/** Where the record lives while there is no repository. */
export function storeWithoutRepository(root: string): string {
  return recordFolder(root, undefined);
}

/** Creates nothing. Under `.git`, the store is out of the reach of `git clean`, `git stash` and a commit. */
export function locateRecord(
  { root, checkout }: Pick<Workspace, 'root' | 'checkout'>,
  env: Environment,
): ChangeRecord {
  const repository = repositoryHolding(checkout);
  const store = recordFolder(root, repository);
  const linked = repository && repository.gitDir !== repository.commonDir;
  const local = path.join(
    store,
    'checkouts',
    linked ? `worktree-${path.basename(repository.gitDir)}` : 'main',
  );
  return { root, checkout, worktree: linked ? checkout : undefined, repository, store, local, env };
}

/** Every checkout that the store has a folder for. Only `local` differs between them. */
export function allCheckouts(record: ChangeRecord): ChangeRecord[] {
  const parent = path.dirname(record.local);
  return listFolder(parent).map(({ name }) => ({ ...record, local: path.join(parent, name) }));
}

/** Where git keeps the state of a linked worktree. Undefined for the main checkout. */
export function worktreeGitDir({ local, repository }: ChangeRecord): string | undefined {
  const name = /^worktree-(.+)$/s.exec(path.basename(local))?.[1];
  return name && repository && path.join(repository.commonDir, 'worktrees', name);
}

/** The same record, from the checkout that a change happened in. Undefined if that is gone. */
export function recordAt(record: ChangeRecord, worktree: string | undefined): ChangeRecord | undefined {
  const { repository } = record;
  if (worktree === record.worktree) return record;
  if (!repository) return undefined;
  const main = worktree ? undefined : mainCheckoutFrom(repository.top);
  const checkout = main ? path.resolve(main, repository.prefix) : worktree;
  if (!checkout) return undefined;
  const other = locateRecord({ root: record.root, checkout }, record.env);
  return other.store === record.store && other.worktree === worktree ? other : undefined;
}

/** Where the files of a checkout are restored: there, or in the present one if it is gone. */
export function checkoutFor(record: ChangeRecord, worktree: string | undefined): ChangeRecord {
  const found = recordAt(record, worktree);
  return found && exists(found.checkout) ? found : record;
}
