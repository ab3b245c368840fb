// Reads files out of the project's repository.
import { FILE_MODE, LINK_MODE, type Version, versionOf } from '../rules/change.js';
import type { Committed } from '../rules/committed.js';
import type { ReadVersion } from '../rules/content.js';
import type { FileHistory } from '../rules/file-history.js';
import { MAX_FILE_BYTES } from '../rules/scope.js';
import { parseBatch, projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, fitAsArguments, splitNames } from '../store/names.js';
import { blobId, unreadId } from '../store/objects.js';

export const OBJECT_ID = /^[\da-f]{40,64}$/;

/** The attributes that rewrite a file. Line ends are left out, since lines are compared without them. */
const CONVERSIONS = ['filter', 'ident', 'working-tree-encoding'];
/** How many recent versions to try, since the file may have been saved again between `git add` and the commit. */
const MAX_TRIED = 10;

/** What `git cat-file` says of each `<revision>:<path>`, with `--batch-check` or `--batch`. */
export function catFile(record: ChangeRecord, option: string, objects: string[]): Buffer {
  if (objects.length === 0) return Buffer.alloc(0);
  // One name a line, so a name with a line break in it is asked for as one that cannot exist.
  const lines = objects.map((name) => encodeName(`${/[\r\n]/.test(name) ? 'HEAD:.git' : name}\n`));
  return projectGit(record, ['cat-file', option, '--buffer'], { input: Buffer.concat(lines) });
}

/** The id of the blob that each `<revision>:<path>` or id names, or undefined if there is none. */
export function blobIdsOf(record: ChangeRecord, objects: string[]): (string | undefined)[] {
  const answers = catFile(record, '--batch-check', objects).toString('latin1').split('\n');
  return objects.map((_, index) => /^(\w+) blob \d+$/.exec(answers[index] ?? '')?.[1]);
}

/** How git names a file of the checkout in a revision. */
export function objectName({ repository }: ChangeRecord, revision: string, path: string): string {
  return `${revision}:${repository?.prefix ?? ''}${path}`;
}

export interface TreeEntry {
  name: string;
  mode: number;
  id: string;
  isLarge: boolean;
}

/** The entries that a commit has for these paths. */
export function committedEntries(
  record: ChangeRecord,
  commit: string | undefined,
  paths: string[],
): TreeEntry[] {
  if (!commit || !OBJECT_ID.test(commit) || paths.length === 0) return [];
  const wanted = new Set(paths);
  const args = ['ls-tree', '-r', '-l', '-z', commit, '--', ...(fitAsArguments(paths) ? paths : [])];
  return splitNames(projectGit(record, args)).flatMap((line) => {
    const [, kind, id = '', size, name = ''] = /^(\d+) blob (\S+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    const mode = kind === '120000' ? LINK_MODE : FILE_MODE | 0o644;
    return wanted.has(name) ? { name, mode, id, isLarge: Number(size) > MAX_FILE_BYTES } : [];
  });
}

/** The files that a commit has, among these paths. */
export function committedFiles(
  record: ChangeRecord,
  commit: string | undefined,
  paths: string[],
): Map<string, Committed> {
  return readEntries(record, committedEntries(record, commit, paths));
}

export function readEntries(record: ChangeRecord, entries: TreeEntry[]): Map<string, Committed> {
  const ids = entries.filter(({ isLarge }) => !isLarge).map(({ id }) => id);
  const contents = parseBatch(catFile(record, '--batch', ids)).values();
  return new Map(
    entries.map(({ name, mode, id, isLarge }) => {
      const bytes = isLarge ? undefined : contents.next().value;
      // The project's ids may be SHA-256, so the store's own id is worked out from the bytes.
      return [name, { version: versionOf(mode, bytes ? blobId(bytes) : unreadId(id)), bytes }];
    }),
  );
}

/** Those of the files whose attributes have git convert their contents. */
export function filteredAmong(record: ChangeRecord, files: { path: string }[]): Set<string> {
  if (files.length === 0) return new Set();
  const input = Buffer.concat(files.map(({ path }) => encodeName(`${path}\0`)));
  // Each answer is a path, an attribute and its value.
  const fields = splitNames(projectGit(record, ['check-attr', '--stdin', '-z', ...CONVERSIONS], { input }));
  return new Set(
    fields.filter((_, index) => index % 3 === 0 && !/^un(?:specified|set)$/.test(fields[index + 2] ?? '')),
  );
}

/**
 * A clean filter rewrites a file on its way into a commit, so the commit's bytes were never on disk, and the guard runs
 * no filter. This finds the version that the file had on disk when it got the contents that `head` has under `path`.
 */
export function unfilteredVersion(
  record: ChangeRecord,
  { steps, now }: FileHistory,
  { head, path }: { head: string; path: string },
  read: ReadVersion,
): Version | undefined {
  const heads = [...new Set([head, ...steps.flatMap(({ change }) => change?.head ?? [])])];
  const names = heads.map((commit) => objectName(record, commit, path));
  const ids = blobIdsOf(record, names);
  const same = new Set<string | undefined>(heads.filter((_, index) => ids[index] === ids[0]));
  const count = steps.findLastIndex(({ change }) => change && !same.has(change.head)) + 1;
  const versions = [...steps.map(({ before }) => before.version), now.version].slice(0, count + 1);
  // The index has the file's size on disk at `git add`, which distinguishes that version from any saved afterwards.
  const entry = projectGit(record, ['ls-files', '--stage', '--debug', '--', path]).toString();
  const size = entry.includes(` ${ids[0]} `) ? Number(/^ {2}size: (\d+)/m.exec(entry)?.[1]) : Number.NaN;
  return (
    versions.slice(-MAX_TRIED).findLast((version) => version && read(version)?.length === size) ??
    versions.at(-1)
  );
}
