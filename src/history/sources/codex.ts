import { asString, isObject, type JsonObject, objectOf } from '../../core/json.js';
import {
  type Content,
  countedKey,
  note,
  type RecordFormat,
  speech,
  textOf,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from './format.js';

/** How the client's own context begins, in versions that do not label it. */
const INJECTED = /^(<(environment_context|user_instructions|turn_aborted|skill)>|# AGENTS\.md instructions)/;

export const codex: RecordFormat = {
  source: 'codex',
  timed: true,
  recognises: ({ type, payload }) =>
    (type === 'session_meta' || type === 'response_item') && isObject(payload),
  read(record, state, file) {
    const payload = objectOf(record.payload);
    // A forked thread repeats its parent's header after its own.
    if (record.type === 'session_meta' && !state.id) {
      const spawn = objectOf(objectOf(objectOf(payload.source).subagent).thread_spawn);
      state.id = asString(payload.id);
      state.cwd = asString(payload.cwd);
      state.parent = asString(payload.parent_thread_id ?? spawn.parent_thread_id);
      state.label = asString(payload.agent_nickname);
    }
    // Each `event_msg` that holds speech repeats a `response_item`.
    const content =
      record.type === 'response_item'
        ? contentOf(payload)
        : record.type === 'compacted' && note(payload.message);
    if (!content) return [];
    state.id ??= /([\da-f-]{36})\.jsonl/.exec(file)?.[1];
    const at = timeOf(record.timestamp);
    // An item's id comes from the model's server, and may be missing or repeated.
    return turnsOf(countedKey(state, at, [content]), at, [content]);
  },
};

function contentOf(item: JsonObject): Content | undefined {
  const type = asString(item.type) ?? '';
  if (type === 'message' && item.role === 'assistant') return speech('assistant', item.content);
  if (type === 'message')
    return item.role === 'user' && !isInjected(item) ? speech('user', item.content) : undefined;
  if (type === 'agent_message') return note(item.content);
  if (type === 'reasoning') return thought(item.summary);
  if (type.endsWith('_call_output')) return toolResult(item.output);
  return type.endsWith('_call')
    ? toolCall(item.name ?? type, item.arguments ?? item.input ?? item.action)
    : undefined;
}

function isInjected(item: JsonObject): boolean {
  const labels = objectOf(item.internal_chat_message_metadata_passthrough).content_item_kinds;
  const isTyped = (label: unknown): boolean => /^(user\.|unknown$)/.test(asString(label) ?? '');
  return Array.isArray(labels) && labels.length > 0
    ? !labels.some(isTyped)
    : INJECTED.test(textOf(item.content));
}
