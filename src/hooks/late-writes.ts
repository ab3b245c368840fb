// A call is judged before it runs, and its session can end in between. What it then writes into that session
// is in no backup, and after `--archive` it makes the session's folder anew.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { Verdict } from '../hosts/hook-event.js';
import { isUnder } from '../lib/relative-paths.js';
import { firstFew, named, plural } from '../lib/text.js';
import { transact } from '../sessions/commit/transaction.js';
import { recordEvents } from '../sessions/events.js';
import { activePeriodOf, isFinished, type Session } from '../sessions/session.js';
import { pruneEmptyFolders, readSession, sessionFolder } from '../sessions/store.js';
import { copyFile } from '../workspace/files/copy.js';
import { exists, lstatOf, makeFolder, rename, walk } from '../workspace/files.js';
import {
  EVENTS_FILE,
  firstFree,
  HISTORY_FOLDER,
  IGNORE_FILE,
  METADATA_FILE,
  SESSIONS_DIR,
  SUMMARY_FILE,
} from '../workspace/layout.js';
import { assertNoSymlink } from '../workspace/own-folders.js';
import { within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';

const MAX_LISTED = 10;
/** The guard itself writes these as a session ends, and afterwards. */
const OWN_FILES = [EVENTS_FILE, HISTORY_FOLDER, IGNORE_FILE, METADATA_FILE, SUMMARY_FILE];

/**
 * The session with this id, if the guard ended it. The archive is checked too, since a late write recreates the old
 * folder.
 */
export function endedSession({ guard, active }: CallContext, id: string | undefined): Session | undefined {
  if (!id || id === active?.id) return undefined;
  return [false, true]
    .map((archived) => readSession(sessionFolder(guard.workspace, id, archived)))
    .find((session) => isFinished(session) && session.endedAt !== undefined);
}

/** What was written to the session since it ended and since `began`, relative to its folder. */
export function writtenSince(context: CallContext, session: Session, began: number): string[] {
  const since = Math.max(began, Date.parse(session.endedAt ?? ''));
  return [...walk(writtenFolder(context, session))]
    .filter(({ name, stats }) => !stats.isDirectory() && stats.ctimeMs >= since && !isOwn(name))
    .map(({ name }) => name);
}

function isOwn(name: string): boolean {
  return OWN_FILES.some((own) => isUnder(name, own));
}

/** The session's folder at the time the agent's call was judged. */
function writtenFolder({ guard }: CallContext, { id }: Session): string {
  return path.join(guard.workspace.checkout, SESSIONS_DIR, id);
}

/** Brings the files to the ended session, logs them, backs the session up again, and says so. */
export async function keepLateWrites(
  context: CallContext,
  session: Session,
  names: string[],
): Promise<Verdict> {
  const { guard, agent, active } = context;
  const present = names.filter((name) => lstatOf(path.join(writtenFolder(context, session), name)));
  if (present.length === 0) return {};
  const files = present.map((name) => moveIntoSession(context, session, name));
  const paths = files.map((file) => within(guard.workspace.root, file));
  recordEvents(guard, session, ...paths.map((path) => ({ type: 'wrote', agent: agent.id, path }) as const));
  await backUpAgain(guard, session);
  const fact = `session-guard: ${named(session.id)} ended while a call was writing to it. It keeps ${plural(files.length, 'file')} from that call, and was backed up again.`;
  const next = active ? `The active session is ${named(active.id)}.` : 'No session is active.';
  return { notice: fact, context: [`${fact} ${next}`, ...firstFew(files, MAX_LISTED, named)].join('\n- ') };
}

function moveIntoSession(context: CallContext, session: Session, name: string): string {
  const { root, checkout, sessions } = context.guard.workspace;
  const from = path.join(writtenFolder(context, session), name);
  if (checkout === root && !session.archived) return from;
  const to = firstFree(path.join(session.path, name), exists);
  if (checkout !== root) {
    copyFile(from, to);
    return to;
  }
  makeFolder(path.dirname(to));
  rename(assertNoSymlink(from), assertNoSymlink(to));
  pruneEmptyFolders(path.dirname(from), sessions);
  return to;
}

/** The earlier backup stays. `restore` takes the newest. */
async function backUpAgain(guard: Guard, session: Session): Promise<void> {
  const { BackupDraft } = await import('../lifecycle/backup/draft.js');
  const draft = new BackupDraft(guard, session);
  try {
    await draft.write(session.metadata, '');
    await transact(guard, 'backup', () => {
      // A session that was resumed meanwhile is backed up when it next ends.
      const unchanged = activePeriodOf(readSession(session)) === activePeriodOf(session);
      return { result: undefined, steps: unchanged ? draft.publishSteps(draft.chooseName()) : [] };
    });
  } finally {
    draft.discard();
  }
}
