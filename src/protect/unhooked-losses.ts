// A tool that has no hook, such as an MCP server's, cannot be told from the person's editor: both change files from
// `outside`. So at the end of a turn, those changes are searched for destruction that is unlike ordinary editing.
import { Disk } from '../changes/capture/disk.js';
import { gitPosition } from '../changes/capture/git-position.js';
import { catFile } from '../changes/capture/project.js';
import { type LostWork, lostWork } from '../changes/ownership.js';
import { blobOf, type Change, type FileEntry } from '../changes/rules/change.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { BlobReader } from '../changes/store/objects.js';
import { areWipedOut, numberedLines } from './rules/lines.js';

/** These changes from `outside`, each cut down to the files in which it may have destroyed work that is still gone. */
export function destructiveParts(record: ChangeRecord, changes: Change[]): Change[] {
  const [disk, blobs] = [new Disk(record.checkout), new BlobReader(record)];
  const lost = new Set(
    lostWork(record, changes).flatMap((work) => {
      const file = work.change.files.find(({ path }) => path === work.path);
      if (!file || isHandEditing(work, file, blobs) || disk.read(file.path)?.version === file.before)
        return [];
      return work.change.byGit && isStashed(record, file) ? [] : file;
    }),
  );
  return changes
    .map((change) => ({ ...change, files: change.files.filter((file) => lost.has(file)) }))
    .filter(({ files }) => files.length > 0);
}

/** People rewrite their own lines all the time, so that counts only if most of the whole file went. */
function isHandEditing(
  { how, agent }: LostWork,
  { before, after }: FileEntry,
  { read }: BlobReader,
): boolean {
  if (how !== 'overwritten' || agent !== undefined) return false;
  const [old = '', fresh = ''] = [before, after].map((version) => version && read(version)?.toString());
  const lines = numberedLines(old);
  const kept = new Set(fresh.split('\n'));
  const isMostlyKept = lines.filter(({ text }) => kept.has(text)).length * 2 > lines.length;
  return isMostlyKept || !areWipedOut(lines, old, fresh);
}

/** Whether a stash holds the version from before a change. Its third parent has the untracked files. */
export function isStashed(record: ChangeRecord, { path, before = '' }: FileEntry): boolean {
  const name = `${record.repository?.prefix}${path}`;
  const objects = (gitPosition(record)?.stashes ?? []).flatMap((id) => [`${id}:${name}`, `${id}^3:${name}`]);
  return (
    before !== '' && objects.length > 0 && catFile(record, '--batch-check', objects).includes(blobOf(before))
  );
}
