// Reads the project's repository. Where it can, it reads git's files, which is quicker than starting git.
import path from 'node:path';
import { readBytes, readText, statOf } from '../../workspace/files.js';
import { FILE_MODE, LINK_MODE, versionOf } from '../rules/change.js';
import type { Committed } from '../rules/committed.js';
import { MOST_FILE_BYTES } from '../rules/scope.js';
import { parseBatch, projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { encodeName, splitNames } from '../store/names.js';
import { blobId, unreadId } from '../store/objects.js';
import type { GitPosition } from '../store/scan-state.js';

const OBJECT_ID = /^[\da-f]{40,64}$/;
/** Each stash is compared with every changed file, so only the latest are. */
const MOST_STASHES = 5;
/** Paths are given to git as arguments, of which a system allows only so many. */
const MOST_ARGUMENTS = 200;

/** The commit that is checked out. Undefined without a repository, and before its first commit. */
export function headCommit(record: ChangeRecord): string | undefined {
  if (!record.repository) return undefined;
  const { gitDir, commonDir } = record.repository;
  const head = readText(path.join(gitDir, 'HEAD'))?.trim() ?? '';
  const ref = /^ref: (refs\/.+)$/.exec(head)?.[1];
  const found = ref ? resolveRef(record, commonDir, ref) : head;
  return found && OBJECT_ID.test(found) ? found : undefined;
}

function resolveRef(record: ChangeRecord, commonDir: string, ref: string): string | undefined {
  // This name stands in where refs are kept in a reftable, which only git can read.
  if (ref === 'refs/heads/.invalid')
    return projectGit(record, ['rev-parse', '--revs-only', 'HEAD']).toString().trim();
  const loose = readText(path.join(commonDir, ref))?.trim();
  if (loose) return loose;
  const packed = readText(path.join(commonDir, 'packed-refs')) ?? '';
  const end = packed.indexOf(` ${ref}\n`);
  return end < 0 ? undefined : packed.slice(packed.lastIndexOf('\n', end) + 1, end);
}

export function gitPosition(record: ChangeRecord): GitPosition | undefined {
  if (!record.repository) return undefined;
  const { gitDir, commonDir } = record.repository;
  const stashes = parseReflog(readText(path.join(commonDir, 'logs', 'refs', 'stash')) ?? '');
  return {
    head: headCommit(record),
    reflog: statOf(path.join(gitDir, 'logs', 'HEAD'))?.size ?? 0,
    stashes: stashes.slice(-MOST_STASHES).map(({ to }) => to),
  };
}

export interface Move {
  from: string;
  to: string;
  /** Such as `commit (amend): Fix it` or `checkout: moving from a to b`. */
  reason: string;
}

/** How HEAD has moved since its reflog had this length. */
export function movesSince(gitDir: string, length: number): Move[] {
  return parseReflog(readBytes(path.join(gitDir, 'logs', 'HEAD'))?.toString('utf8', length) ?? '');
}

function parseReflog(text: string): Move[] {
  return [...text.matchAll(/^([\da-f]{40,64}) ([\da-f]{40,64}) [^\t\n]*\t?(.*)$/gm)].map(
    ([, from = '', to = '', reason = '']) => ({ from, to, reason }),
  );
}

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
  const fewAndPlain = paths.length <= MOST_ARGUMENTS && paths.every((name) => !/[\udc80-\udcff]/u.test(name));
  const listed = splitNames(
    projectGit(record, ['ls-tree', '-r', '-l', '-z', commit, '--', ...(fewAndPlain ? paths : [])]),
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
