// Distinguishes files that git wrote from those that somebody edited. The evidence is what git leaves in the
// repository, so it also works for git run by a script. In doubt a file counts as git's, so that no agent is wrongly
// credited.
import type { Step } from '../rules/attribution.js';
import { blobOf, isLink } from '../rules/change.js';
import type { ReadVersion } from '../rules/content.js';
import { parseBatch, projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { needleFor, readLog } from '../store/log.js';
import { splitNames } from '../store/names.js';
import { blobId, isUnread } from '../store/objects.js';
import type { GitPosition, ScanState } from '../store/scan-state.js';
import { IN_PROGRESS, MERGE_RESULT, type Move, movesSince, writtenAt } from './git-position.js';
import { catFile, filteredAmong, objectName } from './project.js';

interface PlacedByGit {
  /** The steps that are git's alone. */
  whole: Set<Step>;
  /** The steps in which the file was changed again afterwards, each with the bytes that git had left. */
  partly: Map<Step, Buffer>;
  /** The last commit made before git changed the files: work that it holds was not lost. */
  base?: string;
}

interface Facts {
  state: ScanState;
  git?: GitPosition;
  read: ReadVersion;
  /** The command may have copied files out of any commit, as `git checkout <commit> -- <path>` does. */
  restores?: boolean;
}

/** What git has done since the last scan. */
interface Activity {
  before: GitPosition;
  now: GitPosition;
  moves: Move[];
  /** The new ones among `MERGE_HEAD` and similar refs. */
  merging: string[];
}

/** Two equal times can differ by this much once they are floating-point milliseconds. */
const ROUNDING_MS = 0.01;
/** If more files than this differ from what git wrote, their changes are not split into git's part and a later edit. */
const MAX_SPLIT = 200;
/** Each stash is compared with every changed file, so only the latest are. */
const COMPARED_STASHES = 5;
const INDEX = ':0';

export function placedByGit(record: ChangeRecord, steps: Step[], facts: Facts): PlacedByGit {
  const { git: now, read, restores } = facts;
  const { git: before, scannedAt = 0 } = facts.state;
  if (!before || !now || steps.length === 0) return { whole: new Set(), partly: new Map() };
  const moves = movesSince(record, before, now, scannedAt);
  const merging = Object.entries(now.merging ?? {})
    .filter(([name, id]) => id !== before.merging?.[name] || writtenAt(record, name) > scannedAt)
    .map(([name]) => name);
  const activity = { before, now, moves, merging };
  const touched = new Set(touchedByGit(record, activity));
  const sparse = writtenAt(record, 'info/sparse-checkout') > scannedAt;
  const whole = new Set(
    steps.filter((step) => touched.has(step.path) || (sparse && !(step.before && step.after))),
  );

  // Git writes its index after the files, so a file that changed later than that is not as git left it.
  const indexedAt = writtenAt(record, 'index');
  const written = steps.filter((step) => step.after && !whole.has(step));
  const isAsIndexed = ({ changedAt }: Step): boolean => changedAt <= indexedAt + ROUNDING_MS;
  const unchangedSince = written.filter(isAsIndexed);
  // The result of a merge counts even if it is not new, since repeating a merge need not rewrite that ref.
  const sources = [before.head, restores && INDEX, now.merging?.[MERGE_RESULT]].flatMap((name) => name || []);
  const latest = new Set([before, now].flatMap(({ stashes }) => stashes.slice(-COMPARED_STASHES)));
  const popped = before.stashes.filter((stash) => !now.stashes.includes(stash)).slice(-COMPARED_STASHES);
  const stashed = indexedAt > scannedAt ? withUntracked([...new Set([...latest, ...popped])]) : [];
  for (const step of identical(record, unchangedSince, sources, read)) whole.add(step);
  for (const step of identical(record, written, stashed, read)) whole.add(step);

  // Git's version of a file with a filter cannot be known, since no filter is ever run.
  const checksOut =
    restores || merging.includes(MERGE_RESULT) || moves.some(({ reason }) => reason.startsWith('reset'));
  const doubtful = steps.filter(
    (step) => step.after && (touched.has(step.path) || (checksOut && !whole.has(step))),
  );
  const filtered = filteredAmong(record, doubtful);
  for (const step of unchangedSince) if (filtered.has(step.path)) whole.add(step);
  const plain = doubtful.filter(({ path }) => !filtered.has(path));
  const partly = changedAfterGit(record, plain, lastSources(activity, popped, restores), read);
  if (popped.length > 0) {
    const later = doubtful.filter((step) => filtered.has(step.path) && !isAsIndexed(step));
    for (const [step, bytes] of changedAfterPop(record, later, read)) partly.set(step, bytes);
    for (const step of [...whole, ...partly.keys()]) step.fromStash = true;
  }
  // A reset may have taken the commit off its branch again.
  const last = moves.findLast(
    (move) => isCommit(move) || (move.reason.startsWith('reset') && move.from !== move.to),
  );
  const base =
    last && !isCommit(last) ? moves.findLast((move) => isCommit(move) && move.to === last.to) : last;
  return { whole, partly, base: base?.to };
}

function isCommit({ reason }: Move): boolean {
  return reason.startsWith('commit');
}

function writesFiles(move: Move): boolean {
  return !isCommit(move) || move.reason.startsWith('commit (merge)');
}

/** A stash's third parent holds its untracked files. */
function withUntracked(stashes: string[]): string[] {
  return stashes.flatMap((stash) => [stash, `${stash}^3`]);
}

/** The paths that differ across a move of HEAD, in a merge that has just begun, or in a stash made or popped. */
function touchedByGit(record: ChangeRecord, { before, now, moves, merging }: Activity): string[] {
  // Each line is a commit and, if given, what to compare it with in place of its parents.
  const lines = moves
    .filter((move) => move.from !== move.to && writesFiles(move))
    .map(({ from, to }) => (from ? `${to} ${from}` : to));
  for (const name of merging.filter((ref) => IN_PROGRESS.includes(ref))) {
    const commit = now.merging?.[name] ?? '';
    lines.push(name === 'MERGE_HEAD' && now.head ? `${commit} ${now.head}` : commit);
  }
  const stashes = [...before.stashes, ...now.stashes].filter(
    (stash) => before.stashes.includes(stash) !== now.stashes.includes(stash),
  );
  if (stashes.length > 0) {
    const found = catFile(record, '--batch-check', withUntracked(stashes));
    lines.push(...(found.toString().match(/^[\da-f]+(?= commit )/gm) ?? []));
  }
  if (lines.length === 0) return [];
  const options = ['-r', '-m', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id', '--relative'];
  return splitNames(
    projectGit(record, ['diff-tree', '--stdin', ...options], { input: `${lines.join('\n')}\n` }),
  );
}

function objectsOf(record: ChangeRecord, steps: Step[], sources: string[]): string[] {
  return steps.flatMap(({ path }) => sources.map((source) => objectName(record, source, path)));
}

/** The steps that left the file as one of the sources has it. */
function identical(record: ChangeRecord, steps: Step[], sources: string[], read: ReadVersion): Step[] {
  if (steps.length === 0 || sources.length === 0) return [];
  const answers = catFile(record, '--batch-check', objectsOf(record, steps, sources))
    .toString('latin1')
    .split('\n');
  return steps.filter(({ path, after = '' }, index) => {
    // Git cannot be asked about a name with a line break in it.
    if (/[\r\n]/.test(path)) return true;
    return answers.slice(index * sources.length, (index + 1) * sources.length).some((answer) => {
      const [, id, size] = /^([\da-f]+) blob (\d+)$/.exec(answer) ?? [];
      if (!id || id === blobOf(after)) return Boolean(id);
      // The project may convert line endings on checkout, or have SHA-256 ids.
      const bytes = read(after);
      const stored = bytes && bytes.length > Number(size) ? withLineEnds(bytes, '\n') : bytes;
      return stored?.length === Number(size) && blobId(stored, id.length > 40 ? 'sha256' : 'sha1') === id;
    });
  });
}

function withLineEnds(bytes: Buffer, end: string): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, end), 'latin1');
}

