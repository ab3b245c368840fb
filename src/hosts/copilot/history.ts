import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { ClientHistory } from '../client.js';
import { type Content, note, speech, thought, toolCall, toolResult } from '../message.js';
import { countedKey, type ReadState, type RecordFormat, timeOf, turnsOf } from '../transcript-format.js';

interface CopilotState extends ReadState {
  /** The main agent's conversation. */
  main?: string;
  /** The label of each subagent that has started, by its id. */
  labels?: [id: string, label: string | undefined][];
}

/** One log of events holds a conversation and its subagents', whose events carry an `agentId`. */
const copilot: RecordFormat = {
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
    const [at, contents] = [timeOf(record.timestamp), CONTENTS.get(record.type)?.(data) ?? []];
    return turnsOf(asString(record.id) ?? countedKey(state, at, contents), at, contents);
  },
};

/** What each type of event says, given its `data`. */
const CONTENTS = new Map<unknown, (data: JsonObject) => Content[]>([
  ['user.message', (data) => [isPrompt(data) ? speech('user', data.content) : note(data.content)]],
  ['assistant.message', (data) => [thought(data.reasoningText), speech('assistant', data.content)]],
  ['tool.execution_start', (data) => [toolCall(data.toolName, data.arguments)]],
  [
    'tool.execution_complete',
    (data) => [toolResult(objectOf(data.result).content ?? objectOf(data.error).message)],
  ],
  ['session.compaction_complete', (data) => [note(data.summaryContent)]],
]);

/** Whether a person or a parent agent sent it. The client also writes skills and reminders in their place. */
function isPrompt({ source, isAutopilotContinuation }: JsonObject): boolean {
  return !isAutopilotContinuation && /^(user$|agent-)/.test(asString(source) ?? 'user');
}

export const history: ClientHistory = {
  places: [
    {
      home: '.copilot',
      variable: 'COPILOT_HOME',
      folder: 'session-state',
      fileName: 'events.jsonl',
      depth: 1,
    },
  ],
  records: { copilot },
  live: {
    writesLate: true,
    idsInPath: (file) => ({ id: /([^\\/]+)[\\/]events\.jsonl$/.exec(file)?.[1] }),
  },
};
