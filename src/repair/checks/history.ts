import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { readForgotten } from '../../history/forgotten/markers.js';
import {
  allJournalOwners,
  historyFolder,
  JOURNAL_EXTENSION,
  journalAt,
} from '../../history/journal/files.js';
import { listFolder } from '../../workspace/files.js';
import { byHand, errorFinding, type Finding } from '../findings.js';

/** A marker of `history forget` that cannot be read stops all recording. */
export function markerFindings({ workspace }: Guard): Finding[] {
  try {
    readForgotten(workspace);
    return [];
  } catch (error) {
    return [errorFinding('damaged-marker', error, 'Make the file readable.')];
  }
}

/** Finds entries that are named like a journal but cannot be opened as one. It reads only headers. */
export function historyFindings({ workspace }: Guard): Finding[] {
  return allJournalOwners(workspace).flatMap((session) => {
    const folder = historyFolder(workspace, session);
    const sessions = session ? [session.id] : [];
    return listFolder(folder)
      .filter(({ name }) => name.endsWith(JOURNAL_EXTENSION))
      .flatMap((entry): Finding[] => {
        const file = path.join(folder, entry.name);
        if (!entry.isFile() && !entry.isSymbolicLink()) {
          const message = `${path.relative(workspace.root, file)} is named like a journal, but is not a file.`;
          return [
            { code: 'not-a-journal', message, sessions, ...byHand('Rename it, or move it away.', 'untidy') },
          ];
        }
        try {
          journalAt(file);
          return [];
        } catch (error) {
          return [
            {
              ...errorFinding('unreadable-journal', error, 'Make it a readable file, or move it away.'),
              sessions,
            },
          ];
        }
      });
  });
}
