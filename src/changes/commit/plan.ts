// Works out what the checked-out commit would be with only the chosen changes. It writes to no file of the project.
import { parseStatus, STATUS_COMMAND } from '../../workspace/git/status.js';
import { Histories, underAny } from '../histories.js';
import { blobOf, type Change, modeOf, versionOf } from '../rules/change.js';
import { uncommittedSteps } from '../rules/committed.js';
import { contentOf } from '../rules/content.js';
import { type FileHistory, type FileState, namesOf, type Step, versionsIn } from '../rules/file-history.js';
import { splitNames } from '../store/names.js';
import { type BlobReader, blobId, isUnread } from '../store/objects.js';
import { asStored, attributesOf } from './as-stored.js';
import { type Entries, idOf, type ProjectGit } from './project-git.js';
import type { IsChosen } from './rules/pick.js';
import { type Blob, type FileWork, type PickedFile, pickFile } from './rules/pick-file.js';
import { weaveOf } from './rules/weave.js';

export interface Selection {
  /** Files or folders, relative to the checkout. None means all. */
  paths: string[];
  /** Undefined chooses everybody's changes. */
  isChosen?: IsChosen;
  /** Whether a change that is not chosen should be reported as left. */
  isShared?(change: Change): boolean;
  /** Selects which of the files that differ from the commit to plan. It is called before the record is read. */
  narrow?(dirty: string[]): string[];
  /** Also plans the files that would be `unrecorded`. */
  withUnrecorded?: boolean;
}

/** Paths are from the top of the repository. */
export interface PlannedFile extends PickedFile {
  /** Every name that the file has had, latest first. */
  names: string[];
  /** The file as committed. */
  base?: Blob;
  /** Chooses again: on another version of the file, such as the staged one, or with other changes. */
  pickOn(base: Blob | undefined, isChosen?: IsChosen): PickedFile;
}

export interface Plan {
  head?: string;
  /** Those with chosen changes. */
  files: PlannedFile[];
  /** The uncommitted changes that `isShared` holds for. */
  shared: Change[];
  /** The committed entries of the files that differ from the commit. */
  committed: Entries;
  unmerged: string[];
  /** The files that `git diff HEAD` shows and the record has no change of, such as edits from before `init`. */
  unrecorded: string[];
}

export function planCommit(git: ProjectGit, selection: Selection): Plan {
  const { paths, isChosen, isShared, narrow, withUnrecorded } = selection;
  const { prefix } = git.repository;
  const { tracked, ...status } = readStatus(git);
  const { head, committed } = status;
  const listed = [...committed.keys()].map((path) => path.slice(prefix.length));
  let dirty = paths.length > 0 ? listed.filter(underAny(paths)) : listed;
  if (narrow && dirty.length > 0) dirty = narrow(dirty);
  if (dirty.length === 0) return { ...status, files: [], shared: [], unrecorded: [] };

  const histories = new Histories(git.record, dirty);
  const recorded = new Set(histories.files.flatMap(namesOf));
  const unrecorded = dirty.filter((name) => tracked.has(prefix + name) && !recorded.has(name));
  const all = histories.files.concat(withUnrecorded ? unrecorded.map((name) => histories.asFound(name)) : []);
  const names = committedNames(all, (name) => committed.get(prefix + name), new Set(listed));
  const relevant = [...names]
    .filter(([{ steps }]) =>
      steps.some(({ change }) => !isChosen || isChosen(change) || (change && isShared?.(change))),
    )
    .map(([file, name]) => ({ file, name: name === undefined ? '' : prefix + name }));
  histories.preload(relevant.map(({ file }) => file));
  const attributes = attributesOf(
    git,
    relevant.map(({ file }) => prefix + file.now.path),
  );
  const large = new Set(
    relevant.filter(({ file }) => versionsIn(file).some(isUnread)).map(({ name }) => name),
  );
  const entries = relevant.map(({ name }): [string, string | undefined] => [name, committed.get(name)]);
  const bases = git.readBlobs(entries, (name) => !large.has(name));

  const { blobs } = histories;
  const files = relevant.flatMap(({ file, name }) => {
    const [entry, base] = [committed.get(name), bases.get(name)];
    const history = entry && large.has(name) ? sinceEntry(git, file, name, entry) : file;
    const stored = asStored(git, history, blobs, attributes.get(prefix + file.now.path), base?.bytes);
    return planFile(git, stored, { base, head, blobs, isChosen }) ?? [];
  });
  const shared = files.flatMap(({ left }) => left.filter((change) => isShared?.(change)));
  return { ...status, files: changedAmong(files, isChosen), shared, unrecorded };
}

function readStatus(
  git: ProjectGit,
): Pick<Plan, 'head' | 'committed' | 'unmerged'> & { tracked: Set<string> } {
  const { prefix } = git.repository;
  const options = ['--branch', '--no-ahead-behind', '--ignore-submodules'];
  const scope = prefix ? [`:(literal)${prefix}`] : [];
  const listing = splitNames(git.run([...STATUS_COMMAND, ...options, '--', ...scope])).join('\0');
  const status = parseStatus(listing).filter(({ path }) => !path.endsWith('/'));
  return {
    head: /^# branch\.oid ([\da-f]+)/.exec(listing)?.[1],
    committed: new Map(status.map((entry) => [entry.path, entry.head])),
    unmerged: status.flatMap((entry) => (entry.unmerged ? entry.path : [])),
    tracked: new Set(status.flatMap((entry) => (entry.head || entry.index ? entry.path : []))),
  };
}

