// Tells the files that git put in place from those that somebody wrote. The evidence is what git leaves in
// the repository, so it works as well for git run by a script. When in doubt a file is git's, which claims less.
import path from 'node:path';
import { readText, statOf } from '../../workspace/files.js';
import { blobOf, type FileEntry } from '../rules/change.js';
import type { ReadVersion } from '../rules/content.js';
import { projectGit } from '../store/git.js';
import type { ChangeRecord, Repository } from '../store/location.js';
import { splitNames } from '../store/names.js';
import { blobId } from '../store/objects.js';
import type { GitPosition, ScanState } from '../store/scan-state.js';
import { askAbout, gitPosition, type Move, movesSince } from './project.js';

export interface Brought {
  paths: Set<string>;
  /** The last commit made before git changed the files: work that it holds was not lost. */
  base?: string;
}

export interface BroughtFacts {
  state: ScanState;
  read: ReadVersion;
  /** When a path last changed on disk. */
  changedAt(name: string): number;
  /** The command may have copied files out of any commit, as `git checkout <commit> -- <path>` does. */
  restores: boolean;
}

/** Two equal times can differ by this much once they are floating-point milliseconds. */
const ROUNDING_MS = 0.01;
/** While one of these exists, the named commit's changes are being applied. */
const IN_PROGRESS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD'];

export function broughtByGit(record: ChangeRecord, entries: FileEntry[], facts: BroughtFacts): Brought {
  const { repository } = record;
  const { git: before, scannedAt = 0 } = facts.state;
  const now = gitPosition(record);
  if (!repository || !before || !now || entries.length === 0) return { paths: new Set() };
  const moves = now.reflog > before.reflog ? movesSince(repository.gitDir, before.reflog) : [];
  const timeOf = (name: string): number => statOf(path.join(repository.gitDir, name))?.mtimeMs ?? 0;
  const paths = new Set(
    touchedByGit(record, repository, moves, [before, now], (name) => timeOf(name) > scannedAt),
  );

  // Git writes its index after the files, so a file that changed later than that is not as git left it.
  const indexed = timeOf('index');
  const asGitLeftIt = (entry: FileEntry): boolean => facts.changedAt(entry.path) <= indexed + ROUNDING_MS;
  const unexplained = now.head !== before.head && moves.length === 0;
  const sources = [before.head, unexplained ? now.head : undefined, facts.restores ? ':0' : undefined];
  if (timeOf('AUTO_MERGE') > scannedAt) sources.push('AUTO_MERGE');
  const written = entries.filter(({ path: name, after }) => after && !paths.has(name));
  const stashed = [...new Set([...before.stashes, ...now.stashes])].flatMap((stash) => [stash, `${stash}^3`]);
  const questions = [
    ...written
      .filter(asGitLeftIt)
      .flatMap((entry) => sources.flatMap((source) => (source ? { entry, source } : []))),
    ...(indexed > scannedAt ? written : []).flatMap((entry) => stashed.map((source) => ({ entry, source }))),
  ];
  for (const name of identical(record, repository.prefix, questions, facts.read)) paths.add(name);

  if (timeOf('info/sparse-checkout') > scannedAt)
    for (const entry of entries) if (!entry.before || !entry.after) paths.add(entry.path);
  return { paths, base: moves.findLast(isCommit)?.to };
}

function isCommit({ reason }: Move): boolean {
  return reason.startsWith('commit');
}

/** The paths that differ across a move of HEAD, in a merge that has just begun, or in a stash made or popped. */
function touchedByGit(
  record: ChangeRecord,
  { gitDir }: Repository,
  moves: Move[],
  [before, now]: [GitPosition, GitPosition],
  isNew: (name: string) => boolean,
): string[] {
  // Each line is a commit and, if given, what to compare it with in place of its parents.
  const lines = moves
    .filter((move) => move.from !== move.to && (!isCommit(move) || move.reason.startsWith('commit (merge)')))
    .map(({ from, to }) => (/^0+$/.test(from) ? to : `${to} ${from}`));
  for (const name of IN_PROGRESS.filter(isNew)) {
    for (const commit of readText(path.join(gitDir, name))?.match(/^[\da-f]{40,64}$/gm) ?? [])
      lines.push(name === 'MERGE_HEAD' && now.head ? `${commit} ${now.head}` : commit);
  }
  const stashes = [...before.stashes, ...now.stashes].filter(
    (stash) => before.stashes.includes(stash) !== now.stashes.includes(stash),
  );
  if (stashes.length > 0) {
    // A stash's third parent holds its untracked files.
    const found = askAbout(
      record,
      '--batch-check',
      stashes.flatMap((stash) => [stash, `${stash}^3`]),
    );
    lines.push(...(found.toString().match(/^[\da-f]+(?= commit )/gm) ?? []));
  }
  if (lines.length === 0) return [];
  const options = ['-r', '-m', '-z', '--root', '--name-only', '--no-renames', '--no-commit-id', '--relative'];
  return splitNames(
    projectGit(record, ['diff-tree', '--stdin', ...options], { input: `${lines.join('\n')}\n` }),
  );
}

function identical(
  record: ChangeRecord,
  prefix: string,
  questions: { entry: FileEntry; source: string }[],
  read: ReadVersion,
): string[] {
  if (questions.length === 0) return [];
  const names = questions.map(({ entry, source }) => `${source}:${prefix}${entry.path}`);
  const answers = askAbout(record, '--batch-check', names).toString('latin1').split('\n');
  return questions
    .filter(({ entry: { path: name, after } }, index) => {
      // Git cannot be asked about a name with a line break in it.
      if (/[\r\n]/.test(name)) return true;
      const [, id, size] = /^([\da-f]+) blob (\d+)$/.exec(answers[index] ?? '') ?? [];
      if (!id || !after) return false;
      if (id === blobOf(after)) return true;
      // The project may convert line endings on checkout, or have SHA-256 ids.
      const bytes = read(after);
      const stored = bytes && bytes.length > Number(size) ? withoutReturns(bytes) : bytes;
      return stored?.length === Number(size) && blobId(stored, id.length > 40 ? 'sha256' : 'sha1') === id;
    })
    .map(({ entry }) => entry.path);
}

function withoutReturns(bytes: Buffer): Buffer {
  return Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}
