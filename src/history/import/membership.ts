import path from 'node:path';
import type { Thread } from '../../hosts/transcript-format.js';
import { ignoringErrors } from '../../lib/errors.js';
import { physicalPath, within } from '../../workspace/paths.js';
import { findGuarded, type Workspace } from '../../workspace/workspace.js';

/** Tells whether a conversation ran in this workspace or a worktree that shares it, and not in one nested in it. */
export function membershipTest(workspace: Workspace): (thread: Thread) => boolean {
  const { createHash } = process.getBuiltinModule('node:crypto');
  const homes = [workspace.root, workspace.checkout];
  const hashes = homes.map((folder) => createHash('sha256').update(folder).digest('hex'));
  const verdicts = new Map<string, boolean>();
  const judge = (cwd: string): boolean => {
    const isUnder = (folder: string): boolean => homes.some((home) => within(home, folder) !== undefined);
    // A folder that cannot be looked into is judged by its name.
    const guarded = ignoringErrors(() => findGuarded(cwd, {})?.root);
    if (guarded && isUnder(guarded)) return guarded === workspace.root;
    return isUnder(physicalPath(cwd));
  };
  return ({ cwd, cwdHash = '', relayed }) => {
    if (relayed) return false;
    if (!cwd || !path.isAbsolute(cwd)) return hashes.includes(cwdHash);
    if (!verdicts.has(cwd)) verdicts.set(cwd, judge(cwd));
    return verdicts.get(cwd) === true;
  };
}