/** The plan for some changes, from the plan for everybody's, without reading anything again. */
export function narrowPlan(plan: Plan, isChosen: IsChosen): Plan {
  const files = plan.files
    .filter(({ taken }) => taken.some(isChosen))
    .map((file) => ({ ...file, ...file.pickOn(file.base, isChosen) }));
  return { ...plan, files: changedAmong(files, isChosen) };
}

function changedAmong(files: PlannedFile[], isChosen: IsChosen | undefined): PlannedFile[] {
  return files.filter(
    ({ base, result, conflict, taken }) =>
      conflict !== undefined || ((taken.length > 0 || !isChosen) && !isSameFile(base, result)),
  );
}

export function isSameFile(a: Blob | undefined, b: Blob | undefined): boolean {
  if (!a || !b) return a === b;
  return a.path === b.path && a.mode === b.mode && Boolean(a.bytes && b.bytes?.equals(a.bytes));
}

/**
 * Each uncommitted file's name in the commit, or undefined if it is new. If several files have had the same name, it
 * goes to the one that had the committed contents under that name, or else to the oldest.
 */
function committedNames(
  files: FileHistory[],
  entryAt: (name: string) => string | undefined,
  dirty: Set<string>,
): Map<FileHistory, string | undefined> {
  const [names, taken] = [new Map<FileHistory, string | undefined>(), new Set<string>()];
  const hadBytes = ({ steps, now }: FileHistory, name: string): boolean =>
    [...steps.map(({ before }) => before), now].some(
      ({ path, version }) => path === name && version && blobOf(version) === idOf(entryAt(name) ?? ''),
    );
  // A file whose present name is as committed has nothing left to commit, whatever has become of its old names.
  const uncommitted = files.filter(({ now }) => dirty.has(now.path) || !now.version);
  for (const fits of [hadBytes, () => true]) {
    for (const file of uncommitted.filter((other) => !names.has(other))) {
      const name = namesOf(file).find((own) => entryAt(own) && !taken.has(own) && fits(file, own));
      if (name === undefined) continue;
      names.set(file, name);
      taken.add(name);
    }
  }
  for (const file of uncommitted) if (!names.has(file) && file.now.version) names.set(file, undefined);
  return names;
}

/**
 * For a file too large to compare by contents: keeps only the steps made since HEAD last had a different entry for it.
 */
function sinceEntry(git: ProjectGit, { steps, now }: FileHistory, path: string, entry: string): FileHistory {
  const input = steps
    .map(({ change }) => `${change?.head ?? 'HEAD'}:${path.replace(/[\r\n]/g, '')}\n`)
    .join('');
  const answers = git.text(['cat-file', '--batch-check'], { input }).split('\n');
  return { steps: steps.slice(answers.findLastIndex((answer) => !answer.startsWith(idOf(entry))) + 1), now };
}

function planFile(
  git: ProjectGit,
  history: FileHistory,
  { base, head, blobs, isChosen }: { base?: Blob; head?: string; blobs: BlobReader; isChosen?: IsChosen },
): PlannedFile | undefined {
  const { prefix } = git.repository;
  const { read } = blobs;
  const stateOf = ({ path, mode, bytes }: Blob): Required<FileState> => {
    const id = bytes ? blobId(bytes) : blobOf(history.steps[0]?.before.version ?? '');
    const version = versionOf(Number.parseInt(mode, 8), id);
    if (bytes) blobs.remember(version, bytes);
    return { path: path.slice(prefix.length), version };
  };
  const [first, ...rest] = stepsSince(history, head, base && stateOf(base));
  if (!first) return undefined;
  const weave = weaveOf([first, ...rest], ({ version }) => contentOf(version, read).lines);
  const work: FileWork = { steps: [first, ...rest], now: history.now, weave, read };
  const pickOn = (blob: Blob | undefined, choice = isChosen): PickedFile => {
    const picked = pickFile(work, blob && stateOf(blob), choice);
    const { result } = picked;
    if (!result) return picked;
    const oldMode = blob?.mode ?? '100644';
    const ignoresMode =
      result.mode !== oldMode &&
      ![result.mode, oldMode].includes('120000') &&
      !git.isOn('core.fileMode', true);
    return {
      ...picked,
      result: { ...result, path: prefix + result.path, mode: ignoresMode ? oldMode : result.mode },
    };
  };
  return { ...pickOn(base), names: namesOf(history).map((name) => prefix + name), base, pickOn };
}

/**
 * The uncommitted steps. This includes earlier renames and mode changes, which a comparison of contents alone would
 * miss.
 */
function stepsSince(history: FileHistory, head: string | undefined, base?: Required<FileState>): Step[] {
  const since = uncommittedSteps(history, { head, file: base });
  const isRunnable = (version = ''): boolean => Boolean(modeOf(version) & 0o100);
  const isAsCommitted = ({ path, version }: FileState): boolean =>
    path === base?.path && isRunnable(version) === isRunnable(base.version);
  if (!base || isAsCommitted(since[0]?.before ?? history.now)) return since;
  const earlier = history.steps.slice(0, history.steps.length - since.length);
  const start = earlier.findLastIndex(({ before }) => isAsCommitted(before));
  return start < 0 ? since : history.steps.slice(start);
}

/** Stores the files' results, and gives what must change in an index that has their bases. */
export function entriesOf(git: ProjectGit, files: { base?: Blob; result?: Blob }[]): Entries {
  const removed = files.flatMap(({ base }) => (base ? [[base.path, undefined] as const] : []));
  return new Map([...removed, ...git.writeBlobs(files.flatMap(({ result }) => result ?? []))]);
}
