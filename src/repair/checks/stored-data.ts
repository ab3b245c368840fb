// Damage in event logs, journals and backups.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import {
  allJournalOwners,
  historyFolder,
  JOURNAL_EXTENSION,
  journalAt,
} from '../../history/journal/files.js';
import { inlineList, named, plural } from '../../lib/text.js';
import { readBackup } from '../../lifecycle/backup/catalogue.js';
import { archiveOf } from '../../lifecycle/backup/manifest.js';
import { hasPendingIntent } from '../../sessions/commit/intent.js';
import { eventOf } from '../../sessions/events.js';
import type { SessionScan } from '../../sessions/scan.js';
import { exists, listFolder, lstatOf, readTextLines } from '../../workspace/files.js';
import { EVENTS_FILE } from '../../workspace/layout.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { errorFinding, type Finding, ifUnreadable, untidy } from '../findings.js';

// Sessions and backups pile up, and `doctor` must stay quick, so it reads only the newest, up to these sizes.
const MAX_EVENT_BYTES = 64 * 1024 * 1024;
const MAX_ARCHIVE_BYTES = 256 * 1024 * 1024;

const MAX_LINES_NAMED = 10;
const EVENTS_REMEDY =
  'Every other line still counts. Mend or delete the damaged ones, while no agent is at work.';
const BACKUP_REMEDY =
  "Keep the session's folder, which may be its only whole copy. `tar -xf` gets out what a damaged archive still holds; then delete the backup's files.";

export function* eventFindings(_guard: Guard, { sessions }: SessionScan): Generator<Finding> {
  let bytesLeft = MAX_EVENT_BYTES;
  for (const { id, path: folder, defect } of sessions.toReversed()) {
    const file = path.join(folder, EVENTS_FILE);
    // These have findings of their own, as has anything here that is not a file.
    if (defect?.kind === 'unreadable' || linkOnWayTo(file) || bytesLeft <= 0) continue;
    try {
      const stats = lstatOf(file);
      if (!stats?.isFile()) continue;
      bytesLeft -= stats.size;
      const lines = damagedLineNumbers(file);
      if (lines.length === 0) continue;
      const message = `${named(`${id}/${EVENTS_FILE}`)} has ${plural(lines.length, 'damaged line')}: line ${inlineList(lines, MAX_LINES_NAMED)}.`;
      yield untidy('damaged-events', message, EVENTS_REMEDY, [id]);
    } catch (error) {
      yield errorFinding('unreadable-events', error, 'Make it a readable file.', [id]);
    }
  }
}

function damagedLineNumbers(file: string): number[] {
  const damaged: number[] = [];
  let number = 0;
  for (const line of readTextLines(file)) {
    number++;
    if (line.trim() !== '' && !eventOf(line)) damaged.push(number);
  }
  return damaged;
}

/** Finds entries that are named like a journal but cannot be opened as one. It reads only headers. */
export function* historyFindings({ workspace }: Guard): Generator<Finding> {
  for (const session of allJournalOwners(workspace)) {
    const folder = historyFolder(workspace, session);
    const sessions = session ? [session.id] : [];
    for (const entry of listFolder(folder).filter(({ name }) => name.endsWith(JOURNAL_EXTENSION))) {
      const file = path.join(folder, entry.name);
      if (entry.isFile() || entry.isSymbolicLink()) {
        const remedy = 'Make it a readable file, or move it away.';
        yield* ifUnreadable('unreadable-journal', () => journalAt(file), remedy, sessions);
      } else {
        const message = `${path.relative(workspace.root, file)} is named like a journal, but is not a file.`;
        yield untidy('not-a-journal', message, 'Rename it, or move it away.', sessions);
      }
    }
  }
}

/** A backup that `restore` would refuse, found while the session itself may still be there. */
export async function* backupFindings({ workspace }: Guard): AsyncGenerator<Finding> {
  // A closeout publishes the archive a moment before its manifest.
  if (hasPendingIntent(workspace) || linkOnWayTo(workspace.backups)) return;
  const { archiveContentProblem, archiveSizeProblem } = await import('../../lifecycle/backup/verify.js');
  let bytesLeft = MAX_ARCHIVE_BYTES;
  for (const manifest of manifestsIn(workspace.backups)) {
    const archive = archiveOf(manifest);
    if (!exists(manifest)) {
      const message = `${named(manifest)} is missing, so the archive beside it cannot be restored.`;
      yield untidy('damaged-backup', message, BACKUP_REMEDY);
      continue;
    }
    try {
      const { id, files = [] } = readBackup(manifest);
      const size = lstatOf(archive)?.size ?? 0;
      let problem = archiveSizeProblem(archive, files);
      if (size <= bytesLeft) {
        bytesLeft -= size;
        problem ??= await archiveContentProblem(archive, files);
      }
      if (problem)
        yield untidy('damaged-backup', `The backup ${named(archive)} ${problem}.`, BACKUP_REMEDY, [id]);
    } catch (error) {
      // Other tools keep JSON here under such names too, with no archive.
      if (exists(archive))
        yield { ...errorFinding('damaged-backup', error, BACKUP_REMEDY), severity: 'untidy' };
    }
  }
}

/** The manifest that each of the guard's backups has or should have, the latest session's first. */
function manifestsIn(folder: string): string[] {
  const stems = listFolder(folder).flatMap(
    ({ name }) => /^(session-.*)\.(?:json|tar)$/.exec(name)?.[1] ?? [],
  );
  const latestFirst = [...new Set(stems)].sort().reverse();
  return latestFirst.map((stem) => path.join(folder, `${stem}.json`));
}
