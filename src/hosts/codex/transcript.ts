import { asString, isObject, type JsonObject, objectOf } from '../../lib/json.js';
import { quickHash } from '../../workspace/paths.js';
import { hasTypedText } from '../speaker.js';
import {
  type Content,
  countedKey,
  note,
  type ReadState,
  type RecordFormat,
  speech,
  textOf,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';
import { type Fork, forkOf, isCopied } from './forks.js';
import { wording } from './wording.js';

/** How the client's own context begins, in versions that do not label it. */
const INJECTED = /^(<(environment_context|user_instructions|turn_aborted|skill)>|# AGENTS\.md instructions)/;

export const codex: RecordFormat = {
  source: 'codex',
  timed: true,
  edition: 2,
  recognises: ({ type, payload }) =>
    (type === 'session_meta' || type === 'response_item') && isObject(payload),
  read(record, state: ReadState & { fork?: Fork }, file) {
    const payload = objectOf(record.payload);
    // A forked thread repeats its parent's header after its own.
    if (record.type === 'session_meta' && !state.id) {
      const spawn = objectOf(objectOf(objectOf(payload.source).subagent).thread_spawn);
      state.id = asString(payload.id);
      state.cwd = asString(payload.cwd);
      state.parent = asString(payload.parent_thread_id ?? spawn.parent_thread_id);
      state.label = asString(payload.agent_nickname);
      state.fork = forkOf(record, state.parent);
      state.parent ??= state.fork?.parent;
    }
    const copied = state.fork && isCopied(state.fork, record, file, recordContent);
    const content = recordContent(record);
    if (!content) return [];
    state.id ??= /([\da-f-]{36})\.jsonl/.exec(file)?.[1];
    const at = timeOf(record.timestamp);
    // An item's id comes from the model's server, and may be missing or repeated.
    // Stored journals depend on this count: it must include copied turns, and skip prompts that look injected.
    const key =
      content.role === 'user' && isInjected(payload)
        ? `${at} typed ${quickHash(content.text)}`
        : countedKey(state, at, [content]);
    return copied ? [] : turnsOf(key, at, [content]);
  },
};

/** Each `event_msg` that holds speech repeats a `response_item`. */
function recordContent({ type, payload }: JsonObject): Content | undefined {
  if (type === 'compacted') return note(objectOf(payload).message);
  return type === 'response_item' ? contentOf(objectOf(payload)) : undefined;
}

function contentOf(item: JsonObject): Content | undefined {
  const type = asString(item.type) ?? '';
  if (type === 'message' && item.role === 'assistant') return speech('assistant', item.content);
  if (type === 'message')
    return item.role === 'user' && (!isInjected(item) || holdsTypedText(item))
      ? speech('user', item.content)
      : undefined;
  if (type === 'agent_message') return note(item.content);
  if (type === 'reasoning') return thought(item.summary);
  if (type.endsWith('_call_output')) return toolResult(item.output);
  return type.endsWith('_call')
    ? toolCall(item.name ?? type, item.arguments ?? item.input ?? item.action)
    : undefined;
}

/** A person may begin with the client's words, and a shell command is labelled as context though it was typed. */
function holdsTypedText({
  content,
  internal_chat_message_metadata_passthrough: metadata,
}: JsonObject): boolean {
  const text = textOf(content);
  if (text.startsWith('<user_shell_command>')) return true;
  const isAllMarkup = text.startsWith('<') && text.trimEnd().endsWith('>');
  return !objectOf(metadata).content_item_kinds && !isAllMarkup && hasTypedText(wording, text);
}

function isInjected(item: JsonObject): boolean {
  const labels = objectOf(item.internal_chat_message_metadata_passthrough).content_item_kinds;
  const isTyped = (label: unknown): boolean => /^(user\.|unknown$)/.test(asString(label) ?? '');
  return Array.isArray(labels) && labels.length > 0
    ? !labels.some(isTyped)
    : INJECTED.test(textOf(item.content));
}
