import type { Guard } from '../../agents/guard.js';
import { plural } from '../../lib/text.js';
import type { SessionScan } from '../../sessions/scan.js';
import { saysActive } from '../../sessions/session.js';
import { trackedFiles } from '../../workspace/git.js';
import { EVENTS_FILE, HISTORY_FOLDER, METADATA_FILE } from '../../workspace/layout.js';
import { byHand, type Finding } from '../findings.js';

/** Finds private files that git tracks: `.gitignore` does not affect files that were tracked before it was written. */
export function gitFindings({ workspace }: Guard, { sessions }: SessionScan): Finding[] {
  const tracked = trackedFiles(workspace.sessions);
  return sessions.flatMap((session) => {
    const { id } = session;
    const own = tracked.filter((file) => file.startsWith(`${id}/`)).map((file) => file.slice(id.length + 1));
    const exposed = own.filter((file) => file === EVENTS_FILE || file.startsWith(`${HISTORY_FOLDER}/`));
    const findings: Finding[] = [];
    if (saysActive(session) && own.includes(METADATA_FILE)) {
      const message = `Git tracks ${id}/${METADATA_FILE}, so "active" can travel to other clones.`;
      findings.push({
        code: 'active-in-git',
        message,
        sessions: [id],
        ...byHand('Commit that file only once the session has ended.', 'untidy'),
      });
    }
    if (exposed.length > 0) {
      const message = `Git tracks ${plural(exposed.length, 'private file')} of ${id}, such as ${exposed[0]}.`;
      findings.push({
        code: 'private-in-git',
        message,
        sessions: [id],
        ...byHand('Untrack them with `git rm --cached`.'),
      });
    }
    return findings;
  });
}
