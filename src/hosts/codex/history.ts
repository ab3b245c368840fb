import { asString, isObject, type JsonObject, objectOf } from '../../lib/json.js';
import { quickHash } from '../../workspace/paths.js';
import type { ClientHistory } from '../client.js';
import { type Content, note, speech, textOf, thought, toolCall, toolResult } from '../message.js';
import { hasTypedText } from '../speaker.js';
import {
  countedKey,
  type ReadState,
  type RecordFormat,
  timeOf,
  turnsOf,
  uuidInPath,
} from '../transcript-format.js';
import { named, shellCommands, startingWith, type Wording } from '../wording.js';
import { type Fork, forkOf, isCopied } from './forks.js';

const SHELL_COMMAND =
  /^\s*<user_shell_command>\s*<command>(.*?)<\/command>(.*?)(?:<\/user_shell_command>(.*))?$/s;

const wording: Wording = {
  openings: startingWith(
    'Warning: apply_patch was requested via ',
    'Warning: The maximum number of unified exec processes',
    'Warning: Your account was flagged for potentially',
    'Another language model started to solve this problem',
    String.raw`# AGENTS\.md instructions(?: for |\n|$)`,
  ),
  elements: named(
    'environment_context|user_instructions|turn_aborted|skill|user_action|user_shell_command',
    'subagent_notification|agent_message_board_notification|hook_prompt|recommended_plugins',
    'goal_context|codex_internal_context',
  ),
  preamble:
    /^\s*# (?:Context from my IDE setup|Files mentioned by the user|In app browser):[\s\S]*?\n## My request(?: for Codex)?:/,
  commands: shellCommands(/<user_shell_command>/, SHELL_COMMAND),
};

/** How the client's own context begins, in versions that do not label it. */
const INJECTED = /^(<(environment_context|user_instructions|turn_aborted|skill)>|# AGENTS\.md instructions)/;

const codex: RecordFormat = {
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
function holdsTypedText(item: JsonObject): boolean {
  const text = textOf(item.content);
  if (text.startsWith('<user_shell_command>')) return true;
  const isAllMarkup = text.startsWith('<') && text.trimEnd().endsWith('>');
  return !labelsOf(item) && !isAllMarkup && hasTypedText(wording, text);
}

function labelsOf(item: JsonObject): unknown {
  return objectOf(item.internal_chat_message_metadata_passthrough).content_item_kinds;
}

function isInjected(item: JsonObject): boolean {
  const labels = labelsOf(item);
  const isTyped = (label: unknown): boolean => /^(user\.|unknown$)/.test(asString(label) ?? '');
  return Array.isArray(labels) && labels.length > 0
    ? !labels.some(isTyped)
    : INJECTED.test(textOf(item.content));
}

export const history: ClientHistory = {
  places: [{ home: '.codex', variable: 'CODEX_HOME', entries: /^(archived_)?sessions$/ }],
  records: { codex },
  wording,
  // `history.jsonl` repeats every prompt, and `session_index.jsonl` names the conversations.
  isSideRecord: (record) => ('session_id' in record && 'ts' in record) || 'thread_name' in record,
  live: { idsInPath: (file) => ({ id: uuidInPath(file) }) },
};
