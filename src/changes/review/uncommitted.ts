// The uncommitted part of each review: the files, counts and conflicts that `diff` gives for the same choice.
import { conflictsByFile, describe, draftOf, explainConflict, inCheckout } from '../commit/draft.js';
import { narrowPlan, type Plan, type PlannedFile } from '../commit/plan.js';
import type { ProjectGit } from '../commit/project-git.js';
import type { Blob } from '../commit/rules/pick-file.js';
import { type Change, type Version, versionOf } from '../rules/change.js';
import { splitNames } from '../store/names.js';
import { blobId } from '../store/objects.js';
import type { Comparer } from './compare.js';
import { isIn, type Listing } from './listing.js';
import type { NetFile, Scope } from './types.js';

/** Git takes a new file for a renamed one if half of it is from a deleted file. This leaves a wide margin. */
const MIN_SHARE_OF_RENAME = 0.25;

export class Uncommitted {
  /** By path, the ids of the changes that the checked-out commit lacks. */
  private readonly pending = new Map<string, Set<string>>();
  /** An agent with one turn has the same work as that turn. */
  private readonly byChoice = new Map<string, NetFile[]>();
  private readonly changes: Change[];
  private tracked?: Set<string>;
  /** The paths that some scope cannot commit alone. */
  readonly blocked = new Set<string>();

  /** `plan` is for everybody's changes. `leftOut` has the files that differ from the commit but are past the limits. */
  constructor(
    private readonly git: ProjectGit,
    private readonly plan: Plan,
    readonly leftOut: Set<string>,
    private readonly comparer: Comparer,
    private readonly elsewhere?: string,
  ) {
    this.changes = [...new Set(plan.files.flatMap(({ taken }) => taken))];
    for (const { names, taken } of plan.files) {
      const ids = new Set(taken.map(({ id }) => id));
      for (const name of names) this.pending.set(inCheckout(git, name), ids);
    }
  }

  /** An agent's or a turn's work is taken from every session, as `commit` would take it. */
  addTo(listing: Listing): void {
    for (const [session, { scopes }] of listing.reviews)
      for (const [key, scope] of scopes)
        this.addToScope(scope, (change) =>
          key ? isIn(scope, change) : listing.sessionOf(change) === session,
        );
  }

  private addToScope(scope: Scope, isChosen: (change: Change) => boolean): void {
    const choice = this.changes.map((change) => Number(isChosen(change))).join('');
    if (!choice.includes('1')) return;
    const isAll = !scope.agent && !scope.turn && !choice.includes('0');
    const key = isAll ? 'all' : choice;
    if (!this.byChoice.has(key) && this.comparer.hasTime) {
      const plan = isAll ? this.plan : narrowPlan(this.plan, (change) => !!change && isChosen(change));
      this.byChoice.set(key, this.filesOf(plan));
    }
    scope.isAllUncommitted =
      isAll && !this.elsewhere && this.leftOut.size === 0 && this.plan.unrecorded.length === 0;
    scope.files.push(...(this.byChoice.get(key) ?? []));
  }

  /** A change cannot have been committed if HEAD has not moved since it was made. */
  mayBeCommitted({ id, head }: Change, path: string): boolean {
    return head !== this.plan.head && !this.pending.get(path)?.has(id);
  }

  isTracked(path: string): boolean {
    const { git, plan } = this;
    if (this.pending.has(path)) return true;
    this.tracked ??= new Set(
      plan.head ? splitNames(git.run(['ls-tree', '-r', '-z', '--name-only', plan.head])) : [],
    );
    return this.tracked.has(git.repository.prefix + path);
  }

  /** A draft costs several runs of git, so one is made only for the files that may be renamed, or are too large to read. */
  private filesOf(plan: Plan): NetFile[] {
    const { git } = this;
    const conflicts = conflictsByFile(git, plan);
    const moved = plan.files.filter(({ base, result }) => base?.path !== result?.path);
    const mayRename = mayHoldRename(moved);
    const needsGit = (file: PlannedFile): boolean =>
      !conflicts.has(file) &&
      ((mayRename && file.base?.path !== file.result?.path) ||
        [file.base, file.result].some((blob) => blob && !blob.bytes));

    const plain = plan.files.flatMap((file): NetFile | [] => {
      if (needsGit(file)) return [];
      const [net, conflict] = [this.netFile(file, file), conflicts.get(file)?.at(-1)];
      if (conflict) this.blocked.add(net.path);
      return conflict ? { ...net, state: 'blocked', why: explainConflict(conflict) } : net;
    });
    const files = plan.files.filter(needsGit);
    if (files.length === 0) return plain;
    const withPath = (side: 'base' | 'result') =>
      new Map(files.map((file) => [inCheckout(git, file[side]?.path ?? ''), file]));
    const [bases, results] = [withPath('base'), withPath('result')];
    // Conflicting files were left out earlier, so the committed entries are not needed to check for obstructions.
    const described = describe(git, draftOf(git, { ...plan, files, committed: new Map() })).files;
    return plain.concat(
      described.map(({ path, from, kind, added, removed }) => ({
        ...this.netFile(bases.get(from ?? path), results.get(path)),
        ...{ path, from, kind, lines: { added, removed } },
      })),
    );
  }

  /** From the base of `old` to the result of `fresh`, which are two files where git has found a rename. */
  private netFile(old?: PlannedFile, fresh?: PlannedFile): NetFile {
    const contents = new Map<Version, Buffer | undefined>();
    const versionFor = (blob: Blob | undefined): Version | undefined => {
      const version = blob && versionOf(Number.parseInt(blob.mode, 8), blob.bytes ? blobId(blob.bytes) : '');
      if (version) contents.set(version, blob?.bytes);
      return version;
    };
    const net = {
      path: inCheckout(this.git, (fresh?.result ?? old?.base)?.path ?? fresh?.names[0] ?? ''),
      before: versionFor(old?.base),
      after: versionFor(fresh?.result),
      changes: (fresh ?? old)?.taken ?? [],
    };
    const file = this.comparer.netFile(net, 'uncommitted', (version) => contents.get(version));
    return { ...file, elsewhere: this.elsewhere };
  }
}

/** Like git, it compares the files in lines of at most 64 bytes. */
function mayHoldRename(moved: PlannedFile[]): boolean {
  const piecesOf = (blob?: Blob): string[] => blob?.bytes?.toString('latin1').match(/[^\r\n]{1,64}/g) ?? [];
  if (!moved.some(({ base }) => base)) return false;
  const removed = new Set(moved.flatMap(({ base }) => piecesOf(base)));
  return moved.some(({ base, result }) => {
    const pieces = piecesOf(result);
    const shared = pieces.filter((piece) => removed.has(piece)).join('');
    return result && (base || shared.length >= pieces.join('').length * MIN_SHARE_OF_RENAME);
  });
}
