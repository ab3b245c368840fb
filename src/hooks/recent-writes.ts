import { readAgent } from '../agents/presence.js';
import { contestWarning } from '../claims/rules.js';
import { lastWriteOf } from '../claims/store.js';
import type { Verdict } from '../hosts/hook-event.js';
import { recordEvents } from '../sessions/events.js';
import type { CallContext } from '../writes/call-context.js';
import type { Target } from '../writes/write-facts.js';
import { combine } from './call.js';

const MAX_WARNINGS = 5;

/** Tells the agent which of these files another live agent has only just written. */
export function warnOfRecentWrites({ guard, agent, active }: CallContext, targets: Target[]): Verdict {
  const warnings: Verdict[] = [];
  for (const { file, relative } of targets) {
    const last = active && relative && lastWriteOf(guard.workspace, file);
    if (!last || last.agent === agent.id || warnings.length >= MAX_WARNINGS) continue;
    const context = contestWarning(relative, last, readAgent(guard.workspace, last.agent), guard.now());
    if (!context) continue;
    recordEvents(guard, active, { type: 'contested', agent: agent.id, path: relative, reason: last.agent });
    warnings.push({ context });
  }
  return combine(...warnings);
}
