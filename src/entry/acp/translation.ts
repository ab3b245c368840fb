// Every place in which protocol 1 carries a session's id.
import type { JSONPath } from 'jsonc-parser';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import { type Frame, listOf } from './frame.js';
import type { SessionIds } from './session-ids.js';

const SESSION_ID: JSONPath = ['params', 'sessionId'];
const UPDATE_FIELDS = ['sessionId', 'senderSessionId', 'recipientSessionId'];

/** Undefined if the agent does not hold the conversation that the frame names. */
export function towardAgent(frame: Frame, ids: SessionIds): Frame | undefined {
  const id = frame.sessionId;
  if (id === undefined) return frame;
  const agentId = ids.forAgent(id);
  if (agentId === undefined) return undefined;
  return agentId === id ? frame : frame.with(SESSION_ID, agentId);
}

export function towardClient(frame: Frame, ids: SessionIds): Frame {
  const update = objectOf(frame.params.update);
  const child = update.sessionUpdate === 'subagent_update' && asString(update.sessionId);
  if (child) ids.announced(child);
  const places: [JSONPath, unknown][] = [
    [SESSION_ID, frame.params.sessionId],
    ...UPDATE_FIELDS.map((field): [JSONPath, unknown] => [['params', 'update', field], update[field]]),
    ...referencesIn(update, ['params', 'update']),
    ...referencesIn(objectOf(frame.params.toolCall), ['params', 'toolCall']),
  ];
  let translated = frame;
  for (const [path, value] of places) {
    const id = typeof value === 'string' && value !== '' ? ids.forClient(value) : value;
    if (id !== value) translated = translated.with(path, id);
  }
  return translated;
}

/** A tool call's content may point to a session, such as the subagent that it waits for. */
function referencesIn(toolCall: JsonObject, path: JSONPath): [JSONPath, unknown][] {
  return listOf(toolCall.content).flatMap((entry, index): [JSONPath, unknown][] => {
    const { type, sessionId } = objectOf(entry);
    return type === 'session' ? [[[...path, 'content', index, 'sessionId'], sessionId]] : [];
  });
}

/** Some agents repeat the session's id in an answer. */
export function answerTowardClient(answer: Frame, ids: SessionIds): Frame {
  const agentId = asString(answer.result.sessionId);
  const id = agentId && ids.knows(agentId) ? ids.forClient(agentId) : agentId;
  return id === agentId ? answer : answer.with(['result', 'sessionId'], id);
}

/** The answer to `session/list`, with each conversation once and under the client's id. */
export function listTowardClient(answer: Frame, ids: SessionIds): Frame {
  const entries = listOf(answer.result.sessions).map(objectOf);
  const agentIds = entries.map(({ sessionId }) => asString(sessionId) ?? '');
  const listed = ids.listed(agentIds);
  if (listed.every((id, index) => id === agentIds[index])) return answer;
  const sessions = entries.flatMap((entry, index) =>
    listed[index] ? { ...entry, sessionId: listed[index] } : [],
  );
  return answer.with(['result', 'sessions'], sessions);
}
