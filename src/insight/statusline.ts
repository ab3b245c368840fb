import type { Guard } from '../agents/guard.js';
import { oneLine, plural } from '../lib/text.js';
import { formatDuration } from '../lib/time.js';
import { liveAgents, peekActive } from '../sessions/active.js';
import { areHooksOff } from '../workspace/hooks-off.js';
import { isGuarded } from '../workspace/workspace.js';

const TOPIC_WIDTH = 40;

/** One printable line, and empty where the guard is not in use. It reads one session, however many there are. */
export function statusline(guard: Guard): string {
  const { workspace } = guard;
  const { active, damaged } = peekActive(guard);
  const paused = areHooksOff(workspace) && 'hooks off';
  if (!active) {
    if (damaged.length > 0) return join('session state damaged', paused);
    return isGuarded(workspace.root) ? join('no active session', paused) : '';
  }
  const agents = liveAgents(guard, active).length;
  return join(
    `● ${oneLine(active.topic, TOPIC_WIDTH)}`,
    active.createdAt && formatDuration(guard.now().getTime() - Date.parse(active.createdAt)),
    agents > 0 && plural(agents, 'agent'),
    paused,
  );
}

function join(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
