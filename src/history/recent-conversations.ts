// Looks at how the clients' latest conversations began, without recording any of them.

import fs from 'node:fs';
import path from 'node:path';
import type { ClientHistory } from '../hosts/client.js';
import type { ReadState, RecordFormat, Thread, Turn } from '../hosts/transcript-format.js';
import { ignoringErrors, ignoringFileErrors } from '../lib/errors.js';
import { withOpenFile } from '../workspace/files.js';
import type { InputTracker } from '../workspace/input-tracker.js';
import { tryStat } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { membershipTest } from './import/membership.js';
import { type Item, readItems } from './import/records.js';
import { entersFolder, isDatabase, type Root, takesEntry, usualRoots } from './import/roots.js';
import { formatOf, tablesOf, withDatabase } from './import/sqlite.js';

/** A first reply that lies further into a transcript is not looked for. */
const MAX_BYTES = 2 * 1024 * 1024;
/** A conversation in a database can only be read whole, so only the last few are. */
const MAX_THREADS = 5;
/** A client keeps every project's transcripts together, often thousands. These bound the search of one root. */
const MAX = { entries: 5000, files: 100, foldersNoted: 60 };

export interface RecentConversation {
  /** The client's own id. */
  id: string;
  /** The time of its first turn, in milliseconds. */
  began: number;
}

export interface ConversationSearch {
  since: number;
  /** True for a conversation that need not be read. */
  skips(id: string): boolean;
  inputTracker: InputTracker;
}

type Wanted = (thread: Thread) => boolean;

/** A client's conversations in this workspace that began after `since` and have had a reply. Subagents are left out. */
export function* recentConversations(
  workspace: Workspace,
  history: ClientHistory,
  { since, skips, inputTracker }: ConversationSearch,
): Generator<RecentConversation> {
  let isMember: Wanted | undefined;
  const wanted: Wanted = (thread) => {
    if (!thread.id || thread.parent || thread.label || skips(thread.id)) return false;
    isMember ??= membershipTest(workspace);
    return isMember(thread);
  };
  // Two of a client's locations can be the same folder, unless an environment variable moves one.
  const roots = new Map(usualRoots(inputTracker.env, [history]).map((root) => [root.folder, root]));
  for (const root of [...roots.values()].filter(({ unsupported }) => !unsupported)) {
    for (const { path: file, stats } of recentFiles(root, since, inputTracker)) {
      if (history.sideFiles?.test(file)) continue;
      // A file that cannot be read may well be another project's. `history sync` is the command that reports it.
      const found = ignoringFileErrors(() => {
        if (isDatabase(file)) {
          const changed = [file, `${file}-wal`].some(
            (part) => (inputTracker.note(part)?.mtimeMs ?? 0) >= since,
          );
          return changed ? inDatabase(file, history, since, wanted) : [];
        }
        const opening = withOpenFile(file, (descriptor) =>
          inRecords(readItems(file, descriptor, 0), file, history, wanted),
        );
        if (!opening) inputTracker.note(file, stats);
        return opening ?? [];
      });
      yield* (found ?? []).filter(({ began }) => began >= since);
    }
  }
}

/** Undefined if the file is still too short to tell. */
function inRecords(
  items: Iterable<Item>,
  file: string,
  { records = {} }: ClientHistory,
  wanted: Wanted,
): RecentConversation[] | undefined {
  const state: ReadState = {};
  const turns: Turn[] = [];
  let format: RecordFormat | undefined;
  let id: string | undefined;
  for (const item of items) {
    for (const record of item.records) {
      format ??= Object.values(records).find(({ recognises }) => recognises(record, file));
      turns.push(...(format?.read(record, state, file) ?? []));
      if (turns.length === 0) continue;
      if (id === undefined && !wanted(state)) return [];
      id ??= state.id as string;
      if (turns.some(isReply)) return openingOf(id, turns);
    }
    if (item.next > MAX_BYTES) return [];
  }
  return undefined;
}

function inDatabase(
  file: string,
  { databases = [] }: ClientHistory,
  since: number,
  wanted: Wanted,
): RecentConversation[] {
  return withDatabase(file, (query) => {
    const format = formatOf(tablesOf(query), databases);
    if (!format) return [];
    const threads = format.threads(query, since).filter(wanted).slice(-MAX_THREADS).reverse();
    return threads.flatMap(({ id }) => openingOf(id, [...format.turns(query, id, undefined)]));
  });
}

function openingOf(id: string, turns: Turn[]): RecentConversation[] {
  const began = Date.parse(turns.find(({ at }) => at)?.at ?? '');
  return turns.some(isReply) && !Number.isNaN(began) ? [{ id, began }] : [];
}

function isReply({ role }: Turn): boolean {
  return role === 'assistant';
}

interface Found {
  path: string;
  stats: fs.Stats;
}

/**
 * The transcripts under a root that may hold a conversation begun after `since`, the last changed first. It notes the
 * folders in which the next one is likeliest to appear.
 */
function recentFiles(root: Root, since: number, inputTracker: InputTracker): Found[] {
  const top = inputTracker.note(root.folder);
  let level: Found[] = top ? [{ path: root.folder, stats: top }] : [];
  const [files, folders]: [Found[], Found[]] = [[], []];
  let entriesLeft = MAX.entries;
  for (let depth = 0; level.length > 0; depth++) {
    const below: Found[] = [];
    for (const folder of level) {
      // Making a file changes its folder. A database is older than its conversations, and lies at the top.
      const mayHoldNew = depth === 0 || folder.stats.mtimeMs >= since;
      if (entriesLeft-- <= 0 || (!mayHoldNew && depth === root.depth)) continue;
      for (const entry of entriesOf(folder.path)) {
        if (depth === 0 && root.takes?.(entry.name) === false) continue;
        const isFolder = entry.isDirectory();
        const wanted = isFolder
          ? entersFolder(root, entry.name, depth)
          : mayHoldNew && takesEntry(root, entry.name);
        const file = path.join(folder.path, entry.name);
        const stats = wanted && entriesLeft-- > 0 ? tryStat(file) : undefined;
        if (stats && isFolder) below.push({ path: file, stats });
        else if (stats?.isFile() && (stats.mtimeMs >= since || isDatabase(file)))
          files.push({ path: file, stats });
      }
    }
    level = newestFirst(below);
    folders.push(...level.slice(0, MAX.foldersNoted));
  }
  // Shallow folders come first: a folder that holds a project's, or a month's, is changed seldom.
  for (const { path: folder, stats } of folders.slice(0, 2 * MAX.foldersNoted))
    inputTracker.note(folder, stats);
  return newestFirst(files).slice(0, MAX.files);
}

/** Last name first, which is newest first where names are dates. */
function entriesOf(folder: string): fs.Dirent[] {
  const entries = ignoringErrors(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.sort((a, b) => (a.name < b.name ? 1 : -1));
}

function newestFirst(found: Found[]): Found[] {
  return found.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
}
