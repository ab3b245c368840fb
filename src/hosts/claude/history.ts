import { asString, isObject, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import { readNote } from '../../workspace/files.js';
import type { ClientHistory } from '../client.js';
import { type Content, note, speech, textOf, thought, toolCall, toolResult } from '../message.js';
import { hasTypedText, judgeSpeaker } from '../speaker.js';
import {
  countedKey,
  marked,
  type ReadState,
  type RecordFormat,
  type Turn,
  timeOf,
  turnsOf,
  uuidInPath,
} from '../transcript-format.js';
import { applyOperation, deliverAttachment, heldTurns, matchToQueue, type Queue } from './queued-prompts.js';
import { type Branch, markRewind } from './rewinds.js';
import { wholeOutput } from './saved-outputs.js';
import { wording } from './wording.js';

const BOOKKEEPING = /^(api-request|file-history-)/;

interface ClaudeState extends ReadState {
  queue?: Queue;
  branch?: Branch;
}

const claude: RecordFormat = {
  source: 'claude',
  timed: true,
  loose: true,
  edition: 2,
  recognises: ({ type, sessionId, leafUuid, traceSchema }) =>
    typeof type === 'string' &&
    !traceSchema &&
    (Boolean(asString(sessionId ?? leafUuid)) || BOOKKEEPING.test(type)),
  read(record, state: ClaudeState, file) {
    state.queue ??= { waiting: [], removed: [], dequeued: 0, count: 0 };
    if (record.type === 'queue-operation') {
      applyOperation(state.queue, record);
      if (state.queue.removed.length > 0) state.id ??= asString(record.sessionId);
    }
    const contents = contentsOf(record, file);
    if (!contents) return [];
    identify(record, state, file);
    const at = timeOf(record.timestamp);
    // These are the client's own reminders and expansions, which nobody said.
    if (record.isMeta) {
      if (record.type === 'attachment') deliverAttachment(state.queue, contents[0]?.text ?? '');
      return [];
    }
    const key = asString(record.uuid) ?? countedKey(state, at, contents);
    const turns = turnsOf(key, at, [...contents, ...typedAnswers(record)]).map((turn) =>
      withSpeaker(turn, record),
    );
    const earlier = matchToQueue(turns, record, state.queue);
    state.branch ??= { prompts: [] };
    markRewind(turns, record, state.branch);
    return [...earlier, ...turns];
  },
  held: ({ queue }: ClaudeState) => heldTurns(queue?.removed ?? []),
};

function identify(record: JsonObject, state: ClaudeState, file: string): void {
  const session = asString(record.sessionId);
  const agent = record.isSidechain ? asString(record.agentId) : undefined;
  state.cwd ??= asString(record.cwd);
  if (!session || state.id === (agent ?? session)) return;
  const meta =
    agent && file.endsWith('.jsonl') ? readNote(file.replace(/\.jsonl$/, '.meta.json')) : undefined;
  state.id = agent ?? session;
  state.parent = agent && (asString(meta?.parentAgentId) ?? session);
  state.label = asString(meta?.agentType);
  state.branch = undefined;
}

/** What arrives in mid-turn is written only as an attachment, and never as a message. */
function queuedContents({ type, prompt, commandMode, origin, isMeta }: JsonObject): Content[] | undefined {
  if (type !== 'queued_command') return undefined;
  const isTyped =
    !isMeta && (commandMode ?? 'prompt') === 'prompt' && (objectOf(origin).kind ?? 'human') === 'human';
  return [isTyped ? speech('user', prompt) : note(prompt)];
}

function contentsOf(record: JsonObject, file: string): Content[] | undefined {
  const role = record.type;
  if (role === 'attachment') return queuedContents(objectOf(record.attachment));
  if (role === 'system' && record.subtype === 'local_command' && asString(record.uuid))
    return [speech('user', record.content)];
  if (role !== 'user' && role !== 'assistant') return undefined;
  const { content } = objectOf(record.message);
  if (record.isCompactSummary) return [note(content)];
  if (!Array.isArray(content)) return [speech(role, content)];
  return objectsOf(content).map((block) => {
    if (block.type === 'thinking') return thought(block.thinking);
    if (asString(block.type)?.endsWith('tool_use')) return toolCall(block.name, block.input);
    if (block.type !== 'tool_result') return speech(role, block);
    return toolResult(wholeOutput(textOf(block.content), file, asString(record.sessionId)));
  });
}

/** Answers to the model's questions that the person wrote out, and did not pick from those offered. */
function typedAnswers({ toolUseResult }: JsonObject): Content[] {
  const { questions, answers } = objectOf(toolUseResult);
  return objectsOf(questions).flatMap(({ question, options }) => {
    const answer = asString(objectOf(answers)[asString(question) ?? '']);
    const offered = objectsOf(options).flatMap(({ label }) => asString(label)?.split(', ') ?? []);
    return !answer || answer.split(', ').every((part) => offered.includes(part))
      ? []
      : speech('user', answer);
  });
}

/** Marks a turn whose record says who wrote it, so that it is not judged by its wording. */
function withSpeaker(turn: Turn, record: JsonObject): Turn {
  const { model, content } = objectOf(record.message);
  const origin = objectOf(record.origin).kind;
  if (turn.kind === 'tool-result') {
    const ran =
      isObject(record.toolUseResult) || objectsOf(content).every((block) => block.is_error === false);
    return ran && judgeSpeaker(wording, turn) ? marked(turn, 'verbatim') : turn;
  }
  if (turn.kind) return turn;
  if (turn.role === 'assistant')
    return model === '<synthetic>' || record.isApiErrorMessage ? marked(turn, 'note') : turn;
  const seemsTyped = hasTypedText(wording, turn.text);
  // A channel carries a person's message from a chat program.
  const isAutomatic = origin ? origin !== 'human' && origin !== 'channel' : record.promptSource === 'system';
  if (isAutomatic) return seemsTyped ? marked(turn, 'note') : turn;
  if (record.type === 'system')
    return seemsTyped && !/^\s*(\/|<command-)/.test(turn.text) ? marked(turn, 'note') : turn;
  const wasTyped = typeof content === 'string' && (origin === 'human' || record.promptSource === 'typed');
  return wasTyped && !seemsTyped ? marked(turn, 'verbatim') : turn;
}

export const history: ClientHistory = {
  places: [{ home: '.claude', variable: 'CLAUDE_CONFIG_DIR', folder: 'projects' }],
  records: { claude },
  wording,
  live: {
    // A subagent's last lines may be written after the event for its end.
    subagentFolder: (id) => `${id}/subagents`,
    idsInPath: (file) => ({
      id: uuidInPath(file),
      parent: /([^\\/]+)[\\/]subagents[\\/]/.exec(file)?.[1],
    }),
  },
  // `history.jsonl` repeats every prompt.
  isSideRecord: (record) => 'display' in record && 'pastedContents' in record,
  // A workflow keeps its own records among the transcripts of its agents.
  sideFiles: /[\\/]workflows[\\/][^\\/]+[\\/](?!agent-)[^\\/]+$/,
};
