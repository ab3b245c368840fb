// A repository can commit anything under `.session-guard/`, `sessions/` and `.swarm/`. So every function of
// `files.ts` applies two rules there: follow no link, and ignore foreign state, which is whatever in `state/` came
// with a clone or an archive.
import fs from 'node:fs';
import path from 'node:path';
import { perCall } from '../lib/caller.js';
import { GuardError } from '../lib/errors.js';
import { named } from '../lib/text.js';
import { foreignState, isStateChecked, stampState, trackedUnder } from './git/provenance.js';
import { BACKUPS_DIR, CONFIG_FILE, GUARD_DIR, LOG_FOLDER, SESSIONS_DIR, STATE_DIR } from './layout.js';
import { physicalPath, tryLstat, within } from './paths.js';
import { isWellFormedId } from './session-id.js';

const MARKS = [GUARD_DIR, SESSIONS_DIR, path.posix.dirname(BACKUPS_DIR)].map((name) => path.sep + name);
/** What a person may keep elsewhere, behind a link of their own making. */
const MAY_BE_LINKED = [SESSIONS_DIR, `${SESSIONS_DIR}/${LOG_FOLDER}`, CONFIG_FILE];

/** What has been found out about one workspace since it was opened. */
interface OpenedWorkspace {
  root: string;
  state: string;
  personalLinks: Map<string, boolean>;
  /** The foreign entries of `state/`. Null once it is known to have none; undefined until it is checked. */
  foreign?: string[] | null;
}

const openedByProcess = new Map<string, OpenedWorkspace>();
const openedByCall = perCall(() => new Map<string, OpenedWorkspace>());
const opened = (): Map<string, OpenedWorkspace> => openedByCall() ?? openedByProcess;

/** Applies the two rules to this workspace's folders from now on. `root` has no link in it. */
export function protectFolders(root: string): void {
  realFolders().clear();
  opened().set(root, { root, state: path.join(root, STATE_DIR), personalLinks: new Map() });
}

/** The workspace whose folders hold `file`, and the rest of the path from its root. */
function placeOf(file: string): { known: OpenedWorkspace; rest: string } | undefined {
  let found: { known: OpenedWorkspace; rest: string } | undefined;
  for (const mark of MARKS) {
    for (let at = file.indexOf(mark); at >= 0; at = file.indexOf(mark, at + 1)) {
      const next = file[at + mark.length] ?? path.sep;
      const known = next === path.sep ? opened().get(file.slice(0, at) || path.sep) : undefined;
      // Of workspaces inside one another, the innermost.
      if (known && known.root.length > (found?.known.root.length ?? 0))
        found = { known, rest: file.slice(at + 1) };
    }
  }
  return found;
}

// Folders known not to be links. A hook call checks each once; any other caller checks again after each `await`.
const realInProcess = new Set<string>();
const realInCall = perCall(() => new Set<string>());
const realFolders = (): Set<string> => realInCall() ?? realInProcess;

export function noteRealFolder(folder: string): void {
  const known = realFolders();
  if (known === realInProcess && known.size === 0) void Promise.resolve().then(() => known.clear());
  known.add(folder);
}

export function isInOwnFolders(file: string): boolean {
  return placeOf(file) !== undefined;
}

/** The first link on the way to `file`, itself included, that must not be followed. */
export function linkOnWayTo(file: string): string | undefined {
  const real = realFolders();
  const place = real.has(file) ? undefined : placeOf(file);
  if (!place) return undefined;
  let current = file.slice(0, -place.rest.length - 1);
  for (const name of place.rest.split(path.sep)) {
    current += path.sep + name;
    if (real.has(current)) continue;
    const stats = tryLstat(current);
    if (!stats) return undefined;
    if (stats.isDirectory()) noteRealFolder(current);
    else if (stats.isSymbolicLink() && !isPersonalLink(place.known, current)) return current;
  }
  return undefined;
}

