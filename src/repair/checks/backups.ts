import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { asGuardError } from '../../lib/errors.js';
import { named } from '../../lib/text.js';
import { readBackup } from '../../lifecycle/backup/catalogue.js';
import { archiveOf } from '../../lifecycle/backup/manifest.js';
import { hasPendingIntent } from '../../sessions/commit/intent.js';
import { exists, listFolder, lstatOf } from '../../workspace/files.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { byHand, type Finding } from '../findings.js';

/** Backups pile up, and `doctor` must stay quick. Archives that do not fit are checked by size alone. */
const MOST_BYTES_HASHED = 256 * 1024 * 1024;
const REMEDY =
  "Keep the session's folder, which may be its only whole copy. `tar -xf` gets out what a damaged archive still holds; then delete the backup's files.";

/** A backup that `restore` would refuse, found while the session itself may still be there. */
export async function backupFindings({ workspace }: Guard): Promise<Finding[]> {
  // A closeout publishes the archive a moment before its manifest.
  if (hasPendingIntent(workspace) || linkOnWayTo(workspace.backups)) return [];
  const { archiveContentProblem, archiveSizeProblem } = await import('../../lifecycle/backup/verify.js');
  const findings: Finding[] = [];
  const add = (message: string, sessions: string[], remedy = REMEDY): void => {
    findings.push({ code: 'damaged-backup', message, sessions, ...byHand(remedy, 'untidy') });
  };
  let bytesLeft = MOST_BYTES_HASHED;
  for (const manifest of manifestsIn(workspace.backups)) {
    const archive = archiveOf(manifest);
    if (!exists(manifest)) {
      add(`${named(manifest)} is missing, so the archive beside it cannot be restored.`, []);
      continue;
    }
    try {
      const { id, files = [] } = readBackup(manifest);
      const size = lstatOf(archive)?.size ?? 0;
      const fits = size <= bytesLeft;
      if (fits) bytesLeft -= size;
      const fault =
        archiveSizeProblem(archive, files) ??
        (fits ? await archiveContentProblem(archive, files) : undefined);
      if (fault) add(`The backup ${named(archive)} ${fault}.`, [id]);
    } catch (error) {
      const { message, hints } = asGuardError(error);
      // Other tools keep JSON here under such names too, with no archive.
      if (exists(archive)) add(message, [], hints.join(' ') || REMEDY);
    }
  }
  return findings;
}

/** The manifest that each of the guard's backups has or should have, the latest session's first. */
function manifestsIn(folder: string): string[] {
  const stems = listFolder(folder).flatMap(
    ({ name }) => /^(session-.*)\.(?:json|tar)$/.exec(name)?.[1] ?? [],
  );
  return [...new Set(stems)]
    .sort()
    .reverse()
    .map((stem) => path.join(folder, `${stem}.json`));
}
