// A script can overwrite a `.env` file without naming it, so each version of one is kept as soon as it is seen.

import path from 'node:path';
import { newChangeId } from '../changes/capture/grouping.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { currentWork } from '../changes/store/prompts.js';
import { Snapshot } from '../changes/store/snapshot.js';
import { ignoringErrors } from '../lib/errors.js';
import { exists, listFolder, readNote, readText, statOf, writeNote } from '../workspace/files.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import type { Loss } from './calls.js';
import { ownFiles } from './own-files.js';
import { isEnvFile, isRegenerated, keepsEveryLine } from './rules.js';
import {
  bytesFile,
  forgottenTest,
  isIntact,
  keptFolder,
  makeKeptFolder,
  readCopy,
  stampOf,
  updateCopy,
  writeCopy,
} from './store.js';

const MOST_BYTES = 256 * 1024;
/** Every command costs a `stat` for each file, and every prompt a listing of each folder. */
const MOST_FILES = 50;
const MOST_FOLDERS = 300;
const MOST_REPLACED = 50;

/** What is known of one checkout's `.env*` files. */
interface Watched {
  /** By path. A file that the record covers, or that holds a forgotten text, has no `id`. */
  files: Record<string, { stamp: string; id?: string }>;
  /** Versions that were found replaced and have not been reported. Another agent's hook may be the first to look. */
  replaced: { id: string; at: number; notBy?: string }[];
}

function noteFile(folder: string, { local }: ChangeRecord): string {
  return path.join(folder, `env-${path.basename(local)}.json`);
}

/** The `.env*` files directly in these folders or, if `deep`, also in those below, nearest first. */
export function findEnvFiles(checkout: string, folders: string[], deep = false): string[] {
  const queue = [...new Set(folders)];
  const found: string[] = [];
  for (const folder of queue) {
    for (const entry of ignoringErrors(() => listFolder(path.join(checkout, folder))) ?? []) {
      if (entry.isDirectory() ? !deep : !isEnvFile(entry.name)) continue;
      const name = path.posix.join(folder, entry.name);
      const isSkipped = entry.name.startsWith('.') || name === SESSIONS_DIR || queue.length >= MOST_FOLDERS;
      // A write to a link changes its target.
      if (entry.isSymbolicLink()) found.push(within(checkout, physicalPath(path.join(checkout, name))) ?? '');
      else if (entry.isFile()) found.push(name);
      else if (entry.isDirectory() && !isSkipped && !isRegenerated(name, true)) queue.push(name);
    }
  }
  return found.filter((name) => name !== '' && !isRegenerated(name, false));
}

/**
 * Keeps the present version of each known file and of those `found`. `since` is when the calling agent's
 * command began, and undefined if none has been running. If it `reports`, it returns the versions that have
 * lost a line since then.
 */
export function keepEnvVersions(
  context: CallContext,
  record: ChangeRecord,
  found: string[],
  { since, reports }: { since?: number; reports?: boolean },
): Loss[] {
  const folder = keptFolder(record);
  if (!folder) return [];
  const file = noteFile(folder, record);
  const watched: Watched = { files: {}, replaced: [], ...readNote<Watched>(file) };
  const before = JSON.stringify(watched);
  const agent = context.agent.id;
  for (const name of [...new Set([...Object.keys(watched.files), ...found])].slice(0, MOST_FILES)) {
    const id = checkFile(context, record, folder, watched.files, name);
    if (id) watched.replaced.push({ id, at: Date.now(), notBy: since === undefined ? agent : undefined });
  }
  const recent = watched.replaced.filter(
    ({ at, notBy }) => reports && at >= (since ?? Infinity) && notBy !== agent,
  );
  watched.replaced = watched.replaced.filter((entry) => !recent.includes(entry)).slice(-MOST_REPLACED);
  const losses = recent.flatMap(({ id }) => lossOf(context, record, folder, id));
  if (JSON.stringify(watched) !== before)
    ignoringErrors(() => writeNote(noteFile(makeKeptFolder(record), record), watched));
  return losses;
}

/** Returns the id of the version that the file no longer has, if it has changed. */
function checkFile(
  { guard, agent }: CallContext,
  record: ChangeRecord,
  folder: string,
  files: Watched['files'],
  name: string,
): string | undefined {
  const { checkout, worktree } = record;
  const file = path.join(checkout, name);
  const stats = ignoringErrors(() => statOf(file));
  const known = files[name];
  const stamp = stats?.isFile() && stats.size <= MOST_BYTES ? stampOf(stats) : undefined;
  if (stamp === known?.stamp) return undefined;
  const at = guard.now().toISOString();
  const earlier = known?.id ? readCopy(folder, known.id) : undefined;
  if (stamp && earlier?.files.every((kept) => isIntact(checkout, kept))) {
    files[name] = { stamp, id: earlier.id };
    return undefined;
  }
  if (earlier) ignoringErrors(() => updateCopy(folder, { ...earlier, endedAt: at }));
  delete files[name];
  if (!stats || !stamp || physicalPath(file) !== file) return earlier?.id;
  if (new Snapshot(record).entry(name) || forgottenTest(guard.workspace, checkout)(name)) {
    files[name] = { stamp };
    return earlier?.id;
  }
  // Hooks that see the same version at once choose the same id.
  const id = newChangeId(`${file} ${stamp}`);
  const own = ownFiles(guard.workspace, agent)(file, stats) || undefined;
  const head = { kind: 'version', id, at, worktree, agent: own && agent.id } as const;
  // If this fails, the next hook tries again, and a call that names the file makes a copy of its own or is stopped.
  ignoringErrors(
    () =>
      exists(path.join(folder, id)) ||
      writeCopy(makeKeptFolder(record), checkout, head, [{ path: name, own }]),
  );
  if (exists(path.join(folder, id))) files[name] = { stamp, id };
  return earlier?.id;
}

function lossOf({ agent }: CallContext, record: ChangeRecord, folder: string, id: string): Loss[] {
  const copy = readCopy(folder, id);
  const [kept] = copy?.files ?? [];
  const bytes = copy && kept && bytesFile(folder, copy, kept);
  if (!copy || !kept || !bytes || (kept.own && copy.agent === agent.id)) return [];
  const now = ignoringErrors(() => readText(path.join(record.checkout, kept.path), MOST_BYTES)) ?? '';
  if (keepsEveryLine(readText(bytes) ?? '', now)) return [];
  const { turn } = currentWork(record, agent.id, agent.parent);
  ignoringErrors(() =>
    updateCopy(folder, { ...copy, agent: agent.id, parent: agent.parent, turn, reported: true }),
  );
  return [{ id, names: [kept.path] }];
}