/**
 * The revisions that the files git wrote last may have come from. Empty after a merge whose result git did not save.
 */
function lastSources(
  { moves, merging }: Activity,
  popped: string[],
  restores: boolean | undefined,
): string[] {
  if (merging.length > 0 && !merging.includes(MERGE_RESULT)) return [];
  return [
    ...merging.filter((name) => name === MERGE_RESULT),
    ...withUntracked(popped),
    ...[moves.findLast(writesFiles)?.to ?? []].flat(),
    ...(restores ? [INDEX] : []),
  ];
}

/** For `git stash pop && sed -i …`: the files that differ from all sources, each with the one that it came from. */
function changedAfterGit(
  record: ChangeRecord,
  steps: Step[],
  sources: string[],
  read: ReadVersion,
): Map<Step, Buffer> {
  const asLeft = new Set(identical(record, steps, sources, read));
  const changed = steps.filter(
    (step) => !asLeft.has(step) && step.after && !isLink(step.after) && !isUnread(step.after),
  );
  if (sources.length === 0 || changed.length === 0 || changed.length > MAX_SPLIT) return new Map();
  const objects = parseBatch(catFile(record, '--batch', objectsOf(record, changed, sources)));
  return new Map(
    changed.flatMap((step, index) => {
      const [old, last] = [step.before ? read(step.before) : Buffer.alloc(0), step.after && read(step.after)];
      const versions = objects.slice(index * sources.length, (index + 1) * sources.length);
      const origin = old && last && originOf(old, last, versions);
      return origin ? [[step, origin] as const] : [];
    }),
  );
}

