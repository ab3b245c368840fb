import path from 'node:path';
import { lastWriteOf } from '../claims/store.js';
import type { FileChange } from '../hosts/hook-event.js';
import { wiringFiles } from '../hosts/registry.js';
import { perCall } from '../lib/caller.js';
import { keptRoot } from '../lib/environment.js';
import { isUnder } from '../lib/relative-paths.js';
import { isSessionFolder, sessionFolder } from '../sessions/store.js';
import { exists, listFolder, lstatOf, readText, statOf, walk } from '../workspace/files.js';
import { recordFolder, repositoryHolding } from '../workspace/git/repository.js';
import { ARTIFACTS_FOLDER, GUARD_DIR, SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CallContext } from './call-context.js';
import type { WriteFacts } from './rules/table.js';

const MAX_FILES_CHECKED = 500;

export interface Target {
  /** Where the change would really happen. */
  file: string;
  /** Relative to the workspace, or to the worktree that stands in for it; undefined outside both. */
  relative?: string;
}

const resolvedPaths = perCall(() => new Map<string, string>());

/** A hook call follows each path's links once, however many rules ask about it. */
function resolved(file: string): string {
  const physical = resolvedPaths()?.get(file) ?? physicalPath(file);
  resolvedPaths()?.set(file, physical);
  return physical;
}

/** Removing a link removes the link. Every other change goes through it. */
export function locate(workspace: Workspace, given: string, cwd: string, removing = false): Target {
  const absolute = path.resolve(cwd, given);
  const keepsLink = removing && lstatOf(absolute)?.isSymbolicLink();
  const file = keepsLink
    ? path.join(resolved(path.dirname(absolute)), path.basename(absolute))
    : resolved(absolute);
  // `sessions/` may itself be a link to a folder elsewhere.
  const inSessions = within(resolved(workspace.sessions), file);
  if (inSessions !== undefined) return { file, relative: path.posix.join(SESSIONS_DIR, inSessions) };
  return { file, relative: within(workspace.checkout, file) ?? within(workspace.root, file) };
}

export function writeFacts(
  callContext: CallContext,
  change: FileChange,
  { file, relative }: Target,
  cwd: string,
): WriteFacts {
  const { workspace } = callContext.guard;
  const removing = change.action === 'remove';
  let foldsCase: boolean | undefined;
  const foldCase = (name: string): string => {
    if (name === name.toLowerCase()) return name;
    foldsCase ??= exists(path.join(workspace.root, GUARD_DIR.toUpperCase()));
    return foldsCase ? name.toLowerCase() : name;
  };
  return {
    change,
    // A worktree holds only copies, so cleaning or removing one loses no session.
    relative: removing && file === workspace.checkout && file !== workspace.root ? undefined : relative,
    exists: exists(file),
    isEmptyFolder: () => Boolean(lstatOf(file)?.isDirectory()) && listFolder(file).length === 0,
    holdsOthersWork: () => holdsOthersWork(callContext, file),
    renamesProjectFile() {
      const source =
        change.movedFrom === undefined ? undefined : locate(workspace, change.movedFrom, cwd, true);
      return source?.relative !== undefined && !isUnder(source.relative, SESSIONS_DIR) && exists(source.file);
    },
    holdsWorkspace: removing && within(file, workspace.root) !== undefined,
    hitsStore: () => hitsStore(callContext, change, file),
    activeId: callContext.active?.id,
    damaged: callContext.damaged,
    config: callContext.guard.config,
    subagent: callContext.agent.subagent,
    foldCase,
    isNonSessionEntry(name, archived) {
      const folder = sessionFolder(workspace, name, archived);
      const stats = lstatOf(folder.path);
      return stats !== undefined && !(stats.isDirectory() && isSessionFolder(folder));
    },
    projectHasArtifactsFolder: () => exists(path.join(workspace.checkout, ARTIFACTS_FOLDER)),
    currentText: () => textOf(file),
    wiring: () => wiringAt(callContext, [file, path.resolve(cwd, change.path)], removing),
  };
}

function hitsStore({ guard }: CallContext, change: FileChange, file: string): boolean {
  const removing = change.action === 'remove';
  // Fast path: git never removes its own store, and most written paths are clearly elsewhere.
  if (change.byGit || (!removing && !/\.git|session-guard/.test(file))) return false;
  const repository = repositoryHolding(guard.workspace.checkout);
  const store = recordFolder(guard.workspace.root, repository);
  const stores = [store, keptRoot(guard.env) ?? store];
  if (stores.some((folder) => within(folder, file) !== undefined)) return true;
  if (!removing) return false;
  const history = ['objects', 'refs', 'reftable', 'packed-refs', 'HEAD'].flatMap((name) =>
    repository ? path.join(repository.commonDir, name) : [],
  );
  // A worktree's `.git` is a file. It may go with the worktree, but not alone.
  if (repository && file === path.join(repository.top, '.git')) return true;
  return [...stores, ...history].some((kept) => within(file, kept) !== undefined && exists(kept));
}

function holdsOthersWork({ guard, agent }: CallContext, target: string): boolean {
  const isOthers = (file: string): boolean =>
    (lastWriteOf(guard.workspace, file)?.agent ?? agent.id) !== agent.id;
  if (!lstatOf(target)?.isDirectory()) return isOthers(target);
  let looked = 0;
  for (const entry of walk(target)) {
    if (isOthers(entry.path)) return true;
    if (++looked >= MAX_FILES_CHECKED) break;
  }
  return false;
}

function textOf(file: string): string {
  return (statOf(file)?.isFile() && readText(file)) || '';
}

/** The clients' settings that are, or with `deep` are under, one of `names`: a path before and after links. */
function wiringAt({ guard }: CallContext, names: string[], deep: boolean): ReturnType<WriteFacts['wiring']> {
  // Every client keeps its settings under a dot-folder, and most paths have none.
  if (!names.some((name) => name.includes(`${path.sep}.`))) return [];
  const { root, checkout } = guard.workspace;
  const bases = [
    ['project', root],
    ['project', checkout],
    ['user', guard.env.HOME || guard.env.USERPROFILE],
  ] as const;
  return bases.flatMap(([scope, base]) =>
    wiringFiles(scope).flatMap(({ kind, file }) => {
      if (base === undefined) return [];
      const wired = path.join(base, file);
      const touched = names.some((name) => name === wired || (deep && within(name, wired) !== undefined));
      return touched ? [{ kind, text: textOf(wired) }] : [];
    }),
  );
}
