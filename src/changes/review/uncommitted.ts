// The uncommitted part of each review: the files, counts and conflicts that `diff` gives for the same choice.
import { attributesOf } from '../commit/as-stored.js';
import { type DiffFile, describe, draftOf, explainConflict, inCheckout } from '../commit/draft.js';
import { narrowPlan, type Plan, type PlannedFile, planCommit } from '../commit/plan.js';
import type { ProjectGit } from '../commit/project-git.js';
import type { Blob } from '../commit/rules/pick-file.js';
import { Histories, latestAffordable } from '../histories.js';
import { type Change, kindOf, type Version, versionOf } from '../rules/change.js';
import { type FileHistory, namesOf } from '../rules/file-history.js';
import { splitNames } from '../store/names.js';
import { blobId } from '../store/objects.js';
import type { Comparer } from './compare.js';
import { Numstat } from './numstat.js';
import { isIn, type NetFile, type Review, type Scope } from './types.js';

/** The files that differ from the commit, but that the plan had no room for. */
interface LeftOut {
  names: Set<string>;
  /** One of their changes for each session, agent and turn that has any. */
  changes: Change[];
}

/** The plan for everybody's changes to as many of the latest files as a report has room for. */
export function planLatest(
  git: ProjectGit,
  onListed: (paths: string[]) => void,
): { plan: Plan; leftOut: LeftOut } {
  const [names, changes] = [new Set<string>(), new Map<string, Change>()];
  const limit = (files: FileHistory[]): Set<FileHistory> => {
    const affordable = latestAffordable(git.record, files);
    for (const file of files.filter((other) => !affordable.has(other))) {
      for (const name of namesOf(file)) names.add(name);
      for (const { change } of file.steps)
        if (change && !change.byGit) changes.set(`${change.session} ${change.agent} ${change.turn}`, change);
    }
    return affordable;
  };
  const narrow = (dirty: string[]): string[] => {
    onListed(dirty);
    const affordable = new Set([...limit(new Histories(git.record, dirty).files)].flatMap(namesOf));
    return dirty.filter((name) => affordable.has(name));
  };
  const plan = planCommit(git, { paths: [], narrow });
  return { plan, leftOut: { names, changes: [...changes.values()] } };
}

export class Uncommitted {
  /** By path, the ids of the changes that the checked-out commit lacks. */
  private readonly pending = new Map<string, Set<string>>();
  /** An agent with one turn has the same work as that turn. */
  private readonly byChoice = new Map<string, NetFile[]>();
  private readonly changes: Change[];
  private readonly numstat: Numstat;
  /** The files that git does not compare line by line, as it is told for some lock files. */
  private readonly opaque: Set<string>;
  private tracked?: Set<string>;

  /** `plan` is for everybody's changes. */
  constructor(
    private readonly git: ProjectGit,
    private readonly plan: Plan,
    private readonly leftOut: LeftOut,
    private readonly comparer: Comparer,
  ) {
    this.changes = [...new Set(plan.files.flatMap(({ taken }) => taken))];
    this.numstat = new Numstat(git);
    const attributes = attributesOf(
      git,
      plan.files.flatMap(({ names }) => names),
    );
    this.opaque = new Set([...attributes].flatMap(([name, { diff }]) => (diff ? name : [])));
    for (const { names, taken } of plan.files) {
      const ids = new Set(taken.map(({ id }) => id));
      for (const name of names) this.pending.set(inCheckout(git, name), ids);
    }
  }

  addTo(reviews: Iterable<Review>): void {
    for (const { scopes, includes } of reviews)
      for (const scope of scopes.values()) this.addToScope(scope, includes);
    this.numstat.count();
  }

  /** An agent's or a turn's work is taken from every session, as `commit` would take it. */
  private addToScope(scope: Scope, isInSession: (change: Change) => boolean): void {
    const isWholeSession = !scope.agent && !scope.turn;
    const isChosen = (change: Change | undefined): boolean =>
      change !== undefined && (isWholeSession ? isInSession(change) : isIn(scope, change));
    scope.isPartial = this.leftOut.changes.some(isChosen);
    const choice = this.changes.map((change) => Number(isChosen(change))).join('');
    if (!choice.includes('1')) return;
    scope.isAllUncommitted = isWholeSession && !choice.includes('0') && this.leftOut.changes.every(isChosen);
    const key = scope.isAllUncommitted ? 'all' : choice;
    if (!this.byChoice.has(key) && this.comparer.hasTime)
      this.byChoice.set(
        key,
        this.filesOf(scope.isAllUncommitted ? this.plan : narrowPlan(this.plan, isChosen)),
      );
    scope.files.push(...(this.byChoice.get(key) ?? []));
  }

  /** Whether it is unknown which of the file's changes are committed. */
  isLeftOut(path: string): boolean {
    return this.leftOut.names.has(path);
  }

  /** No change is committed while the commit that it was made on is still checked out. */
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

  /** A draft costs several runs of git, so one is made only where git may find a rename or a conflict. */
  private filesOf(plan: Plan): NetFile[] {
    const { git } = this;
    const mayReplace = this.plan.files.some(({ base, result }) => base && base.path !== result?.path);
    const isPlain = ({ base, result, conflict, names }: PlannedFile): boolean =>
      !conflict &&
      (base ? !result || result.path === base.path : !mayReplace) &&
      [base, result].every((blob) => !blob || blob.bytes) &&
      !names.some((name) => this.opaque.has(name));
    if (plan.files.every(isPlain))
      return plan.files.map((file) =>
        this.netFile(inCheckout(git, (file.result ?? file.base)?.path ?? ''), file, file),
      );

    const draft = draftOf(git, plan);
    const bySide = (side: 'base' | 'result') =>
      new Map(plan.files.map((file) => [inCheckout(git, file[side]?.path ?? ''), file]));
    const [bases, results] = [bySide('base'), bySide('result')];
    const netFile = (path: string, described?: DiffFile): NetFile =>
      this.netFile(path, bases.get(described?.from ?? path), results.get(path), described);
    const conflicts = new Map(draft.conflicts.map((conflict) => [conflict.path, conflict]));
    return [
      ...describe(git, draft).files.map((file) => netFile(file.path, file)),
      ...[...conflicts].map(
        ([path, conflict]): NetFile => ({
          ...netFile(path),
          state: 'blocked',
          why: explainConflict(conflict),
        }),
      ),
    ];
  }

  /** From the base of `old` to the result of `fresh`. They differ where git has `described` a rename. */
  private netFile(path: string, old?: PlannedFile, fresh?: PlannedFile, described?: DiffFile): NetFile {
    const { comparer, numstat } = this;
    const contents = new Map<Version, Buffer | undefined>();
    const versionFor = (blob: Blob | undefined): Version | undefined => {
      const version = blob && versionOf(Number.parseInt(blob.mode, 8), blob.bytes ? blobId(blob.bytes) : '');
      if (version) contents.set(version, blob?.bytes);
      return version;
    };
    const pair = { path, before: versionFor(old?.base), after: versionFor(fresh?.result) };
    const read = (version: Version) => contents.get(version);
    const changes = (fresh ?? old)?.taken ?? [];
    return {
      path,
      from: described?.from,
      kind: described?.kind ?? kindOf(pair),
      state: 'uncommitted',
      changes,
      lines: described
        ? { added: described.added, removed: described.removed }
        : numstat.request(`${pair.before} ${pair.after}`, old?.base?.bytes, fresh?.result?.bytes),
      isFormatting: !changes.some(({ byEditTool }) => byEditTool) && comparer.isFormatting(pair, read),
      diff: comparer.diff(pair, read),
    };
  }
}
