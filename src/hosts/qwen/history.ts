import { asString, isObject, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import type { ClientHistory } from '../client.js';
import { type Content, note, speech, thought, toolCall, toolResult } from '../message.js';
import { type RecordFormat, timeOf, turnsOf, uuidInPath } from '../transcript-format.js';
import { named, type Wording } from '../wording.js';

/** A hook's context is a part of its own in the person's message. */
const HOOK_CONTEXT = /^<qwen:user-prompt-submit-context>\n[\s\S]*\n<\/qwen:user-prompt-submit-context>$/;

const qwen: RecordFormat = {
  source: 'qwen',
  timed: true,
  // The envelope is Claude Code's, but a message has `parts` in place of `content`.
  recognises: ({ uuid, sessionId, message, systemPayload }) =>
    Boolean(asString(uuid) && asString(sessionId)) &&
    (Array.isArray(objectOf(message).parts) || isObject(systemPayload)),
  read(record, state) {
    const [uuid, session, agent] = [record.uuid, record.sessionId, record.agentId].map(asString);
    if (!uuid || !session) return [];
    if (!state.id) {
      state.id = agent ?? session;
      state.parent = agent && session;
      state.label = agent && asString(record.agentName);
    }
    state.cwd ??= asString(record.cwd);
    // A branch begins with a copy of the conversation that it came from.
    const origin = asString(objectOf(record.forkedFrom).sessionId);
    if (origin) state.continues = origin;
    return origin ? [] : turnsOf(uuid, timeOf(record.timestamp), contentsOf(record));
  },
};

function contentsOf({ type, subtype, provenance, message, systemPayload }: JsonObject): Content[] {
  const parts = objectsOf(objectOf(message).parts);
  if (type === 'user') {
    const said = parts.filter(({ text }) => !HOOK_CONTEXT.test(asString(text) ?? ''));
    // A background task's result, or a scheduled prompt, has the person's role but another provenance.
    return [provenance === undefined || provenance === 'real_user' ? speech('user', said) : note(said)];
  }
  if (type === 'assistant') {
    const said = parts.filter((part) => !part.thought);
    const calls = objectsOf(parts.map((part) => part.functionCall)).map(({ name, args }) =>
      toolCall(name, args),
    );
    return [thought(parts.filter((part) => part.thought)), speech('assistant', said), ...calls];
  }
  if (type === 'tool_result') {
    return objectsOf(parts.map((part) => part.functionResponse)).map(({ name, response }) =>
      toolResult(objectOf(response).output ?? objectOf(response).error, name),
    );
  }
  const { phase, rawCommand } = objectOf(systemPayload);
  return subtype === 'slash_command' && phase === 'invocation' ? [speech('user', rawCommand)] : [];
}

const wording: Wording = {
  elements: named('system-reminder'),
  section: ['--- Content from referenced files ---', '--- End of content ---'],
};

export const history: ClientHistory = {
  places: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'].map((variable) => ({
    home: '.qwen',
    variable,
    folder: 'projects',
  })),
  records: { qwen },
  wording,
  live: {
    subagentFolder: (id) => `../subagents/${id}`,
    idsInPath: (file) => ({
      id: uuidInPath(file),
      parent: /[\\/]subagents[\\/]([^\\/]+)[\\/][^\\/]+$/.exec(file)?.[1],
    }),
  },
  sideFiles: /[\\/]chats[\\/].*\.ledger\.jsonl$/,
};
