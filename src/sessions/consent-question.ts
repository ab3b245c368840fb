import { type AgentPresence, shortName } from '../agents/identity.js';
import { oneLine } from '../lib/text.js';
import { formatDuration } from '../lib/time.js';
import type { Session } from './session.js';

/** What would end, shown wherever a person is asked to approve that. */
export function describeEnding(session: Session, liveAgents: AgentPresence[], now: Date): string {
  const age = session.createdAt ? formatDuration(now.getTime() - Date.parse(session.createdAt)) : 'unknown';
  const names = liveAgents.map(({ id }) => shortName(id)).join(', ');
  return [
    `  Active:      ${session.id}`,
    `  Topic:       ${oneLine(session.topic)}`,
    `  Age:         ${age}`,
    `  Live agents: ${liveAgents.length === 0 ? 'none' : `${liveAgents.length} (${oneLine(names)})`}`,
  ].join('\n');
}
