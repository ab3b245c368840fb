// Asks the project's repository which recorded versions are safe in a commit.

import { tally } from '../../lib/lists.js';
import { headCommit } from '../capture/git-position.js';
import { blobIdsOf, committedFiles, OBJECT_ID, objectName } from '../capture/project.js';
import { blobOf, type Change } from '../rules/change.js';
import { isAsCommitted } from '../rules/committed.js';
import { contentOf } from '../rules/content.js';
import type { FileHistory } from '../rules/file-history.js';
import { projectGit } from '../store/git.js';
import type { ChangeRecord } from '../store/location.js';
import { BlobReader } from '../store/objects.js';
import type { CommitFacts } from './episodes.js';

/** A stash and the reflog do not count: git may drop either at any time. */
const LASTING_REFS = ['--branches', '--remotes', '--tags'];
const PATIENT = { timeout: 5 * 60_000 };

/** The blobs of the commits that were made while these changes were, and of those that they started from. */
export function committedBlobs(record: ChangeRecord, changes: Change[]): Set<string> {
  if (!record.repository || changes.length === 0) return new Set();
  const refs = [...LASTING_REFS, headCommit(record) ?? []].flat();
  const earliest = changes.reduce((time, { at }) => Math.min(time, Date.parse(at) || time), Date.now());
  const since = `--since=${new Date(earliest - 24 * 3_600_000).toISOString()}`;
  const format = ['--raw', '--root', '--no-abbrev', '--no-renames', '--no-show-signature', '--format='];
  const recent = projectGit(record, ['log', since, ...format, ...refs, '--'], PATIENT).toString();

  const heads = [...new Set(changes.map(({ head = '' }) => head))].filter((head) => OBJECT_ID.test(head));
  const input = heads.map((head) => `${head}\n`).join('');
  const args = ['rev-list', '--ignore-missing', '--stdin', '--not', ...refs, '--'];
  const listed = projectGit(record, args, { ...PATIENT, input }).toString();
  const abandoned = new Set(listed.split('\n'));
  const bases = changes.flatMap(({ head = '', files }) =>
    OBJECT_ID.test(head) && !abandoned.has(head)
      ? files.map(({ path }) => objectName(record, head, path))
      : [],
  );
  return new Set([
    ...[...recent.matchAll(/^:\d+ \d+ (\w+) (\w+) /gm)].flatMap((match) => match.slice(1)),
    ...blobIdsOf(record, [...new Set(bases)]).filter((id) => id !== undefined),
  ]);
}

/** The facts for one checkout's files. `blobs` is from `committedBlobs`. */
export function commitFacts(record: ChangeRecord, files: FileHistory[], blobs: Set<string>): CommitFacts {
  const names = files.flatMap(({ steps }) => steps.flatMap(({ before, after }) => [before.path, after.path]));
  const head = committedFiles(record, headCommit(record), [...new Set(names)]);
  const present = new Set(files.map(({ now }) => now));
  return {
    isCommitted(state) {
      const { path, version } = state;
      if (version && blobs.has(blobOf(version))) return true;
      // Git may have converted the bytes on their way in, which only a comparison of the contents shows.
      return (
        (!version || present.has(state)) &&
        isAsCommitted(version, head.get(path), new BlobReader(record).read)
      );
    },
    hasLanded(base, { path, version }) {
      const committed = head.get(path);
      if (!committed) return false;
      const { read } = new BlobReader(record);
      const [old, written] = [countLines(contentOf(base, read)), countLines(contentOf(version, read))];
      const inHead = countLines(contentOf(committed.version, () => committed.bytes));
      const verdicts = [...new Set([...old.keys(), ...written.keys()])].flatMap((text) => {
        const [was, is, kept] = [old.get(text) ?? 0, written.get(text) ?? 0, inHead.get(text) ?? 0];
        return is === was ? [] : is > was ? kept >= is : kept <= is;
      });
      return verdicts.length > 0 && verdicts.every(Boolean);
    },
  };
}

/** Lines of only punctuation are left out, since other work changes their number too. */
function countLines({ lines }: { lines: string[] }): Map<string, number> {
  return tally(lines.map((line) => line.trim()).filter((text) => /[\w\x80-\xff]/.test(text)));
}
