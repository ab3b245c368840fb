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
import { type Finding, fault } from '../findings.js';

/**
 * Finds a file where a folder belongs, or the reverse. Readers see an empty folder there, so it would otherwise go
 * unnoticed until a write fails.
 */
export function* layoutFindings(guard: Guard, scan: SessionScan): Generator<Finding> {
  const { root, sessions, archive, state } = guard.workspace;
  function* expect(
    kind: 'folder' | 'file',
    parent: string,
    names: string[],
    ids?: string[],
  ): Generator<Finding> {
    for (const name of names) {
      const file = path.resolve(parent, name);
      const found = kindAt(file);
      if (found === undefined || found === kind) continue;
      const message = `${named(within(root, file) ?? file)} is a ${found}, where the guard needs a ${kind}.`;
      yield fault('in-the-way', message, 'Rename it, or move it elsewhere.', ids);
    }
  }
  const names = listFolder(sessions).map(({ name }) => name);
  const ids = names.filter((name) => isWellFormedId(name) && !name.includes('.'));
  const todaysLog = `${LOG_FOLDER}/${localParts(guard.now()).date}.md`;
  yield* expect('folder', root, [
    sessions,
    archive,
    GUARD_DIR,
    state,
    path.dirname(BACKUPS_DIR),
    BACKUPS_DIR,
  ]);
  yield* expect('folder', state, ['staging', 'presence']);
  yield* expect('folder', sessions, [LOG_FOLDER, UNFILED_FOLDER, ...ids]);
  yield* expect('file', sessions, [pointerFile(guard.workspace), todaysLog]);
  for (const session of scan.sessions.filter(({ defect }) => defect?.kind !== 'unreadable')) {
    // Nothing more is written to a finished session's artifacts, so their layout is not checked.
    const kinds = isFinished(session) ? [] : ARTIFACT_KINDS.map((kind) => `${ARTIFACTS_FOLDER}/${kind}`);
    yield* expect('folder', session.path, [ARTIFACTS_FOLDER, HISTORY_FOLDER, ...kinds], [session.id]);
    yield* expect('file', session.path, [EVENTS_FILE, SUMMARY_FILE, IGNORE_FILE], [session.id]);
  }
}

/** Undefined where there is nothing, and behind a link that the guard refuses, which has its own finding. */
function kindAt(file: string): string | undefined {
  if (linkOnWayTo(file) || !lstatOf(file)) return undefined;
  const stats = statOf(file);
  if (!stats) return 'link that leads nowhere';
  return stats.isDirectory() ? 'folder' : stats.isFile() ? 'file' : 'pipe, socket or device';
}
