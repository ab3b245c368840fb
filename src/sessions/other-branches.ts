// A checkout or a stash takes away a session's tracked files and leaves its ignored ones. This finds where they went.
import path from 'node:path';
import { exists } from '../workspace/files.js';
import type { GitPlace } from '../workspace/git/place.js';
import { gitSync, namesIn } from '../workspace/git.js';
import { ARCHIVE_FOLDER, METADATA_FILE, SESSIONS_DIR } from '../workspace/layout.js';
import { within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Session } from './session.js';

const LOG = ['log', '--no-show-signature', '--ignore-missing'];
const ADDED_FILES = ['-z', '--name-only', '--relative', '--no-renames', '--diff-filter=A', '--root'];
/** Git's times are whole seconds, and a session kept by hand may name its start in another time zone. */
const CLOCK_MARGIN_MS = 86_400_000;

interface Search {
  /** Relative to the workspace, like every path here. */
  folder: string;
  wanted(file: string): boolean;
  /** The refs to look in, as options of `git log`. */
  refs: string[];
  /** No older stash can hold the files. */
  sessions: Session[];
}

/** The session's files that a local branch or a stash holds and its folder lacks, by their path in that folder. */
export function filesElsewhere({ root }: Workspace, session: Session): Map<string, GitPlace> {
  const folder = within(root, session.path) ?? '';
  const wanted = (file: string): boolean => !exists(path.join(root, file));
  const found = search(root, { folder, wanted, refs: ['--branches'], sessions: [session] });
  return new Map([...found].map(([file, place]) => [file.slice(folder.length + 1), place]));
}

/** Sets `defect.heldIn` where missing metadata is on another branch or in a stash. Git runs only if some is missing. */
export function withOtherBranches({ root }: Workspace, sessions: Session[]): Session[] {
  const lacking = sessions.filter(({ defect }) => defect?.kind === 'missing');
  if (lacking.length === 0) return sessions;
  const namesOf = ({ id }: Session): string[] =>
    [id, `${ARCHIVE_FOLDER}/${id}`].map((folder) => `${SESSIONS_DIR}/${folder}/${METADATA_FILE}`);
  const names = new Set(lacking.flatMap(namesOf));
  const wanted = (file: string): boolean => names.has(file) && !exists(path.join(root, file));
  const refs = ['--branches', '--remotes'];
  const found = search(root, { folder: SESSIONS_DIR, wanted, refs, sessions: lacking });
  return sessions.map((session) => {
    const heldIn = namesOf(session)
      .map((name) => found.get(name))
      .find(Boolean);
    return heldIn && session.defect?.kind === 'missing'
      ? { ...session, defect: { ...session.defect, heldIn } }
      : session;
  });
}

function search(root: string, { folder, wanted, refs, sessions }: Search): Map<string, GitPlace> {
  const ask = (...args: string[]): string | undefined => gitSync(root, ...args, '--', `:(literal)${folder}`);
  const found = new Map<string, GitPlace>();
  const log = ask(...LOG, ...ADDED_FILES, '--source', '--format=%x01%S', ...refs, '--not', 'HEAD');
  if (log === undefined) return found;

  const lookIn = (tree: string, place: GitPlace): void => {
    for (const file of namesIn(ask('ls-tree', '-r', '-z', '--name-only', tree)))
      if (!found.has(file) && wanted(file)) found.set(file, place);
  };
  for (const name of branchesThatAdded(log, wanted)) lookIn(name, { kind: 'branch', name });
  // A stash keeps untracked files in its third parent.
  for (const name of stashesSince(root, sessions))
    for (const tree of [`${name}^3`, name]) lookIn(tree, { kind: 'stash', name });
  if (found.size === 0) return found;

  // A file that this branch has or once had was deleted on purpose, whoever else still holds it.
  for (const file of addedIn(ask(...LOG, ...ADDED_FILES, '--format=', 'HEAD'))) found.delete(file);
  return found;
}

function addedIn(output: string | undefined): string[] {
  return namesIn(output).map((name) => name.replace(/^\n/, ''));
}

function branchesThatAdded(log: string, wanted: Search['wanted']): Set<string> {
  const commits = log.split('\x01').map(addedIn);
  return new Set(commits.flatMap(([branch, ...files]) => (branch && files.some(wanted) ? branch : [])));
}

function stashesSince(root: string, sessions: Session[]): string[] {
  const began = sessions.reduce(
    (first, { createdAt }) => Math.min(first, Date.parse(createdAt ?? '') || 0),
    Infinity,
  );
  const times = namesIn(gitSync(root, ...LOG, '-z', '--walk-reflogs', '--format=%ct', 'refs/stash', '--'));
  return times.flatMap((time, index) =>
    Number(time) * 1000 > began - CLOCK_MARGIN_MS ? `stash@{${index}}` : [],
  );
}
