// After a call: tells those concerned of uncommitted work that it destroyed.

import path from 'node:path';
import { leaveMessage } from '../agents/messages.js';
import { advanceCheckpoints, type LostWork, lostWork } from '../changes/ownership.js';
import { blobOf, type Change, isBy } from '../changes/rules/change.js';
import { projectGit } from '../changes/store/git.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { logHolds } from '../changes/store/log.js';
import { markLoss } from '../changes/store/losses.js';
import { BlobReader } from '../changes/store/objects.js';
import { saveCommand } from '../changes/store/prompts.js';
import { lastWriteOf } from '../claims/store.js';
import type { HookEvent, Verdict } from '../hosts/hook-event.js';
import { sessionFolder } from '../sessions/store.js';
import { createNote, exists } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { agentsHere } from './live-agents.js';
import { areWipedOut, droppedLines, numberedLines } from './rules/lines.js';
import { describeDoubtfulLoss, describeLoss, describeLossToOwner, type Loss } from './rules/loss-wording.js';
import { ownerOf } from './rules/owners.js';
import { groups } from './rules/wording.js';
import { isStashed } from './unhooked-losses.js';

/** How many of the newest commits are searched for work that a call committed before it switched away. */
const MAX_COMMITS = 20;
const MAX_SCREENED = 8;

/**
 * `edited` says that the call named the text to replace, so that lines which it changed were meant to change.
 * `copiedFiles` lists the files that have a kept copy, and so get a notice of their own.
 */
export function reportLosses(
  callContext: CallContext,
  changes: Change[],
  edited: boolean,
  copiedFiles: () => string[],
): Verdict {
  const { guard, agent } = callContext;
  const { workspace } = guard;
  const agents = agentsHere(callContext);
  const record = locateRecord(workspace, guard.env);
  for (const change of changes) if (change.byGit) noteCommand(callContext, record, change);
  const blobs = new BlobReader(record);
  if ((edited && agents.live.size < 2) || isClearlyHarmless(record, changes, edited, blobs)) {
    advanceCheckpoints(record, changes);
    return {};
  }
  // Without a repository every line counts as uncommitted, so ignore lines older than the record: rewriting them is
  // normal.
  const isFresh = (work: LostWork): boolean => Boolean(record.repository) || work.changes.length > 0;
  const isOwn = (work: LostWork): boolean =>
    work.agent !== undefined &&
    (isBy({ ...work, certainty: 'named' }, agent.id) ||
      ownerOf({ ...work, agent: work.agent }, agents)?.id === agent.id);
  // If the agent never named the file, the reverted change may have been the person's own save.
  const isDoubtful = (work: LostWork): boolean =>
    work.how === 'reverted' &&
    !work.certain &&
    work.changes.some(({ byGit, id }) => !byGit && id !== work.change.id) &&
    lastWriteOf(workspace, path.join(record.checkout, work.path))?.agent !== work.agent;
  const gone = lostWork(record, changes).filter((work) => !isArchived(workspace, work));
  const lost = gone.filter((work) =>
    isOwn(work)
      ? isDoubtful(work)
      : work.how !== 'overwritten' || (!edited && isFresh(work) && isWipedOut(work, blobs)),
  );
  const copied = new Set(lost.length > 0 ? copiedFiles() : []);
  const [forAgent, forPerson]: [string[], string[]] = [[], []];
  for (const [{ change }, works] of groups(lost, (work) => work.change.id)) {
    const byGit = works.find((work) => work.change.byGit)?.change;
    const committed = byGit ? newlyCommitted(record, byGit) : '';
    const doubtful: Loss[] = [];
    const losses = works.flatMap((work) => {
      const { before } = entryOf(work);
      const live = work.agent === undefined ? undefined : ownerOf({ ...work, agent: work.agent }, agents);
      if (before && committed.includes(blobOf(before))) return [];
      const isGone = before !== undefined && blobs.read(before) === undefined;
      if (isGone && copied.has(work.path)) return [];
      if (isOwn(work)) {
        if (!isGone && !isStashed(record, entryOf(work))) doubtful.push({ path: work.path });
        return [];
      }
      return [{ path: work.path, isGone, owner: live ?? (work.agent ? { id: work.agent } : undefined) }];
    });
    const hint = doubtful.length > 0 && losses.length === 0 && describeDoubtfulLoss(change, doubtful);
    if (hint && isFirstNotice(workspace, hint)) forPerson.push(hint);
    const { context, notice } = announceLoss(callContext, record, change, losses);
    if (context) forAgent.push(context);
    if (notice) forPerson.push(notice);
  }
  return { context: forAgent.join('\n') || undefined, notice: forPerson.join('\n') || undefined };
}