/**
 * Like `changedAfterGit`, for files with a clean filter. The stash holds only their filtered bytes, so the stashed
 * version is taken from the log: it is the last one that git replaced.
 */
function changedAfterPop(record: ChangeRecord, steps: Step[], read: ReadVersion): [Step, Buffer][] {
  if (steps.length === 0 || steps.length > MAX_SPLIT) return [];
  const byGit = readLog(record, { holding: steps.map(({ path }) => needleFor(path)) })
    .filter((change) => change.byGit && change.worktree === record.worktree)
    .flatMap(({ files }) => files);
  return steps.flatMap((step): [Step, Buffer][] => {
    const taken = byGit.findLast(({ path }) => path === step.path)?.before;
    const [old, last, stashed] = [step.before, step.after, taken].map((version) => version && read(version));
    const origin = old && last && stashed && taken !== step.after && originOf(old, last, [stashed]);
    return origin ? [[step, origin]] : [];
  });
}

/**
 * The version that `last` was made from, if one is closer to it than `old` is. A version is ruled out if it lacks
 * a line that both `old` and `last` have: git then merged the file, or never wrote it.
 */
function originOf(old: Buffer, last: Buffer, versions: (Buffer | undefined)[]): Buffer | undefined {
  const linesOf = (bytes: Buffer): Set<string> => new Set(bytes.toString('latin1').split(/\r?\n/));
  const [before, after] = [linesOf(old), linesOf(last)];
  const distance = (lines: Set<string>): number =>
    [...lines].filter((line) => !after.has(line)).length +
    [...after].filter((line) => !lines.has(line)).length;
  const kept = [...before].filter((line) => after.has(line));
  const [closest] = versions
    .flatMap((bytes) => (bytes ? { bytes, lines: linesOf(bytes) } : []))
    .filter(({ lines }) => distance(lines) < distance(before) && kept.every((line) => lines.has(line)))
    .sort((a, b) => distance(a.lines) - distance(b.lines));
  if (!closest || last.includes(0)) return undefined;
  const usesCrlf = last.includes('\r\n') && !closest.bytes.includes('\r\n');
  return usesCrlf ? withLineEnds(closest.bytes, '\r\n') : closest.bytes;
}
