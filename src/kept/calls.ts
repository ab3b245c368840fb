// A call's copy is made before the call runs, and stays open until it ends. Then only the files that really changed
// are kept. An empty file in `open/` names each open copy, so that a hook finds its agent's without reading the rest.
import fs from 'node:fs';
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { newChangeId } from '../changes/capture/grouping.js';
import { type ChangeRecord, locateRecord, recordAt } from '../changes/store/location.js';
import { currentWork } from '../changes/store/prompts.js';
import { ensureStore } from '../changes/store/setup.js';
import type { FileChange } from '../hosts/hook-event.js';
import { steadyNow, timeLeft } from '../lib/caller.js';
import { asGuardError, ignoringErrors } from '../lib/errors.js';
import { groupBy } from '../lib/lists.js';
import { exists, listFolder, lstatOf, removeFile } from '../workspace/files.js';
import { fileKey, within } from '../workspace/paths.js';
import { findGuarded } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { type FileAtRisk, filesAtRisk } from './at-risk.js';
import { MAX_COPY_BYTES } from './rules.js';
import {
  type Copy,
  forgottenTest,
  isIntact,
  makeKeptFolder,
  readCopy,
  updateCopy,
  writeCopy,
} from './store.js';

const MAX_COPY_MS = 10_000;

/** Files that are not the caller's own, and of which no copy could be kept. */
export interface UncopiedFiles {
  checkout: string;
  names: string[];
  reason: string;
}

/** Files that a call changed or removed, and the copy that has them. */
export interface Loss {
  id: string;
  names: string[];
}

/** Keeps a copy of what these changes, which have absolute paths, would destroy. */
export function keepCopies(
  context: CallContext,
  changes: FileChange[],
  callId?: string,
): UncopiedFiles | undefined {
  const { workspace, env } = context.guard;
  const deadline = steadyNow() + timeLeft(MAX_COPY_MS);
  for (const [checkout, theirs] of groupBy(
    changes,
    (change) => checkoutHolding(context.guard, change) ?? [],
  )) {
    const record = locateRecord({ root: workspace.root, checkout }, env);
    // Skip silently: the change record warns of this failure itself.
    if (!ignoringErrors(() => ensureStore(record))) continue;
    const files = filesAtRisk(context, record, theirs);
    const others = files.filter(({ own }) => !own);
    const names = others.flatMap((file) => (file.stats.isDirectory() ? [] : file.path));
    if (sizeOf(others) > MAX_COPY_BYTES) return { checkout, names, reason: 'They are over 200 MB.' };
    const fitting = sizeOf(files) > MAX_COPY_BYTES ? others : files;
    if (fitting.length === 0) continue;
    const holdsForgotten = forgottenTest(workspace, checkout);
    const withheld = new Set(fitting.map((file) => file.path).filter(holdsForgotten));
    const wanted = fitting.filter((file) => !withheld.has(file.path));
    try {
      if (wanted.some(({ stats }) => !stats.isDirectory()))
        openCopy(context, record, wanted, callId, deadline);
    } catch (error) {
      if (names.length > 0) return { checkout, names, reason: asGuardError(error).message };
    }
    const unkept = names.filter((name) => withheld.has(name));
    if (unkept.length > 0) return { checkout, names: unkept, reason: 'They hold a text that was forgotten.' };
  }
  return undefined;
}

/** A call can reach into the workspace's other worktrees, or remove one. */
function checkoutHolding({ workspace, env }: Guard, { action, path: file }: FileChange): string | undefined {
  const own = within(workspace.checkout, file) === undefined ? undefined : workspace.checkout;
  const isCheckout = action === 'remove' && lstatOf(file)?.isDirectory() && exists(path.join(file, '.git'));
  if (!isCheckout && (own || !exists(file))) return own;
  const found = findGuarded(isCheckout ? file : path.dirname(file), env);
  return found?.root === workspace.root ? found.checkout : own;
}

function sizeOf(files: FileAtRisk[]): number {
  return files.reduce((total, { stats }) => total + (stats.isFile() ? stats.size : 0), 0);
}

function openCopy(
  { guard, agent }: CallContext,
  record: ChangeRecord,
  files: FileAtRisk[],
  callId: string | undefined,
  deadline: number,
): void {
  const [folder, id] = [makeKeptFolder(record), newChangeId()];
  const { worktree, checkout } = record;
  const head = { id, at: guard.now().toISOString(), agent: agent.id, parent: agent.parent, callId, worktree };
  const { turn } = currentWork(record, agent.id, agent.parent);
  writeCopy(folder, checkout, { kind: 'call', ...head, turn }, files, deadline);
  fs.mkdirSync(path.join(folder, 'open'), { recursive: true });
  fs.writeFileSync(markerFile(folder, agent.id, id), '');
}

function markerFile(folder: string, agent: string, id: string): string {
  return path.join(folder, 'open', `${fileKey(agent)}.${id}`);
}

export function openCopies(folder: string, agent: string): Copy[] {
  const prefix = `${fileKey(agent)}.`;
  return listFolder(path.join(folder, 'open')).flatMap(
    ({ name }) => (name.startsWith(prefix) && readCopy(folder, name.slice(prefix.length))) || [],
  );
}

/** Closes those of the agent's open copies whose calls are over, and returns what the person should hear of. */
export function closeCopies(
  { guard, agent }: CallContext,
  record: ChangeRecord,
  folder: string,
  isOver: (copy: Copy, hasChanged: () => boolean) => boolean,
): Loss[] {
  return openCopies(folder, agent.id).flatMap((copy) => {
    const marker = markerFile(folder, agent.id, copy.id);
    // If the copy's worktree was removed, compare with this checkout: files that it has unchanged are not lost.
    const { checkout } = recordAt(record, copy.worktree) ?? record;
    const changed = (): Copy['files'] => copy.files.filter((file) => !isIntact(checkout, file));
    if (!isOver(copy, () => changed().length > 0) || !removeFile(marker)) return [];
    const files = changed().filter(({ type }) => type !== 'absent');
    const names = files.flatMap((file) => (file.own || file.type === 'folder' ? [] : file.path));
    const reported = names.length > 0 || undefined;
    // On a full disk the copy stays as it was made, which restores the same files.
    ignoringErrors(() =>
      updateCopy(folder, { ...copy, files, endedAt: guard.now().toISOString(), reported }),
    );
    return reported ? { id: copy.id, names } : [];
  });
}
