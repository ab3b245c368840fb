import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import {
  type Content,
  countedKey,
  note,
  type ReadState,
  type RecordFormat,
  speech,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';

interface CopilotState extends ReadState {
  /** The main agent's conversation. */
  main?: string;
  /** The label of each subagent that has started, by its id. */
  labels?: [id: string, label: string | undefined][];
}

/** One log of events holds a conversation and its subagents', whose events carry an `agentId`. */
export const copilot: RecordFormat = {
  source: 'copilot',
  timed: true,
  recognises: ({ type, data }) => type === 'session.start' && Boolean(asString(objectOf(data).sessionId)),
  read(record, state: CopilotState) {
    const data = objectOf(record.data);
    const agent = asString(record.agentId);
    if (record.type === 'session.start' && !agent) {
      state.main ??= asString(data.sessionId);
      state.cwd ??= asString(objectOf(data.context).cwd);
    }
    if (record.type === 'subagent.started' && agent) {
      state.labels = [...(state.labels ?? []), [agent, asString(data.agentName)]];
    }
    state.id = agent ?? state.main;
    state.parent = agent && state.main;
    state.label = state.labels?.find(([id]) => id === agent)?.[1] ?? undefined;
    const [at, contents] = [timeOf(record.timestamp), contentsOf(record.type, data)];
    return turnsOf(asString(record.id) ?? countedKey(state, at, contents), at, contents);
  },
};

function contentsOf(type: unknown, data: JsonObject): Content[] {
  switch (type) {
    case 'user.message':
      return [isPrompt(data) ? speech('user', data.content) : note(data.content)];
    case 'assistant.message':
      return [thought(data.reasoningText), speech('assistant', data.content)];
    case 'tool.execution_start':
      return [toolCall(data.toolName, data.arguments)];
    case 'tool.execution_complete':
      return [toolResult(objectOf(data.result).content ?? objectOf(data.error).message)];
    case 'session.compaction_complete':
      return [note(data.summaryContent)];
    default:
      return [];
  }
}

/** Whether a person or a parent agent sent it. The client also writes skills and reminders in their place. */
function isPrompt({ source, isAutopilotContinuation }: JsonObject): boolean {
  return !isAutopilotContinuation && /^(user$|agent-)/.test(asString(source) ?? 'user');
}
