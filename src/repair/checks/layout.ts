import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { named } from '../../lib/text.js';
import { localParts } from '../../lib/time.js';
import { pointerFile } from '../../sessions/pointer.js';
import type { SessionScan } from '../../sessions/scan.js';
import { isFinished } from '../../sessions/session.js';
import { listFolder, lstatOf, statOf } from '../../workspace/files.js';
import {
  ARTIFACT_KINDS,
  ARTIFACTS_FOLDER,
  BACKUPS_DIR,
  EVENTS_FILE,
  GUARD_DIR,
  HISTORY_FOLDER,
  IGNORE_FILE,
  LOG_FOLDER,
  SUMMARY_FILE,
  UNFILED_FOLDER,
} from '../../workspace/layout.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { within } from '../../workspace/paths.js';
import { isWellFormedId } from '../../workspace/session-id.js';
import { byHand, type Finding } from '../findings.js';

interface ExpectedPath {
  file: string;
  kind: 'folder' | 'file';
  sessions: string[];
}

/**
 * Finds a file where a folder belongs, or the reverse. Readers see an empty folder there, so it would otherwise go
 * unnoticed until a write fails.
 */
export function layoutFindings(guard: Guard, sessionScan: SessionScan): Finding[] {
  return expectedPaths(guard, sessionScan).flatMap(({ file, kind, sessions }) => {
    const found = kindAt(file);
    if (found === undefined || found === kind) return [];
    const message = `${named(within(guard.workspace.root, file) ?? file)} is a ${found}, where the guard needs a ${kind}.`;
    return { code: 'in-the-way', message, sessions, ...byHand('Rename it, or move it elsewhere.') };
  });
}

function expectedPaths(guard: Guard, sessionScan: SessionScan): ExpectedPath[] {
  const { root, sessions, archive, state } = guard.workspace;
  const all = (
    kind: ExpectedPath['kind'],
    folder: string,
    names: string[],
    ids: string[] = [],
  ): ExpectedPath[] => names.map((name) => ({ file: path.resolve(folder, name), kind, sessions: ids }));
  const sessionNames = linkOnWayTo(sessions) ? [] : listFolder(sessions).map(({ name }) => name);
  return [
    ...all('folder', root, [sessions, archive, GUARD_DIR, state, path.dirname(BACKUPS_DIR), BACKUPS_DIR]),
    ...all('folder', state, ['staging', 'presence']),
    ...all('folder', sessions, [LOG_FOLDER, UNFILED_FOLDER]),
    ...all(
      'folder',
      sessions,
      sessionNames.filter((name) => isWellFormedId(name) && !name.includes('.')),
    ),
    ...all('file', sessions, [
      pointerFile(guard.workspace),
      `${LOG_FOLDER}/${localParts(guard.now()).date}.md`,
    ]),
    ...sessionScan.sessions.flatMap((session) => {
      // Nothing more is written to a finished session's artifacts, so their layout is not checked.
      const kinds = isFinished(session) ? [] : ARTIFACT_KINDS.map((kind) => `${ARTIFACTS_FOLDER}/${kind}`);
      if (session.defect?.kind === 'unreadable') return [];
      return [
        ...all('folder', session.path, [ARTIFACTS_FOLDER, HISTORY_FOLDER, ...kinds], [session.id]),
        ...all('file', session.path, [EVENTS_FILE, SUMMARY_FILE, IGNORE_FILE], [session.id]),
      ];
    }),
  ];
}

/** Undefined where there is nothing, and behind a link that the guard refuses, which has its own finding. */
function kindAt(file: string): string | undefined {
  if (linkOnWayTo(file) || !lstatOf(file)) return undefined;
  const stats = statOf(file);
  if (!stats) return 'link that leads nowhere';
  return stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'pipe, socket or device';
}
