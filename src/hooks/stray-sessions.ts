import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { Verdict } from '../hosts/hook-event.js';
import { firstFew, inlineList, named, plural } from '../lib/text.js';
import { hasPendingIntent } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import { readEvents, recordEvents } from '../sessions/events.js';
import { readPointer } from '../sessions/pointer.js';
import { problemsOf } from '../sessions/scan.js';
import type { Session, SessionFolder } from '../sessions/session.js';
import { listSessionFolders, readSession, scanSessions } from '../sessions/store.js';
import { readLatest, writeLatest } from '../workspace/files/latest-value.js';
import { lstatOf, statOf, walk } from '../workspace/files.js';
import { trackedFiles } from '../workspace/git.js';
import { METADATA_FILE } from '../workspace/layout.js';
import { shownFolder, tryStat, within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { mergeInto } from '../writes/merge-session.js';
import { leaveForwarding } from '../writes/redirects.js';
import { combine } from './call.js';

const MAX_LISTED = 10;
const MAX_FORWARDED = 200;
/** With more sessions than this, looking at each takes too long to do after every command, and waits for a prompt. */
const MAX_CHECKED_EACH_TIME = 1000;

/** Holds the number of sessions. Its modification time is when all of them were last checked. */
const checkFile = ({ state }: Workspace): string => path.join(state, 'sessions-checked');

export interface ShellCall {
  /** By the file system's clock. */
  began: number;
  command: string;
  /** It ran a git command that can bring files. */
  byGit: boolean;
}

/**
 * After a shell call, finds what its command line did not show: a new session folder, which is merged into the
 * active session, or a second session marked active, which is reported.
 */
export async function handleStraySessions(callContext: CallContext, call: ShellCall): Promise<Verdict> {
  const { guard, active, workspaceActive } = callContext;
  const { workspace } = guard;
  const touched = (file: string): boolean => (statOf(file)?.mtimeMs ?? 0) >= call.began;
  const foldersChanged = touched(workspace.sessions);
  const count = readLatest<{ count: number }>(checkFile(workspace))?.count ?? 0;
  const checksAll = count <= MAX_CHECKED_EACH_TIME || foldersChanged || call.command.includes('metadata');
  if (!active || !checksAll) return {};
  const suspects = listSessionFolders(workspace).filter(
    ({ id }) => id !== active.id && id !== workspaceActive?.id,
  );
  if (suspects.length === 0) return {};
  // Another process may be starting a session, whose folder looks hand-made until that finishes. So finish it first.
  if (hasPendingIntent(workspace)) await transact(guard, 'scan', () => ({ result: undefined }));
  const activeNow = readPointer(workspace);

  const verdicts: Verdict[] = [];
  const brought: string[] = [];
  for (const folder of suspects) {
    if (folder.id === activeNow) continue;
    const isNew = foldersChanged && isWhollyNew(folder, call.began);
    if (!isNew && !touched(path.join(folder.path, METADATA_FILE))) continue;
    const openedByGuard = isNew && wasOpenedByGuard(folder);
    if (isNew && !openedByGuard && !call.byGit && trackedFiles(folder.path).length === 0) {
      verdicts.push(await mergeStraySession(guard, folder, active));
    } else if (workspaceActive && readSession(folder).status === 'active')
      verdicts.push(reportSecondActive(callContext, folder, workspaceActive));
    else if (isNew && !openedByGuard) brought.push(folder.id);
  }
  if (brought.length > 0) {
    const names = inlineList(brought, MAX_LISTED);
    verdicts.push({
      context: `session-guard: git brought ${plural(brought.length, 'session folder')} (${names}), left as it came. The active session is still ${active.id}.`,
    });
  }
  return combine(...verdicts);
}

/** Whether the folder and all in it were made since `began`. It uses ctime, which `cp -p` cannot preserve. */
function isWhollyNew(folder: SessionFolder, began: number): boolean {
  const stats = lstatOf(folder.path);
  // A birth time of zero means that the file system keeps none.
  if (!stats || stats.ctimeMs < began || (stats.birthtimeMs > 0 && stats.birthtimeMs < began)) return false;
  for (const entry of walk(folder.path)) if (entry.stats.ctimeMs < began) return false;
  return true;
}

/** A session that the guard opened has its own id in its events. A copy of one has the original's. */
function wasOpenedByGuard(folder: SessionFolder): boolean {
  const openings = ['started', 'resumed', 'restored'];
  return readEvents(folder).events.some(
    ({ type, session }) => openings.includes(type) && session === folder.id,
  );
}

async function mergeStraySession(guard: Guard, folder: SessionFolder, active: Session): Promise<Verdict> {
  const { workspace } = guard;
  const moves = await mergeInto(guard, folder, active);
  for (const { from, to } of moves.slice(0, MAX_FORWARDED)) leaveForwarding(workspace, from, to);
  const lines = firstFew(
    moves,
    MAX_LISTED,
    ({ from, to }) => `${named(within(workspace.root, from) ?? from)} is now ${named(to)}`,
  );
  const head = `session-guard: that command made a second session, ${folder.id}. It was folded into the active one, ${active.id}, with every file kept. Put artifacts under ${shownFolder(active.path, 'artifacts')}.`;
  return { context: [head, ...lines].join('\n- ') };
}

function reportSecondActive({ guard, agent }: CallContext, other: SessionFolder, active: Session): Verdict {
  const change = { agent: agent.id, session: other.id, reason: 'active' };
  recordEvents(guard, active, { type: 'status-changed', ...change });
  const fact = `session-guard: the status of ${other.id} now says active, which session-guard did not do. ${active.id} stays in charge.`;
  return { context: `${fact} Keep working there.`, notice: `${fact} See: session-guard doctor` };
}

/** Reads every session if one has come, gone or been edited since the last time, and reports the first problem. */
export function reportSessionProblems({ guard: { workspace }, workspaceActive }: CallContext): Verdict {
  const checkedAt = statOf(checkFile(workspace))?.mtimeMs ?? 0;
  const hasChanged = (file: string): boolean => (tryStat(file)?.mtimeMs ?? 0) >= checkedAt;
  const wasEdited = ({ id, path: folder }: SessionFolder): boolean =>
    id !== workspaceActive?.id && hasChanged(`${folder}${path.sep}${METADATA_FILE}`);
  if (!hasChanged(workspace.sessions) && !listSessionFolders(workspace).some(wasEdited)) return {};
  const scanned = scanSessions(workspace);
  writeLatest(checkFile(workspace), { count: scanned.sessions.length });
  const [problem] = problemsOf(scanned, undefined);
  return problem ? { notice: `session-guard: ${problem.message} See: session-guard doctor` } : {};
}
