// hermes gives a `parent_session_id` to a subagent, and also to a conversation that carries another on.
import { asString, type JsonObject, parseObject } from '../../lib/json.js';
import type { Thread } from '../transcript-format.js';

const CARRIED_ON = /compress|branch|reset|new_session|session_switch|^(idle|daily)$/;
/** The old session is ended and the new one begun at one moment, but not always in that order. */
const HANDOVER_SECONDS = 2;

/** `sessions` holds every row of that table by its id. */
export function lineageOf(
  row: JsonObject,
  sessions: Map<unknown, JsonObject>,
): Pick<Thread, 'cwd' | 'parent' | 'continues'> {
  const parentOf = (child: JsonObject): JsonObject => sessions.get(child.parent_session_id) ?? {};
  // A continuation has the folder of the conversation that it carries on, and the same parent if any.
  const chain = new Set([row]);
  let first = row;
  while (isContinuation(first, parentOf(first)) && !chain.has(parentOf(first))) {
    first = parentOf(first);
    chain.add(first);
  }
  return {
    cwd: [...chain].map(({ cwd }) => asString(cwd)).find(Boolean),
    parent: asString(first.parent_session_id),
    continues: first === row ? undefined : asString(row.parent_session_id),
  };
}

function isContinuation(child: JsonObject, parent: JsonObject): boolean {
  const id = asString(child.parent_session_id);
  const config = parseObject(asString(child.model_config) ?? '') ?? {};
  // These markers are inherited, so one counts only if it names this parent.
  if (!id || config._delegate_from === id) return false;
  if (config._branched_from === id || config._reset_from === id) return true;
  if (child.source === 'subagent' && parent.source !== 'subagent') return false;
  const [began, ended] = [child.started_at, parent.ended_at];
  const overlaps = typeof began === 'number' && typeof ended === 'number' && began < ended - HANDOVER_SECONDS;
  return !overlaps && CARRIED_ON.test(asString(parent.end_reason) ?? '');
}
