import path from 'node:path';
import type { Environment } from '../lib/environment.js';
import { asGuardError, GuardError, ignoringErrors } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import { parseConfig, saferConfig } from './config/parse.js';
import { type Config, DEFAULT_CONFIG } from './config.js';
import { exists, makePrivateFolder, readText, statOf } from './files.js';
import { clientLaunchDir, isSubagentWorktree } from './git/client-worktrees.js';
import { checkoutOf } from './git/worktree.js';
import {
  ARCHIVE_FOLDER,
  ARTIFACTS_FOLDER,
  BACKUPS_DIR,
  CONFIG_FILE,
  GUARD_DIR,
  METADATA_FILE,
  SESSIONS_DIR,
  STATE_DIR,
} from './layout.js';
import { protectFolders } from './own-folders.js';
import { physicalPath, upward } from './paths.js';
import { isWellFormedId } from './session-id.js';

/** Absolute paths, with links resolved in `root` and `checkout`. */
export interface Workspace {
  root: string;
  /** The same folder as `root` in the caller's git worktree. Outside a worktree it is `root`. */
  checkout: string;
  sessions: string;
  archive: string;
  backups: string;
  state: string;
}

function workspaceAt(root: string, checkout = root): Workspace {
  protectFolders(root);
  protectFolders(checkout);
  return layoutAt(root, checkout);
}

/** The folders of a workspace that has been opened already. */
export function layoutAt(root: string, checkout = root): Workspace {
  return {
    root,
    checkout,
    sessions: path.join(root, SESSIONS_DIR),
    archive: path.join(root, SESSIONS_DIR, ARCHIVE_FOLDER),
    backups: path.join(root, BACKUPS_DIR),
    state: path.join(root, STATE_DIR),
  };
}

/** `directory` is `-C`. Without it: the nearest guarded folder, the git top level, the variable, `cwd`. */
export function findWorkspace(cwd: string, env: Environment, directory?: string): Workspace {
  if (directory !== undefined) return sharing(outsideSessions(realFolder(cwd, directory, '-C')), env);
  const guarded = findGuarded(cwd, env);
  if (guarded) return guarded;
  const start = outsideSessions(physicalPath(cwd));
  const top = checkoutOf(start)?.top;
  if (top) return sharing(top, env);
  const named = env.SESSION_GUARD_ROOT;
  return workspaceAt(named ? outsideSessions(realFolder(cwd, named, 'SESSION_GUARD_ROOT')) : start);
}

/** The nearest workspace upward that has `.session-guard/`, in this worktree or in the main checkout. */
export function findGuarded(cwd: string, env: Environment): Workspace | undefined {
  const start = outsideSessions(physicalPath(cwd));
  const checkout = checkoutOf(start);
  for (const folder of upward(start)) {
    const counterpart = checkout?.inMain(folder);
    if (isGuarded(folder) || (counterpart && isGuarded(counterpart))) return sharing(folder, env);
  }
  return undefined;
}

export function isGuarded(folder: string): boolean {
  return statOf(path.join(folder, GUARD_DIR))?.isDirectory() ?? false;
}

/** The workspace for `folder`: itself, or the main checkout's if it is in a worktree that shares sessions. */
function sharing(folder: string, env: Environment): Workspace {
  const checkout = checkoutOf(folder);
  const main = checkout?.inMain(folder);
  if (!checkout || !main) return workspaceAt(folder);
  const configured = exists(path.join(folder, CONFIG_FILE)) ? folder : main;
  if (!keepsWorktreesSeparate(configured)) return workspaceAt(main, folder);
  if (!isSubagentWorktree(checkout.top)) return workspaceAt(folder);
  // A subagent's worktree inherits from wherever its parent was launched, which may be another worktree.
  const launchDir = env.SESSION_GUARD_ROOT ?? clientLaunchDir(env);
  const parent = launchDir ? findGuarded(launchDir, {}) : undefined;
  return workspaceAt(parent?.root ?? main, folder);
}

function keepsWorktreesSeparate(root: string): boolean {
  // A bad config is reported by whoever reads it next, once there is a workspace to name.
  return ignoringErrors(() => readConfig(workspaceAt(root), undefined, true).worktrees) === 'separate';
}

/** Steps out of any session that `folder` is in, so that no `sessions/` is ever made inside one. */
function outsideSessions(folder: string): string {
  const isSessionsFolder =
    path.basename(folder) === SESSIONS_DIR && isGuarded(path.dirname(folder)) && !isGuarded(folder);
  let outermost = isSessionsFolder ? path.dirname(folder) : folder;
  for (const candidate of upward(folder)) {
    const parent = path.dirname(candidate);
    const holder = path.basename(parent) === ARCHIVE_FOLDER ? path.dirname(parent) : parent;
    if (path.basename(holder) !== SESSIONS_DIR) continue;
    const holds = (name: string): boolean => exists(path.join(candidate, name));
    const isSession =
      isWellFormedId(path.basename(candidate)) ||
      (!holds(GUARD_DIR) && !holds('.git') && (holds(METADATA_FILE) || holds(ARTIFACTS_FOLDER)));
    if (isSession) outermost = path.dirname(holder);
  }
  return outermost;
}

function realFolder(cwd: string, directory: string, source: string): string {
  const folder = path.resolve(cwd, directory);
  if (statOf(folder)?.isDirectory()) return physicalPath(folder);
  throw new GuardError('usage', `${source} names ${folder}, which is not a folder.`);
}

export function readConfig({ root }: Workspace, warn?: (message: string) => void, lenient = false): Config {
  const file = path.join(root, CONFIG_FILE);
  const text = readText(file, LIMITS.configBytes);
  return text === undefined ? DEFAULT_CONFIG : parseConfig(text, file, warn, lenient);
}

/**
 * The config, with safe values for whatever cannot be read. A typo must neither switch the guard off nor enable
 * something that the config may have disabled.
 */
export function usableConfig(workspace: Workspace, warn: (message: string) => void): Config {
  try {
    return readConfig(workspace, warn, true);
  } catch (error) {
    warn(
      `${asGuardError(error).message} Until that is fixed the default rules apply, and conversations wait to be recorded.`,
    );
    return saferConfig();
  }
}

/** A path under `state/`, which is made, ignoring itself in git, if it is not there. */
export function stateFile(workspace: Workspace, ...names: string[]): string {
  makePrivateFolder(workspace.state);
  return path.join(workspace.state, ...names);
}

/** A path as notes under `state/` hold it, so that they outlast a rename or another mount of the workspace. */
export function storedPath({ root }: Workspace, file: string): string {
  return path.relative(root, file);
}