/** The report shows the command beside a change that git made, or that destroyed work. */
function noteCommand(
  { guard, agent, event }: CallContext & { event?: HookEvent },
  record: ChangeRecord,
  change: Change,
): void {
  const tool = event?.kind === 'after-tool' ? event.call : undefined;
  if (tool?.kind === 'shell' && change.agent === agent.id && guard.config.history)
    saveCommand(record, change.id, agent, tool.command);
}

/** Tells the caller, the person and each owner once, though several agents' calls can report one shared change. */
export function announceLoss(
  callContext: CallContext,
  record: ChangeRecord,
  change: Change,
  losses: Loss[],
): Verdict {
  if (losses.length === 0) return {};
  const [{ workspace }, agent] = [callContext.guard, callContext.agent];
  markLoss(
    record,
    change.id,
    losses.map((loss) => ({ path: loss.path, owner: loss.owner?.id })),
  );
  noteCommand(callContext, record, change);
  const text = describeLoss(change, losses);
  const context = isFirstNotice(workspace, text, agent.id) ? text : undefined;
  if (!isFirstNotice(workspace, text)) return { context };
  // Tell even an owner that is idle or has ended, since it may come back and assume that its work is there.
  for (const [{ owner }, theirs] of groups(losses, (loss) => loss.owner?.id ?? ''))
    if (owner) leaveMessage(workspace, owner.id, describeLossToOwner(change, theirs));
  return { context, notice: text };
}

/**
 * A cheap filter that saves most edits a run of git. It is true if they delete no file, drop no lines that they did not
 * name, and restore no earlier version.
 */
function isClearlyHarmless(
  record: ChangeRecord,
  changes: Change[],
  edited: boolean,
  { read }: BlobReader,
): boolean {
  const files = changes.flatMap((change) => change.files).filter(({ before }) => before);
  if (files.length > MAX_SCREENED || changes.some(({ byEditTool }) => !byEditTool)) return false;
  return files.every(({ before = '', after }) => {
    if (!after || logHolds(record, `"before":"${after}"`)) return false;
    if (edited) return true;
    const [old, fresh] = [read(before)?.toString(), read(after)?.toString()];
    return old !== undefined && fresh !== undefined && droppedLines(numberedLines(old), fresh).length === 0;
  });
}

/** Deduplicates notices: true for exactly one of the callers that pass the same arguments. */
function isFirstNotice(workspace: Workspace, ...what: string[]): boolean {
  return createNote(stateFile(workspace, 'told', quickHash(JSON.stringify(what))), {});
}

/** The archive is not recorded, so a session that moves there seems to have been deleted. */
function isArchived(workspace: Workspace, { how, path: name }: LostWork): boolean {
  const [top, id = '', ...rest] = name.split('/');
  if (how !== 'deleted' || top !== SESSIONS_DIR) return false;
  return exists(path.join(sessionFolder(workspace, id, true).path, ...rest));
}

function entryOf({ change, path }: LostWork): Change['files'][number] {
  return change.files.find((file) => file.path === path) ?? { path };
}

function isWipedOut(work: LostWork, { read }: BlobReader): boolean {
  const { before, after } = entryOf(work);
  // With no `after` the file was renamed. With no lines it is binary, so any change of contents loses the work.
  if (!before || !after) return false;
  if (work.lines.length === 0) return blobOf(before) !== blobOf(after);
  return areWipedOut(work.lines, read(before)?.toString() ?? '', read(after)?.toString() ?? '');
}

/** Text that holds the ids of the blobs in the newest commits of all branches. */
function newlyCommitted(record: ChangeRecord, { head }: Change): string {
  const range = ['--branches', ...(head && /^[\da-f]+$/.test(head) ? [`^${head}`] : [])];
  const format = ['--raw', '--no-abbrev', '--no-renames', '--no-show-signature', '--format='];
  return projectGit(record, ['log', `-${MAX_COMMITS}`, ...format, ...range, '--']).toString();
}
