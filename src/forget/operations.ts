import type { Guard } from '../agents/guard.js';
import { saveMarker } from '../history/forgotten/markers.js';
import { listJournals } from '../history/journal/files.js';
import { journalsInScope } from '../history/queries.js';
import { queueRemovals } from '../history/sinks/removals.js';
import { asGuardError, GuardError } from '../lib/errors.js';
import { quoted } from '../lib/text.js';
import { purgeRecallIndex } from '../recall/purge.js';
import { requireAdministrator } from '../sessions/active.js';
import { allSessionFolders } from '../sessions/store.js';
import { acquireLockFile } from '../workspace/files/lock-file.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import { erase, type ForgetReport } from './erase.js';
import { conversationEraser, textEraser } from './eraser.js';

const TEXT_LENGTH = { least: 8, most: 100_000 };

/** Exactly one of the two. A unique part of a conversation's id will do. */
export interface ForgetTarget {
  text?: string;
  conversation?: string;
}

export interface ForgetOptions {
  /** Count, and change nothing. */
  dryRun?: boolean;
  /** Given the counts before anything is changed. Returning false cancels. */
  approve?(found: ForgetReport): boolean | Promise<boolean>;
}

/** Removes a text or a conversation from all that the guard keeps, and keeps it from coming back. Safe to repeat. */
export async function forget(
  guard: Guard,
  target: ForgetTarget = {},
  options: ForgetOptions = {},
): Promise<ForgetReport> {
  requireAdministrator(guard, 'make the guard forget');
  const text = checkedText(target);
  const ids = target.conversation === undefined ? [] : withSubagents(guard, target.conversation);
  const sessionIds = allSessionFolders(guard.workspace).map(({ id }) => id);
  const eraser =
    text === undefined
      ? conversationEraser(ids, listJournals(guard.workspace))
      : textEraser(text, sessionIds);
  return withForgetLock(guard.workspace, async () => {
    const found = await erase(guard, eraser, ids, true);
    if (text === undefined && found.conversations.length + found.backups.length + found.prompts === 0) {
      throw new GuardError('not-found', `No conversation matches ${quoted(target.conversation ?? '')}.`, {
        hints: ['See them all with: session-guard history list'],
      });
    }
    if (options.dryRun) return found;
    if (options.approve && !(await options.approve(found)))
      throw new GuardError('declined', 'Cancelled. Nothing was forgotten.');
    // First, so that no hook or import puts back what has been cleaned while the rest is still being done.
    saveMarker(guard.workspace, { text, conversations: ids }, guard.now());
    queueRemovals(guard, ids, eraser.inText);
    // Here as well as at the end: once a conversation's journal is gone, a second run finds nothing to finish.
    purgeRecallIndex(guard.workspace);
    const done = await erase(guard, eraser, ids, false);
    return { ...done, remaining: { ...found.remaining, unreadable: done.remaining.unreadable } };
  });
}

/** White space at either end is left out, since a pasted or piped text usually brings a line end with it. */
function checkedText({ text, conversation }: ForgetTarget): string | undefined {
  if ((text === undefined) === (conversation === undefined))
    throw new GuardError('usage', 'Give either a text or a conversation to forget.');
  const bare = text?.trim();
  if (bare !== undefined && [...bare].length < TEXT_LENGTH.least) {
    throw new GuardError(
      'usage',
      `The text to forget must have at least ${TEXT_LENGTH.least} characters: a shorter one would match too much.`,
    );
  }
  if (bare !== undefined && bare.length > TEXT_LENGTH.most)
    throw new GuardError('too-large', `The text to forget may have up to ${TEXT_LENGTH.most} characters.`);
  return bare;
}

/** A conversation that only backups still hold has no journal to match, and is taken by its whole id. */
function withSubagents(guard: Guard, wanted: string): string[] {
  const ids = new Set<string>();
  try {
    ids.add(journalsInScope(guard, { conversation: wanted })[0]?.conversation ?? wanted);
  } catch (error) {
    if (asGuardError(error).code !== 'not-found') throw error;
    ids.add(wanted);
  }
  const journals = listJournals(guard.workspace);
  for (const id of ids)
    for (const { conversation, parent } of journals) if (parent === id) ids.add(conversation);
  return [...ids];
}

/** Two runs that cleaned one backup together could pair one's archive with the other's manifest. */
async function withForgetLock<T>(workspace: Workspace, work: () => Promise<T>): Promise<T> {
  const lock = acquireLockFile(stateFile(workspace, 'forget.lock'), {
    waitMs: 0,
    staleMs: 60 * 60_000,
    busy: () =>
      new GuardError('conflict', 'Another `history forget` is running here. Try again when it has ended.'),
  });
  try {
    return await work();
  } finally {
    lock.release();
  }
}
