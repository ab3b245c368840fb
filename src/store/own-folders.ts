// A repository can commit anything under `.session-guard/`, `sessions/` and `.swarm/`. Two rules hold there,
// and every function of `files.ts` applies them: no link is followed, and no state of a stranger's is read.
import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../core/errors.js';
import { BACKUPS_DIR, CONFIG_FILE, GUARD_DIR, LOG_FOLDER, SESSIONS_DIR, STATE_DIR } from '../core/layout.js';
import { isWellFormedId } from '../core/session-id.js';
import { named } from '../core/text.js';
import { physicalPath, within } from './paths.js';
import { foreignState, isStateChecked, peek, stampState, trackedUnder } from './provenance.js';

export const OWN_FOLDERS = [GUARD_DIR, SESSIONS_DIR, path.posix.dirname(BACKUPS_DIR)];
/** What a person may keep elsewhere, behind a link of their own making. */
const MAY_BE_LINKED = [SESSIONS_DIR, `${SESSIONS_DIR}/${LOG_FOLDER}`, CONFIG_FILE];

/** What has been found out about one workspace since it was opened. */
interface Known {
  root: string;
  personalLinks: Map<string, boolean>;
  /** The entries of `state/` not to be believed, or null once there can be none. */
  foreign?: string[] | null;
}

const opened = new Map<string, Known>();

/** Puts a workspace's folders under the rules. `root` has no link in it. */
export function protectFolders(root: string): void {
  opened.set(root, { root, personalLinks: new Map() });
}

/** The workspace whose folders hold `file`, and the names that lead from its root to the file. */
function placeOf(file: string): { known: Known; names: string[] } | undefined {
  const names = file.split(path.sep);
  for (let at = names.length - 1; at > 0; at--) {
    if (!OWN_FOLDERS.includes(names[at] as string)) continue;
    const known = opened.get(names.slice(0, at).join(path.sep) || path.sep);
    if (known) return { known, names: names.slice(at) };
  }
  return undefined;
}

/** The first link on the way to `file`, itself included, that must not be followed. */
export function linkOnWayTo(file: string): string | undefined {
  const place = placeOf(file);
  if (!place) return undefined;
  let current = place.known.root;
  for (const name of place.names) {
    current = path.join(current, name);
    const stats = peek(current);
    if (!stats) return undefined;
    if (stats.isSymbolicLink() && !isPersonalLink(place.known, current)) return current;
  }
  return undefined;
}

function isPersonalLink({ root, personalLinks }: Known, link: string): boolean {
  const name = within(root, link) ?? '';
  if (!MAY_BE_LINKED.includes(name)) return false;
  if (!personalLinks.has(name)) personalLinks.set(name, seemsPersonal(root, name, physicalPath(link)));
  return personalLinks.get(name) === true;
}

function seemsPersonal(root: string, name: string, target: string): boolean {
  if (name === CONFIG_FILE && within(root, target)?.endsWith('.json')) return true;
  const tracked = trackedUnder(root, name);
  if (tracked) return tracked.length === 0;
  // With no git to ask, only a link to what is plainly the guard's already.
  if (name === CONFIG_FILE) return target.endsWith('.json');
  const isOurs = name === SESSIONS_DIR ? isWellFormedId : (entry: string) => /^[\d-]{10}\.md$/.test(entry);
  return Boolean(peek(target)?.isDirectory()) && fs.readdirSync(target).some(isOurs);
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
export function unlinked(file: string): string {
  const link = linkOnWayTo(file);
  if (link) throw linkError(link);
  return file;
}

const isState = (names: string[]): boolean => `${names[0]}/${names[1]}` === STATE_DIR;

export function isInState(file: string): boolean {
  return isState(placeOf(file)?.names ?? []);
}

function foreignIn(known: Known): string[] | null {
  if (known.foreign === undefined)
    known.foreign = isStateChecked(known.root) ? null : foreignState(known.root);
  return known.foreign;
}

/** Whether `file` is state that is not this machine's. It reads as absent. */
export function isForeignState(file: string): boolean {
  const place = placeOf(file);
  const entry = place && isState(place.names) ? place.names[2] : undefined;
  if (!place || entry === undefined) return false;
  const state = path.join(place.known.root, STATE_DIR);
  return linkOnWayTo(state) !== undefined || Boolean(foreignIn(place.known)?.includes(entry));
}

/**
 * Comes before any write to `file`. In `state/` it first removes what a stranger put there, which loses no
 * work, and returns the names removed.
 */
export function clearForeignState(file: string): string[] {
  const place = placeOf(file);
  if (!place || !isState(place.names)) return [];
  const { known } = place;
  const state = unlinked(path.join(known.root, STATE_DIR));
  if (known.foreign === null || !peek(state)) return [];
  // Looked at afresh, since the stamp vouches for this moment and another process may have cleared it.
  known.foreign = undefined;
  const foreign = foreignIn(known);
  if (!foreign) return [];
  for (const name of foreign) fs.rmSync(path.join(state, name), { recursive: true, force: true });
  stampState(known.root);
  known.foreign = null;
  return foreign;
}
