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
  // One name a line, so a name with a line break in it is asked for as one that cannot exist.
  const lines = objects.map((name) => encodeName(`${/[\r\n]/.test(name) ? 'HEAD:.git' : name}\n`));
  return projectGit(record, ['cat-file', option], { input: Buffer.concat(lines) });
}

/** The files that a commit has, among these paths. */
export function committedFiles(
  record: ChangeRecord,
  commit: string | undefined,
  paths: string[],
): Map<string, Committed> {
  const files = new Map<string, Committed>();
  if (!commit || !OBJECT_ID.test(commit) || paths.length === 0) return files;
  const wanted = new Set(paths);
  const listed = splitNames(
    projectGit(record, ['ls-tree', '-r', '-l', '-z', commit, '--', ...(fitAsArguments(paths) ? paths : [])]),
  )
    .map((line) => /^(\d+) blob (\S+) +(\d+)\t(.*)$/s.exec(line) ?? [])
    .map(([, mode, id = '', size, name = '']) => ({ mode, id, name, large: Number(size) > MOST_FILE_BYTES }))
    .filter(({ name }) => wanted.has(name));
  const small = listed.filter(({ large }) => !large);
  const contents =
    small.length > 0
      ? parseBatch(
          askAbout(
            record,
            '--batch',
            small.map(({ id }) => id),
          ),
        )
      : [];
  let next = 0;
  for (const { mode, id, name, large } of listed) {
    const bytes = large ? undefined : contents[next++];
    const kind = mode === '120000' ? LINK_MODE : FILE_MODE | 0o644;
    // The project's ids may be SHA-256, so the store's own id is worked out from the bytes.
    files.set(name, { version: versionOf(kind, bytes ? blobId(bytes) : unreadId(id)), bytes });
  }
  return files;
}
