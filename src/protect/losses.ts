// After a call: tells those concerned of uncommitted work that it destroyed.

import { leaveMessage } from '../agents/messages.js';
import { advanceCheckpoints, type LostWork, lostWork } from '../changes/ownership.js';
import { blobOf, type Change } from '../changes/rules/change.js';
import { projectGit } from '../changes/store/git.js';
import { type ChangeRecord, locateRecord } from '../changes/store/location.js';
import { logHolds } from '../changes/store/log.js';
import { markLoss } from '../changes/store/losses.js';
import { BlobReader } from '../changes/store/objects.js';
import type { Verdict } from '../hosts/hook-event.js';
import type { CallContext } from '../writes/call-context.js';
import { agentsHere } from './live-agents.js';
import { isFirstTelling } from './notes.js';
import { areWipedOut, droppedLines } from './rules/lines.js';
import { describeLoss, describeLossToOwner } from './rules/loss-wording.js';
import { ownerOf } from './rules/owners.js';
import { groups } from './rules/wording.js';

/** How many of the newest commits are searched for work that a call committed before it switched away. */
const MOST_COMMITS = 20;
const MOST_SCREENED = 8;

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
  const blobs = new BlobReader(record);
  if ((edited && agents.live.size < 2) || isPlainlyHarmless(record, changes, edited, blobs)) {
    advanceCheckpoints(record, changes);
    return {};
  }
  // With no repository every line counts as uncommitted, and rewriting one older than the record is ordinary work.
  const isFresh = (work: LostWork): boolean => Boolean(record.repository) || work.changes.length > 0;
  const lost = lostWork(record, changes, agent.id).filter(
    (work) => work.how !== 'overwritten' || (!edited && isFresh(work) && isWipedOut(work, blobs)),
  );
  const copied = new Set(lost.length > 0 ? copiedFiles() : []);
  const [forAgent, forPerson]: [string[], string[]] = [[], []];
  for (const [{ change }, works] of groups(lost, (work) => work.change.id)) {
    const byGit = works.find((work) => work.change.byGit)?.change;
    const committed = byGit ? newlyCommitted(record, byGit) : '';
    const losses = works.flatMap((work) => {
      const { before } = entryOf(work);
      const live = work.agent === undefined ? undefined : ownerOf({ ...work, agent: work.agent }, agents);
      if (live?.id === agent.id || (before && committed.includes(blobOf(before)))) return [];
      const isGone = before !== undefined && blobs.read(before) === undefined;
      if (isGone && copied.has(work.path)) return [];
      // `git clean -x` removes the notes of who is live, so a writer of whom nothing is known may well be.
      const toTell = live?.id ?? (work.agent && !agents.find(work.agent) ? work.agent : undefined);
      return [
        { path: work.path, isGone, toTell, owner: live ?? (work.agent ? { id: work.agent } : undefined) },
      ];
    });
    if (losses.length === 0) continue;
    markLoss(record, change.id);
    // Several agents' calls can each report one shared change.
    const text = describeLoss(change, losses);
    if (isFirstTelling(workspace, text, agent.id)) forAgent.push(text);
    if (!isFirstTelling(workspace, text)) continue;
    forPerson.push(text);
    for (const [{ toTell }, theirs] of groups(losses, (loss) => loss.toTell ?? '')) {
      if (toTell) leaveMessage(workspace, toTell, describeLossToOwner(change, theirs));
    }
  }
  return { context: forAgent.join('\n') || undefined, notice: forPerson.join('\n') || undefined };
}

/** Spares most edits a run of git: they neither delete a file, nor drop its lines unasked, nor put back a version. */
function isPlainlyHarmless(
  record: ChangeRecord,
  changes: Change[],
  edited: boolean,
  { read }: BlobReader,
): boolean {
  const files = changes.flatMap((change) => change.files).filter(({ before }) => before);
  if (files.length > MOST_SCREENED || changes.some(({ byEditTool }) => !byEditTool)) return false;
  return files.every(({ before = '', after }) => {
    if (!after || logHolds(record, `"before":"${after}"`)) return false;
    if (edited) return true;
    const [old, fresh] = [read(before)?.toString(), read(after)?.toString()];
    const lines = old?.split('\n').map((text, index) => ({ line: index + 1, text }));
    return lines !== undefined && fresh !== undefined && droppedLines(lines, fresh).length === 0;
  });
}

function entryOf({ change, path }: LostWork): Change['files'][number] {
  return change.files.find((file) => file.path === path) ?? { path };
}

function isWipedOut(work: LostWork, { read }: BlobReader): boolean {
  const { before, after } = entryOf(work);
  // With no `after` the file was renamed. With no lines it is binary, and nothing of it is left.
  if (!before || !after) return false;
  if (work.lines.length === 0) return blobOf(before) !== blobOf(after);
  return areWipedOut(work.lines, read(before)?.toString() ?? '', read(after)?.toString() ?? '');
}

/** Text that holds the ids of the blobs in the newest commits of all branches. */
function newlyCommitted(record: ChangeRecord, { head }: Change): string {
  const range = ['--branches', ...(head && /^[\da-f]+$/.test(head) ? [`^${head}`] : [])];
  const format = ['--raw', '--no-abbrev', '--no-renames', '--no-show-signature', '--format='];
  return projectGit(record, ['log', `-${MOST_COMMITS}`, ...format, ...range, '--']).toString();
}
