import { oneLine, plural } from '../../../../lib/text.js';
import { countArchived, list } from '../../../../sessions/queries.js';
import { listJson } from '../../../../sessions/results.js';
import { type Session, saysActive, whyUnknown } from '../../../../sessions/session.js';
import { describePlace } from '../../../../workspace/git/place.js';
import { METADATA_FILE } from '../../../../workspace/layout.js';
import type { CommandSpec } from '../../command.js';
import { table } from '../../output.js';

export const listCommand: CommandSpec<{ all?: boolean }> = {
  name: 'list',
  summary: 'List the sessions, oldest first',
  examples: ['session-guard list', 'session-guard list --all --json'],
  options: [{ flags: '--all', description: 'include archived sessions' }],
  run({ guard, options }) {
    const sessions = list(guard, { archived: options.all });
    const archivedCount = countArchived(guard);
    return {
      json: options.json ? listJson(sessions, archivedCount) : undefined,
      text: () => table(sessions.map(rowOf)) || nothingListed(archivedCount),
    };
  },
};

function rowOf(session: Session): string[] {
  const { id, status, archived, topic } = session;
  const heldIn = session.defect?.heldIn;
  if (heldIn) return [oneLine(id, 255), oneLine(describePlace(heldIn)), oneLine(topic, 50), ''];
  const cause = whyUnknown(session);
  return [
    oneLine(id, 255),
    archived ? 'archived' : saysActive(session) ? 'active' : status,
    oneLine(topic, 50),
    cause ? `(${METADATA_FILE} ${oneLine(cause, 200)})` : '',
  ];
}

function nothingListed(archivedCount: number): string {
  return archivedCount > 0
    ? `Nothing but ${plural(archivedCount, 'archived session')}. See the archive with: session-guard list --all`
    : 'There are no sessions yet. Start one with: session-start <topic>';
}
