import path from 'node:path';
import { exists, listFolder, lstatOf } from './files.js';
import { EVENTS_FILE, GUARD_DIR, SESSIONS_DIR, STATE_DIR } from './layout.js';
import { type LinkedCheckout, readGitFile } from './repository.js';

type Preference = (checkout: LinkedCheckout, folder: string) => boolean;

/**
 * Strongest first. Only the chosen checkout ever gets `state/` and event logs, which git never carries, so the
 * choice is stable whatever worktrees and branches come later.
 */
const PREFERENCES: Preference[] = [
  (_, folder) => (lstatOf(path.join(folder, STATE_DIR, 'active'))?.size ?? 0) > '\n'.length,
  (_, folder) => exists(path.join(folder, STATE_DIR)),
  (_, folder) => holdsRecords(path.join(folder, SESSIONS_DIR)),
  (_, folder) => exists(path.join(folder, GUARD_DIR)),
  ({ gitDir, common }) => gitDir === common && !isBare(common),
  ({ gitDir, common }) => gitDir !== common,
  ({ gitDir, common }) => readGitFile(gitDir, 'HEAD') === readGitFile(common, 'HEAD'),
];

/**
 * Which checkout keeps the sessions of the folder at `relative`, where git names no main checkout: in a bare
 * repository, a submodule, or one made with `--separate-git-dir`. Every checkout gets the same answer.
 */
export function chooseSessionCheckout(
  checkouts: LinkedCheckout[],
  relative: string,
): LinkedCheckout | undefined {
  let left = checkouts;
  for (const prefers of PREFERENCES) {
    if (left.length < 2) break;
    const preferred = left.filter((checkout) => prefers(checkout, path.join(checkout.top, relative)));
    if (preferred.length > 0) left = preferred;
  }
  return left[0];
}

function holdsRecords(sessions: string): boolean {
  return listFolder(sessions).some(({ name }) => exists(path.join(sessions, name, EVENTS_FILE)));
}

function isBare(common: string): boolean {
  return /^\s*bare\s*=\s*true/im.test(readGitFile(common, 'config') ?? '');
}
