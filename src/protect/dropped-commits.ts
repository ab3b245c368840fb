// Commits and stashes that a command left on no ref. Git keeps them for some weeks, so the guard only has to say
// which they are. A note under `state/` lets `status` list each one until its work is back.
import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { Disk } from '../changes/capture/disk.js';
import type { Move } from '../changes/capture/git-position.js';
import { blobOf } from '../changes/rules/change.js';
import { projectGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { limitsOf } from '../kept/store.js';
import { ignoringErrors } from '../lib/errors.js';
import { contentsOf } from '../shell/git/stash.js';
import type { Difference, Repository, Version } from '../shell/git/types.js';
import { listFolder, readNote, writeNote } from '../workspace/files.js';
import { within } from '../workspace/paths.js';
import { stateFile } from '../workspace/workspace.js';
import type { CallContext } from '../writes/call-context.js';
import { makerOf, unreferencedCommits } from './commit-makers.js';
import type { GitMove } from './git-moves.js';
import { agentsHere } from './live-agents.js';
import { gitWorld } from './repository-facts.js';
import { type DroppedRef, describeDropped, restoringCommand } from './rules/loss-wording.js';
import { ownerOf } from './rules/owners.js';
import type { DestroyedWork } from './unrestored.js';
import { recordsOf, stashedStakes } from './work-at-stake.js';

/** How many of HEAD's commits are searched for the work of a branch that was squashed or rebased into it. */
const MAX_SEARCHED = 500;

interface Dropped extends DroppedRef {
  /** Others' work in it, by its path from the top of the repository. */
  files: Difference[];
}

type Note = Dropped & { at: string; agent: string };

/** A notice for each stash or run of commits that held somebody else's work, and that the command dropped. */
export function reportDropped(
  context: CallContext,
  record: ChangeRecord,
  move: GitMove,
  moves: Move[],
): string[] {
  const { guard, agent } = context;
  const stashes = move.before.stashes.filter((id) => !move.after.stashes.includes(id));
  const resets = moves.filter(({ reason }) => reason.startsWith('reset:'));
  const branches = Object.entries(move.before.branches ?? {}).filter(
    ([name]) => !Object.hasOwn(move.after.branches ?? {}, name),
  );
  const opened =
    stashes.length + resets.length + branches.length > 0 && gitWorld(record).open({ cwd: record.checkout });
  if (!opened) return [];
  const { repository, prefix } = opened;
  const agents = agentsHere(context);
  const written = new Set(move.changes.flatMap(({ files }) => files.map((file) => prefix + file.path)));
  const isCallers = ({ agent: id, parent }: { agent?: string; parent?: string } = {}): boolean =>
    id !== undefined && ownerOf({ agent: id, parent }, agents)?.id === agent.id;

  const ofStashes = stashes.flatMap((id): Dropped | [] => {
    const contents = contentsOf(repository, id);
    const wasApplied = contents.some((file) => written.has(file.path));
    if (wasApplied || repository.stashes().includes(id)) return [];
    const stakes = stashedStakes(recordsOf(guard.workspace, record), contents, repository.top);
    const others = stakes
      .filter((stake) => !isCallers(stake))
      .map(({ file }) => within(repository.top, file));
    return { kind: 'stash', id, files: contents.filter((file) => others.includes(file.path)) };
  });
  const ofResets = resets.flatMap(({ from: id, to }): Dropped | [] => {
    const commits = id ? unreferencedCommits(record, { tip: id, to: 'HEAD', branches: [] }) : [];
    // If the command itself committed another's edits before it reset them, the record reports that loss.
    if (!id || commits.every((commit) => isCallers(makerOf(guard.workspace, commit)))) return [];
    const files = discardedBy(repository, id, to, commits).filter((file) => written.has(file.path));
    return { kind: 'commits', id, files };
  });
  const ofBranches = branches.flatMap(([branch, id]): Dropped | [] => {
    // This fails if the command has also pruned the commits.
    const commits =
      ignoringErrors(() => unreferencedCommits(record, { tip: id, to: 'HEAD', branches: [] })) ?? [];
    if (commits.every((commit) => isCallers(makerOf(guard.workspace, commit)))) return [];
    return { kind: 'commits', id, branch, files: unmergedFiles(record, repository, id, commits) };
  });
  return [...ofStashes, ...ofResets, ...ofBranches].flatMap((dropped) => {
    if (dropped.files.length === 0) return [];
    const note: Note = { ...dropped, at: guard.now().toISOString(), agent: agent.id };
    writeNote(stateFile(guard.workspace, 'dropped', dropped.id), note);
    return describeDropped(
      agent,
      dropped,
      dropped.files.map((file) => file.path),
    );
  });
}

/** The files that these commits changed, and that a reset from `tip` to `to` took back on disk too. */
function discardedBy(repository: Repository, tip: string, to: string, commits: string[]): Difference[] {
  const base = repository.resolve(`${commits.at(-1)}^`);
  const changed = new Set(repository.differences(base, tip).map((file) => file.path));
  return repository
    .differences(to, tip)
    .filter((file) => changed.has(file.path) && isOnDisk(repository, file.path, file.from));
}

/** The files that these commits wrote, unless HEAD's history has the same versions, as it does after a squash merge. */
function unmergedFiles(
  record: ChangeRecord,
  repository: Repository,
  tip: string,
  commits: string[],
): Difference[] {
  const format = ['--raw', '--no-abbrev', '--no-renames', '--no-show-signature', '--format='];
  const merged = projectGit(record, ['log', `-${MAX_SEARCHED}`, ...format, `${tip}..HEAD`, '--']).toString();
  return repository
    .differences(repository.resolve(`${commits.at(-1)}^`), tip)
    .filter(({ to }) => to && !merged.includes(blobOf(to)));
}

function isOnDisk({ top }: Repository, name: string, version: Version): boolean {
  const present = new Disk(top).read(name)?.version;
  return (present && blobOf(present)) === (version && blobOf(version));
}

/** What was dropped within `changes.keep`, and is neither on a ref again nor back in the checkout. */
export function stillDropped(guard: Guard, record: ChangeRecord): DestroyedWork[] {
  const folder = path.join(guard.workspace.state, 'dropped');
  const notes = listFolder(folder).flatMap(({ name }) => readNote<Note>(path.join(folder, name)) ?? []);
  const repository = notes.length > 0 && gitWorld(record).open({ cwd: record.checkout })?.repository;
  if (!repository) return [];
  return notes.flatMap((note) => {
    const { id, at, agent, files } = note;
    if (guard.now().getTime() - Date.parse(at) > limitsOf(guard.config).keepFor) return [];
    // This fails once git has pruned the commit, and then there is no way back to offer.
    const unheld = ignoringErrors(() => unreferencedCommits(record, { tip: id, to: 'HEAD', branches: [] }));
    if (!unheld?.length || repository.stashes().includes(id)) return [];
    const lost = files.filter((file) => !isOnDisk(repository, file.path, file.to));
    return {
      change: id,
      at,
      agent,
      files: lost.map((file) => ({ path: file.path })),
      undo: restoringCommand(note),
    };
  });
}
