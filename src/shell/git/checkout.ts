import { isKnown } from '../unknown.js';
import type { FileStatus, GitEffect, Repository, Version } from './types.js';

export interface TrackedFile extends FileStatus {
  /** Its version in the commit that was HEAD before the line ran. */
  base: Version;
}

export type VersionOf = (file: TrackedFile) => Version;

/** The id of a commit that does not exist yet, or cannot be named yet, starts with this. */
const UNSEEN = '?';

/**
 * One checkout as it would be at this point of a command line. Earlier commands matter: after `git reset`,
 * `git checkout .` also discards what was staged. Only files that differ somewhere are held.
 */
export class Checkout {
  /** Branches and tags that the line made. */
  readonly refs = new Map<string, string>();
  /** Something ran that may have made refs, such as a fetch. */
  refsMayAppear = false;
  /** The stashes that the line made, less those that it took off. */
  stashesAdded = 0;
  /** For each stash that the line made and still has, oldest first: what applying it does. */
  readonly unstash: (() => void)[] = [];
  /** The files in the output of the line's last `git diff`. */
  lastDiff?: () => TrackedFile[];
  private movedTo?: string;
  private unseen = 0;
  private known?: Map<string, TrackedFile>;
  private readonly trees = new Map<string, Map<string, Version>>();

  constructor(readonly repository: Repository) {}

  /** Undefined on a branch with no commit. */
  get head(): string | undefined {
    return this.movedTo ?? this.repository.resolve('HEAD');
  }

  get files(): TrackedFile[] {
    return [...this.byPath.values()];
  }

  private get byPath(): Map<string, TrackedFile> {
    this.known ??= new Map(this.repository.status().map((file) => [file.path, { ...file, base: file.head }]));
    return this.known;
  }

  /** The paths in the index. */
  indexed(): string[] {
    const unchanged = this.repository.tracked().filter((path) => !this.byPath.has(path));
    return [...unchanged, ...this.files.filter(isTracked).map(({ path }) => path)];
  }

  /** The commit that a revision names, if it names one now. */
  find(revision: string): string | undefined {
    if (!isKnown(revision)) return undefined;
    if (revision === 'HEAD' || revision === '@') return this.head;
    if (this.movedTo && /^(HEAD|@)[~^@{]/.test(revision)) return this.unseenCommit();
    return this.refs.get(revision) ?? this.repository.resolve(revision);
  }

  /**
   * Like `find`, for a word that must be a revision. If the line may create it first, this returns a placeholder
   * commit.
   */
  expect(revision: string): string | undefined {
    return (
      this.find(revision) ?? (this.refsMayAppear || !isKnown(revision) ? this.unseenCommit() : undefined)
    );
  }

  unseenCommit(): string {
    return `${UNSEEN}${++this.unseen}`;
  }

  /** Gives each file's version in a commit. Call it before reading `files`: it adds those that differ there. */
  versionsIn(commit: string | undefined): VersionOf {
    if (commit === undefined || commit === this.head || commit.startsWith(UNSEEN)) return ({ head }) => head;
    const tree = this.trees.get(commit) ?? this.load(commit);
    return ({ path, base }) => (tree.has(path) ? tree.get(path) : base);
  }

  private load(commit: string): Map<string, Version> {
    const differences = this.repository.differences(this.repository.resolve('HEAD'), commit);
    for (const { path, from } of differences) {
      if (!this.byPath.has(path))
        this.byPath.set(path, { path, base: from, head: from, index: from, work: from });
    }
    const tree = new Map(differences.map(({ path, to }) => [path, to]));
    this.trees.set(commit, tree);
    return tree;
  }

  /** Moves HEAD alone. */
  moveHead(commit: string): void {
    if (commit === this.head) return;
    const versionOf = this.versionsIn(commit);
    for (const file of this.files) file.head = versionOf(file);
    this.movedTo = commit;
  }
}

export function isTracked({ index, unmerged }: FileStatus): boolean {
  return index !== undefined || unmerged === true;
}

export function isUntracked(file: FileStatus): boolean {
  return !isTracked(file) && file.work !== undefined;
}

export function isStaged({ head, index, unmerged }: FileStatus): boolean {
  return index !== head || unmerged === true;
}

export function hasUnstaged(file: FileStatus): boolean {
  return isTracked(file) && file.work !== file.index;
}

export function isUncommitted({ head, work, unmerged }: FileStatus): boolean {
  return work !== head || unmerged === true;
}

export function stage(file: FileStatus, version: Version): void {
  Object.assign(file, { index: version, unmerged: false });
}

export function pathsOf(files: FileStatus[]): string[] {
  return files.map(({ path }) => path);
}

/**
 * Simulates overwriting these files in the working tree, and returns the effect: which of them lose uncommitted work.
 */
export function discard(files: TrackedFile[], versionOf: VersionOf): Omit<GitEffect, 'top' | 'action'> {
  const changed = files.filter((file) => file.work !== versionOf(file));
  const uncommitted = pathsOf(changed.filter(isUncommitted));
  const rewritten = pathsOf(changed.filter((file) => !isUncommitted(file)));
  for (const file of changed) file.work = versionOf(file);
  return { kind: 'discard', files: uncommitted, rewritten };
}
