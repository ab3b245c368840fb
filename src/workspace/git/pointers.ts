// Reads the small files by which git links a checkout to its repository. The clients' plugins bundle this module.
import fs from 'node:fs';
import path from 'node:path';
import { ignoringErrors } from '../../lib/errors.js';
import { physicalPath, tryStat } from '../paths.js';

/** A checkout whose `.git` is a file. */
export interface LinkedCheckout {
  top: string;
  gitDir: string;
  /** The git folder that all checkouts share. It is `gitDir` itself unless `git worktree add` made this one. */
  common: string;
}

/** The trimmed text of one of git's small files. Undefined unless it is a regular file that this user can read. */
export function readGitFile(...names: string[]): string | undefined {
  const file = path.join(...names);
  return tryStat(file)?.isFile() ? ignoringErrors(() => fs.readFileSync(file, 'utf8').trim()) : undefined;
}

export function linkedCheckoutAt(top: string): LinkedCheckout | undefined {
  const named = /^gitdir: (.+)$/m.exec(readGitFile(top, '.git') ?? '')?.[1];
  if (!named) return undefined;
  const gitDir = physicalPath(path.resolve(top, named.trim()));
  const common = readGitFile(gitDir, 'commondir');
  return { top, gitDir, common: common ? physicalPath(path.resolve(gitDir, common)) : gitDir };
}
