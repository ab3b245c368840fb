// An agent in a worktree writes artifacts inside it, and a subagent's worktree is deleted when it ends. So each
// artifact is delivered (copied to the real session) after the call, and any that were missed at the turn's end.
import path from 'node:path';
import { isUnder } from '../lib/relative-paths.js';
import { recordEvents } from '../sessions/events.js';
import { isSessionFolder } from '../sessions/store.js';
import { copyFile } from '../workspace/files/copy.js';
import { exists, lstatOf, makeFolder, writeInPlace } from '../workspace/files.js';
import { gitSync, namesIn } from '../workspace/git.js';
import {
  ARTIFACT_KINDS,
  ARTIFACTS_FOLDER,
  HISTORY_FOLDER,
  IGNORE_FILE,
  mergedPath,
  SESSIONS_DIR,
} from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from './call-context.js';
import { keepIgnored } from './ignored-files.js';
import { ownRedirect, reserveRedirect, settleRedirect } from './redirects.js';

/** In a worktree, creates the artifact folders that the briefing names. */
export function makeArtifactFolders({ active, writableSessionDir }: CallContext): void {
  if (!writableSessionDir || writableSessionDir === active?.path) return;
  for (const kind of ARTIFACT_KINDS) makeFolder(path.join(writableSessionDir, ARTIFACTS_FOLDER, kind));
}

/**
 * Copies a file from the worktree's session folder to the real one, and returns where. Undefined for any other file.
 */
export function deliverFile(callContext: CallContext, file: string): string | undefined {
  const { active, writableSessionDir } = callContext;
  const inner =
    writableSessionDir && writableSessionDir !== active?.path ? within(writableSessionDir, file) : undefined;
  if (!writableSessionDir || !inner || !exists(file)) return undefined;
  // The copies stay out of git, or merging the worktree's branch would collide with the originals.
  const ignore = path.join(writableSessionDir, IGNORE_FILE);
  if (!exists(ignore)) writeInPlace(ignore, '*\n');
  return deliver(callContext, file, inner);
}

function deliver(callContext: CallContext, file: string, inner: string): string {
  const { workspace } = callContext.guard;
  const to = path.join(callContext.active?.path ?? '', inner);
  // The worktree is the writer here, so that every agent in it updates the same copy.
  const request = { agent: workspace.checkout, from: file, to, rule: 'worktree' };
  const redirect = reserveRedirect(workspace, request);
  keepIgnored(callContext, file, redirect.to);
  copyFile(file, redirect.to, { replace: exists(redirect.to) });
  settleRedirect(workspace, redirect);
  return redirect.to;
}

/** Delivers what the hooks did not see being written, such as a script's output. */
export function deliverRest(callContext: CallContext): undefined {
  const { guard, active, agent } = callContext;
  const { root, checkout } = guard.workspace;
  if (!active || checkout === root) return;
  const folders = [SESSIONS_DIR, ...(exists(path.join(root, ARTIFACTS_FOLDER)) ? [] : [ARTIFACTS_FOLDER])];
  const present = folders.filter((folder) => exists(path.join(checkout, folder)));
  if (present.length === 0) return;

  // Ignored files are listed too. What git checked out, and nobody changed, is no artifact of this work.
  const listed = gitSync(checkout, 'ls-files', '-z', '--others', '--modified', '--', ...present);
  for (const relative of new Set(namesIn(listed))) {
    const file = path.join(checkout, relative);
    const inner = placeInSession(callContext, relative);
    const stats = lstatOf(file);
    if (inner === undefined || !(stats?.isFile() || stats?.isSymbolicLink())) continue;
    const delivered = ownRedirect(guard.workspace, checkout, file);
    if (delivered && (lstatOf(delivered.to)?.ctimeMs ?? Infinity) >= stats.ctimeMs) continue;
    const landed = within(root, deliver(callContext, file, inner));
    recordEvents(guard, active, { type: 'wrote', agent: agent.id, path: landed });
  }
}

function placeInSession({ guard, active }: CallContext, relative: string): string | undefined {
  if (isUnder(relative, ARTIFACTS_FOLDER)) return relative;
  const [, id = '', ...rest] = relative.split('/');
  const inner = rest.join('/');
  const folder = { id, path: path.join(guard.workspace.checkout, SESSIONS_DIR, id), archived: false };
  if (inner === '' || inner === IGNORE_FILE || isUnder(inner, HISTORY_FOLDER)) return undefined;
  return id === active?.id || isSessionFolder(folder) ? mergedPath(id, inner) : undefined;
}
