// Reads files out of the project's repository.
import { FILE_MODE, LINK_MODE, versionOf } from '../rules/change.js';
import type { Committed } from '../rules/committed.js';
import { MOST_FILE_BYTES } from '../rules/scope.js';
import { parseBatch, projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, fitAsArguments, splitNames } from '../store/names.js';
import { blobId, unreadId } from '../store/objects.js';

export const OBJECT_ID = /^[\da-f]{40,64}$/;

/** What `git cat-file` says of each `<revision>:<path>`, with `--batch-check` or `--batch`. */
export function askAbout(record: ChangeRecord, option: string, objects: string[]): Buffer {
  if (objects.length === 0) return Buffer.alloc(0);
  // One name a line, so a name with a line break in it is asked for as one that cannot exist.
  const lines = objects.map((name) => encodeName(`${/[\r\n]/.test(name) ? 'HEAD:.git' : name}\n`));
  return projectGit(record, ['cat-file', option], { input: Buffer.concat(lines) });
}

/** The tree entries that a commit has for these paths. */
export function committedEntries(
  record: ChangeRecord,
  commit: string | undefined,
  paths: string[],
): { name: string; mode: number; id: string; isLarge: boolean }[] {
  if (!commit || !OBJECT_ID.test(commit) || paths.length === 0) return [];
  const wanted = new Set(paths);
  const args = ['ls-tree', '-r', '-l', '-z', commit, '--', ...(fitAsArguments(paths) ? paths : [])];
  return splitNames(projectGit(record, args)).flatMap((line) => {
    const [, kind, id = '', size, name = ''] = /^(\d+) blob (\S+) +(\d+)\t(.*)$/s.exec(line) ?? [];
    const mode = kind === '120000' ? LINK_MODE : FILE_MODE | 0o644;
    return wanted.has(name) ? { name, mode, id, isLarge: Number(size) > MOST_FILE_BYTES } : [];
  });
}

/** The files that a commit has, among these paths. */
export function committedFiles(
  record: ChangeRecord,
  commit: string | undefined,
  paths: string[],
): Map<string, Committed> {
  const entries = committedEntries(record, commit, paths);
  const ids = entries.filter(({ isLarge }) => !isLarge).map(({ id }) => id);
  const contents = parseBatch(askAbout(record, '--batch', ids)).values();
  return new Map(
    entries.map(({ name, mode, id, isLarge }) => {
      const bytes = isLarge ? undefined : contents.next().value;
      // The project's ids may be SHA-256, so the store's own id is worked out from the bytes.
      return [name, { version: versionOf(mode, bytes ? blobId(bytes) : unreadId(id)), bytes }];
    }),
  );
}
