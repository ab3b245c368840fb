import { asString, type JsonObject, objectOf } from '../../core/json.js';
import { readNote } from '../../store/files.js';
import {
  type Content,
  countedKey,
  note,
  objectsOf,
  type ReadState,
  type RecordFormat,
  speech,
  textOf,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from './format.js';

const BOOKKEEPING = /^(api-request|file-history-)/;

export const claude: RecordFormat = {
  source: 'claude',
  timed: true,
  recognises: ({ type, sessionId, leafUuid, traceSchema }) =>
    typeof type === 'string' &&
    !traceSchema &&
    (Boolean(asString(sessionId ?? leafUuid)) || BOOKKEEPING.test(type)),
  read(record, state, file) {
    const contents = contentsOf(record);
    if (!contents) return [];
    identify(record, state, file);
    // These are the client's own reminders and expansions, which nobody said.
    if (record.isMeta) return [];
    const at = timeOf(record.timestamp);
    return turnsOf(asString(record.uuid) ?? countedKey(state, at, contents), at, contents);
  },
};

function identify(record: JsonObject, state: ReadState, file: string): void {
  const session = asString(record.sessionId);
  const agent = record.isSidechain ? asString(record.agentId) : undefined;
  state.cwd ??= asString(record.cwd);
  if (!session || state.id === (agent ?? session)) return;
  const meta =
    agent && file.endsWith('.jsonl') ? readNote(file.replace(/\.jsonl$/, '.meta.json')) : undefined;
  state.id = agent ?? session;
  state.parent = agent && (asString(meta?.parentAgentId) ?? session);
  state.label = asString(meta?.agentType);
}

/** What arrives in mid-turn is written only as an attachment, and never as a message. */
function queuedContents({ type, prompt, commandMode, origin, isMeta }: JsonObject): Content[] | undefined {
  if (type !== 'queued_command') return undefined;
  const isTyped =
    !isMeta && (commandMode ?? 'prompt') === 'prompt' && (objectOf(origin).kind ?? 'human') === 'human';
  return [isTyped ? speech('user', prompt) : note(prompt)];
}

function contentsOf(record: JsonObject): Content[] | undefined {
  const role = record.type;
  if (role === 'attachment') return queuedContents(objectOf(record.attachment));
  if (role !== 'user' && role !== 'assistant') return undefined;
  const { content } = objectOf(record.message);
  if (record.isCompactSummary) return [note(content)];
  if (!Array.isArray(content)) return [speech(role, content)];
  return objectsOf(content).map((block) => {
    if (block.type === 'thinking') return thought(block.thinking);
    if (asString(block.type)?.endsWith('tool_use')) return toolCall(block.name, block.input);
    return block.type === 'tool_result' ? toolResult(textOf(block.content)) : speech(role, block);
  });
}