function isPersonalLink({ root, personalLinks }: OpenedWorkspace, link: string): boolean {
  const name = within(root, link) ?? '';
  if (!MAY_BE_LINKED.includes(name)) return false;
  if (!personalLinks.has(name)) personalLinks.set(name, seemsPersonal(root, name, physicalPath(link)));
  return personalLinks.get(name) === true;
}

function seemsPersonal(root: string, name: string, target: string): boolean {
  if (name === CONFIG_FILE && within(root, target)?.endsWith('.json')) return true;
  const tracked = trackedUnder(root, name);
  if (tracked) return tracked.length === 0;
  // Without git, accept the link only if its target already holds the guard's files.
  if (name === CONFIG_FILE) return target.endsWith('.json');
  const isOurs = name === SESSIONS_DIR ? isWellFormedId : (entry: string) => /^[\d-]{10}\.md$/.test(entry);
  return Boolean(tryLstat(target)?.isDirectory()) && fs.readdirSync(target).some(isOurs);
}

export function linkError(link: string): GuardError {
  const message = `${named(link)} is a link, and the guard follows none in its own folders, so nothing was changed through it.`;
  return new GuardError('io', message, {
    hints: ['It may have come with a clone. Remove the link, then run the command again.'],
    facts: { link },
  });
}

/**
 * Returns `file`, or throws if the way to it leads through a link in the guard's folders. For the rare call
 * to `fs` that `files.ts` has no function for.
 */
export function assertNoSymlink(file: string): string {
  const link = linkOnWayTo(file);
  if (link) throw linkError(link);
  return file;
}

const STATE_PREFIX = STATE_DIR.replace('/', path.sep) + path.sep;

/** For a path in `state/`: its workspace, and the entry that holds it, which is empty for the folder itself. */
function statePlaceOf(file: string): { known: OpenedWorkspace; entry: string } | undefined {
  const place = file.includes(GUARD_DIR) ? placeOf(file) : undefined;
  if (!place || !(place.rest + path.sep).startsWith(STATE_PREFIX)) return undefined;
  return { known: place.known, entry: place.rest.slice(STATE_PREFIX.length).split(path.sep)[0] as string };
}

export function isInState(file: string): boolean {
  return statePlaceOf(file) !== undefined;
}

function foreignIn(known: OpenedWorkspace): string[] | null {
  if (known.foreign === undefined)
    known.foreign = isStateChecked(known.root) ? null : foreignState(known.root);
  return known.foreign;
}

/** Whether `file` is state that is not this machine's. It reads as absent. */
export function isForeignState(file: string): boolean {
  const place = statePlaceOf(file);
  if (!place?.entry) return false;
  return (
    linkOnWayTo(place.known.state) !== undefined || Boolean(foreignIn(place.known)?.includes(place.entry))
  );
}

/**
 * Call this before any write to `file`. If that is in `state/`, it removes the foreign entries there, which hold
 * nobody's work, and returns their names.
 */
export function clearForeignState(file: string): string[] {
  const known = statePlaceOf(file)?.known;
  if (!known) return [];
  const state = assertNoSymlink(known.state);
  if (known.foreign === null || !tryLstat(state)) return [];
  // Check again: the stamp will say that `state/` is clean now, and another process may have cleaned it already.
  known.foreign = undefined;
  const foreign = foreignIn(known);
  if (!foreign) return [];
  for (const name of foreign) fs.rmSync(path.join(state, name), { recursive: true, force: true });
  stampState(known.root);
  known.foreign = null;
  return foreign;
}

const readOnlyStates = perCall((): string[] => []);

/** Skips every write to this `state/` folder for the rest of the hook call, so that a read-only workspace is still guarded. */
export function treatStateAsReadOnly(state: string): void {
  readOnlyStates()?.push(state);
}

export function isStateReadOnly(file: string): boolean {
  return readOnlyStates()?.some((state) => `${file}${path.sep}`.startsWith(`${state}${path.sep}`)) ?? false;
}
