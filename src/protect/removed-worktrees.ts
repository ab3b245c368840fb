// A worktree that is removed leaves nothing to scan. Its last snapshot still says what was uncommitted there, and
// that is logged as a change which put those files back as committed, so that `undo` can restore them elsewhere.
import path from 'node:path';
import { headCommit } from '../changes/capture/git-position.js';
import { newChangeId } from '../changes/capture/grouping.js';
import { catFile, committedFiles } from '../changes/capture/project.js';
import { blobOf, type Change, type FileEntry, versionOf, WORKTREE_REMOVAL } from '../changes/rules/change.js';
import { isAsCommitted } from '../changes/rules/committed.js';
import { selectChanges } from '../changes/select.js';
import { projectGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { withLock } from '../changes/store/lock.js';
import { splitNames } from '../changes/store/names.js';
import { BlobReader, BlobWriter } from '../changes/store/objects.js';
import { currentPrompt } from '../changes/store/prompts.js';
import { dropScanState, readScanState } from '../changes/store/scan-state.js';
import { Snapshot } from '../changes/store/snapshot.js';
import { writeTransaction } from '../changes/store/transaction.js';
import type { Verdict } from '../hosts/hook-event.js';
import { closeBaseline } from '../kept/baseline.js';
import { describeCopies } from '../kept/rules.js';
import { lstatOf } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import type { CallContext } from '../writes/call-context.js';
import { agentsHere } from './live-agents.js';
import { announceLoss } from './losses.js';
import { ownerOf } from './rules/owners.js';

/** `gone` is the record as that worktree saw it, and `began` is when the agent's command did. */
export function reportRemovedWorktree(
  callContext: CallContext,
  record: ChangeRecord,
  gone: ChangeRecord,
  began: number,
): Verdict[] {
  const { guard, agent, active } = callContext;
  const { git } = readScanState(gone);
  const written = selectChanges(record).filter(({ worktree, byGit }) => worktree === gone.worktree && !byGit);
  // A sparse checkout lacks files too, so only a deletion that was recorded counts as one.
  const deleted = written.flatMap(({ files }) =>
    files.flatMap((file) => (file.after ? (file.from ?? []) : file.path)),
  );
  // If the worktree was removed before the command began, the person did it, and no files are reported as lost.
  const isCallers = removedAt(gone.checkout) >= began;
  const files = isCallers ? uncommittedFiles(record, gone, deleted, git) : [];
  const change: Change = {
    id: newChangeId(),
    at: guard.now().toISOString(),
    session: active?.id,
    worktree: gone.worktree,
    head: git?.head,
    certainty: 'observed',
    agent: agent.id,
    parent: agent.parent,
    prompt: currentPrompt(record, agent.id),
    tool: WORKTREE_REMOVAL,
    byGit: true,
    files,
  };
  // Of several hooks that find it gone, the first to take the lock logs it.
  const isLogged = withLock(record, (lock) => {
    if (!readScanState(gone).worktree) return false;
    if (files.length > 0) writeTransaction(record, lock, [change], { entries: new Map() });
    dropScanState(gone);
    return files.length > 0;
  });
  const copies = isCallers ? closeBaseline(callContext, record, gone) : [];
  const [copied, ids] = [copies.flatMap(({ names }) => names), copies.map(({ id }) => id)];
  const text = ids.length > 0 ? describeCopies(agent.id, copied, ids, true) : undefined;
  const ofCopies = { context: text, notice: text };
  if (!isLogged) return [ofCopies];
  const [agents, blobs] = [agentsHere(callContext), new BlobReader(record)];
  blobs.load(files.flatMap(({ before }) => before ?? []));
  const losses = files.flatMap(({ path: name, before }) => {
    if (copied.includes(name)) return [];
    const writers = written.filter((other) =>
      other.files.some((file) => file.path === name || file.from === name),
    );
    const owners = writers.map(
      ({ agent: id, parent }) => id && (ownerOf({ agent: id, parent }, agents)?.id ?? id),
    );
    return [...new Set(owners.length > 0 ? owners : [undefined])]
      .filter((id) => id !== agent.id)
      .map((id) => ({
        path: name,
        owner: id ? { id } : undefined,
        isGone: before !== undefined && !blobs.read(before),
      }));
  });
  return [announceLoss(callContext, record, change, losses), ofCopies];
}

/** Removing a folder changes the one above it. */
function removedAt(folder: string): number {
  const parent = path.dirname(folder);
  return lstatOf(parent)?.mtimeMs ?? (parent === folder ? 0 : removedAt(parent));
}

function uncommittedFiles(
  record: ChangeRecord,
  gone: ChangeRecord,
  deleted: string[],
  { head, branch }: { head?: string; branch?: string } = {},
): FileEntry[] {
  if (!head) return [];
  const snapshot = new Snapshot(gone);
  const listed = splitNames(projectGit(record, ['ls-tree', '-r', '-z', head]));
  const inHead = new Map(
    listed.map((line) => {
      const [mode = '', , blob = ''] = line.split(/\s/);
      return [line.slice(line.indexOf('\t') + 1), versionOf(Number.parseInt(mode, 8), blob)];
    }),
  );
  // The session's artifacts there are only copies.
  const names = [...new Set([...snapshot.namesUnder(''), ...deleted])].filter(
    (name) =>
      !name.startsWith(`${SESSIONS_DIR}/`) &&
      blobOf(inHead.get(name) ?? '') !== blobOf(snapshot.version(name) ?? ''),
  );
  if (names.length === 0) return [];
  // The command may have committed the work, and merged it, before it removed the worktree.
  const tip =
    branch && /^[\da-f]+/.exec(catFile(record, '--batch-check', [`refs/heads/${branch}`]).toString());
  const commits = [head, tip?.[0], headCommit(record)].map((id) => committedFiles(record, id, names));
  const [reader, writer] = [new BlobReader(record), new BlobWriter(record)];
  reader.load(names.flatMap((name) => snapshot.version(name) ?? []));
  try {
    const files = names.flatMap((name) => {
      const [before, base] = [snapshot.version(name), commits[0]?.get(name)];
      if (commits.some((held) => isAsCommitted(before, held.get(name), reader.read))) return [];
      if (base?.bytes) writer.add(blobOf(base.version), base.bytes);
      // A commit's files are read without their modes.
      const withMode = before ?? inHead.get(name);
      const after = withMode && base && withMode.replace(blobOf(withMode), blobOf(base.version));
      return { path: name, before, after };
    });
    writer.finish();
    return files;
  } finally {
    writer.close();
  }
}
