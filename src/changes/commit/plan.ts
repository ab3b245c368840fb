// Works out what the checked-out commit would be with only the chosen changes. It writes to no file of the project.
import { parseStatus, STATUS_COMMAND } from '../../workspace/git/status.js';
import { Histories, underAny } from '../histories.js';
import { blobOf, type Change, modeOf, versionOf } from '../rules/change.js';
import { uncommittedSteps } from '../rules/committed.js';
import { contentOf } from '../rules/content.js';
import { type FileHistory, type FileState, namesOf, versionsIn } from '../rules/file-history.js';
import { splitNames } from '../store/names.js';
import { type BlobReader, blobId, isUnread } from '../store/objects.js';
import { asStored, attributesOf } from './as-stored.js';
import { type Entries, idOf, type ProjectGit } from './project-git.js';
import type { IsChosen } from './rules/pick.js';
import { type Blob, type PickedFile, pickFile } from './rules/pick-file.js';
import { weaveOf } from './rules/weave.js';

export interface Selection {
  /** Files or folders, relative to the checkout. None means all. */
  paths: string[];
  /** Undefined chooses everybody's changes. */
  isChosen?: IsChosen;
  /** Whether a change that is not chosen should be reported as left. */
  isShared?(change: Change): boolean;
  /** Given the files that differ from the commit, before the record is read. */
  onListed?(paths: string[]): void;
  /** Given the uncommitted files' histories before any version is read, it returns those to plan. All by default. */
  limit?(files: FileHistory[]): Set<FileHistory>;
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
}

export function planCommit(git: ProjectGit, { paths, isChosen, isShared, onListed, limit }: Selection): Plan {
  const { prefix } = git.repository;
  const scope = [
    '--branch',
    '--no-ahead-behind',
    '--ignore-submodules',
    '--',
    ...(prefix ? [`:(literal)${prefix}`] : []),
  ];
  const listing = splitNames(git.run([...STATUS_COMMAND, ...scope])).join('\0');
  const head = /^# branch\.oid ([\da-f]+)/.exec(listing)?.[1];
  const status = parseStatus(listing).filter(({ path }) => !path.endsWith('/'));
  const committed: Entries = new Map(status.map((entry) => [entry.path, entry.head]));
  const unmerged = status.flatMap((entry) => (entry.unmerged ? entry.path : []));
  const listed = [...committed.keys()].map((path) => path.slice(prefix.length));
  const dirty = paths.length > 0 ? listed.filter(underAny(paths)) : listed;
  if (dirty.length === 0) return { head, files: [], shared: [], committed, unmerged };
  onListed?.(dirty);

  const histories = new Histories(git.record, dirty);
  const isRelevant = ({ steps }: FileHistory): boolean =>
    steps.some(({ change }) => !isChosen || isChosen(change) || (change && isShared?.(change)));
  const bases = [...committedNames(histories.files, (name) => committed.get(prefix + name), new Set(listed))];
  const allowed = limit?.(bases.map(([file]) => file));
  const relevant = bases.filter(([file]) => isRelevant(file) && (allowed?.has(file) ?? true));
  histories.preload(relevant.map(([file]) => file));
  const attributes = attributesOf(
    git,
    relevant.map(([{ now }]) => prefix + now.path),
  );
  const entryOf = (name: string | undefined) =>
    name === undefined ? undefined : committed.get(prefix + name);
  const contents = git.readBlobs(relevant.flatMap(([file, name]) => (!isLarge(file) && entryOf(name)) || []));

  const files = relevant.flatMap(([file, name]) => {
    const entry = entryOf(name);
    const base = entry
      ? { path: prefix + name, mode: entry.slice(0, 6), bytes: contents.get(entry) }
      : undefined;
    const history = entry && isLarge(file) ? sinceEntry(git, file, prefix + name, entry) : file;
    const { blobs } = histories;
    const stored = asStored(git, history, {
      blobs,
      attributes: attributes.get(prefix + file.now.path),
      committed: base?.bytes,
    });
    return planFile(git, stored, { base, head, blobs, isChosen }) ?? [];
  });
  const shared = files.flatMap(({ left }) => left.filter((change) => isShared?.(change)));
  return { head, files: changedAmong(files, isChosen), shared, committed, unmerged };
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
      conflict !== undefined || ((taken.length > 0 || !isChosen) && !isSame(base, result)),
  );
}

function isSame(a: Blob | undefined, b: Blob | undefined): boolean {
  if (!a || !b) return a === b;
  return a.path === b.path && a.mode === b.mode && Boolean(a.bytes && b.bytes?.equals(a.bytes));
}

function isLarge(file: FileHistory): boolean {
  return versionsIn(file).some(isUnread);
}

/**
 * Each uncommitted file's name in the commit, or undefined if it is new. Several files can have had one name. It
 * then goes to the one that had the committed bytes under it, or else to the oldest.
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
      if (name !== undefined) names.set(file, name);
      if (name !== undefined) taken.add(name);
    }
  }
  for (const file of uncommitted) if (!names.has(file) && file.now.version) names.set(file, undefined);
  return names;
}

/** The bytes of a large file are not compared. Its steps count from when the commit had this entry for it. */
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
  const since = uncommittedSteps(history, { head, file: base && stateOf(base) });
  // A rename or a change of mode leaves the bytes as committed, so it can lie before those steps.
  const isAsCommitted = ({ path, version }: FileState): boolean =>
    prefix + path === base?.path && Boolean(version && modeOf(version) & 0o100) === (base.mode === '100755');
  const end = history.steps.length - since.length;
  const start =
    !base || isAsCommitted(since[0]?.before ?? history.now)
      ? end
      : history.steps.slice(0, end).findLastIndex(({ before }) => isAsCommitted(before));
  const [first, ...rest] = history.steps.slice(start < 0 ? end : start);
  if (!first) return undefined;
  const weave = weaveOf([first, ...rest], ({ version }) => contentOf(version, read).lines);
  const pickOn = (blob: Blob | undefined, choice = isChosen): PickedFile => {
    const picked = pickFile(
      { steps: [first, ...rest], now: history.now, weave, read },
      blob && stateOf(blob),
      choice,
    );
    const { result } = picked;
    if (!result) return picked;
    const ignoresMode =
      result.mode !== (blob?.mode ?? '100644') &&
      ![result.mode, blob?.mode].includes('120000') &&
      !git.isOn('core.fileMode', true);
    return {
      ...picked,
      result: {
        ...result,
        path: prefix + result.path,
        mode: ignoresMode ? (blob?.mode ?? '100644') : result.mode,
      },
    };
  };
  return { ...pickOn(base), names: namesOf(history).map((name) => prefix + name), base, pickOn };
}

/** Stores the files' results, and gives what must change in an index that has their bases. */
export function entriesOf(git: ProjectGit, files: { base?: Blob; result?: Blob }[]): Entries {
  const removed = files.flatMap(({ base }) => (base ? [[base.path, undefined] as const] : []));
  return new Map([...removed, ...git.writeBlobs(files.flatMap(({ result }) => result ?? []))]);
}
