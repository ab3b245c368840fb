// Finds a repository from git's own files, because starting git would cost more than the rest of a hook.
// `files.ts` depends on this module, so it calls `fs` directly.
import fs from 'node:fs';
import path from 'node:path';
import { oncePerCall } from '../../lib/caller.js';
import { STATE_DIR } from '../layout.js';
import { upward, within } from '../paths.js';
import { linkedCheckoutAt } from './pointers.js';

/** The repository that holds a folder. */
export interface Repository {
  top: string;
  /** The checkout's own git folder, with its HEAD and index. */
  gitDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
  /** The folder's path in the repository: empty, or ending in a slash. */
  prefix: string;
}

/** Like git, this passes over a `.git` that is not a repository. */
export const repositoryHolding = oncePerCall((folder: string): Repository | undefined => {
  for (const top of upward(folder)) {
    const dotGit = path.join(top, '.git');
    if (!fs.existsSync(dotGit)) continue;
    const { gitDir, common: commonDir } = linkedCheckoutAt(top) ?? { gitDir: dotGit, common: dotGit };
    if (!fs.existsSync(path.join(gitDir, 'HEAD')) || !fs.existsSync(path.join(commonDir, 'objects')))
      continue;
    const inner = within(top, folder);
    return { top, gitDir, commonDir, prefix: inner ? `${inner}/` : '' };
  }
  return undefined;
});

/** Where the change record of the workspace at `root` is stored. */
export function recordFolder(root: string, repository: Repository | undefined): string {
  return repository
    ? path.join(repository.commonDir, 'session-guard', repository.prefix, '.changes')
    : path.join(root, STATE_DIR, 'changes');
}
