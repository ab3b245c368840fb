import path from 'node:path';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import { readText } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import {
  note,
  objectsOf,
  type RecordFormat,
  speech,
  type Turn,
  textOf,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';

export const gemini: RecordFormat = {
  source: 'gemini',
  timed: true,
  recognises: ({ sessionId, projectHash }) => Boolean(asString(sessionId) && asString(projectHash)),
  read(record, state, file) {
    if (gemini.recognises(record)) {
      const folder = path.dirname(file);
      const nested = record.kind === 'subagent';
      state.id = asString(record.sessionId);
      state.parent =
        nested && path.basename(path.dirname(folder)) === 'chats' ? path.basename(folder) : undefined;
      state.label = nested ? 'subagent' : undefined;
      state.cwdHash = asString(record.projectHash);
      state.cwd = readText(path.join(folder, nested ? '../..' : '..', '.project_root'))?.trim();
    }
    // Older versions keep the messages in the header, and `$set` can restate them all.
    return [record, ...objectsOf(record.messages ?? objectOf(record.$set).messages)].flatMap(messageTurns);
  },
};

/** A message is written again whenever it gains something, so each of its parts has a key of its own. */
function messageTurns(message: JsonObject): Turn[] {
  const id = asString(message.id);
  const at = timeOf(message.timestamp);
  if (!id) return [];
  const parts = Array.isArray(message.content) ? message.content : [message.content];
  const text = textOf(parts.filter((part) => !objectOf(part).thought));
  if (message.type === 'user') return turnsOf(id, at, [speech('user', withoutContext(text))]);
  if (message.type !== 'gemini') return turnsOf(id, at, [note(text)]);
  const thoughts = objectsOf(message.thoughts).map(({ subject, description }) =>
    thought([subject, description]),
  );
  const calls = objectsOf(message.toolCalls).flatMap(({ id: call, name, args, result }, index) => {
    const response = objectOf(objectOf(objectsOf(result)[0]?.functionResponse).response);
    const outcome = toolResult(response.output ?? response.error, name);
    return turnsOf(`${id} call ${asString(call) ?? index}`, at, [toolCall(name, args), outcome]);
  });
  return [
    ...turnsOf(`${id} thought`, at, thoughts),
    ...turnsOf(`${id} ${quickHash(text.trim())}`, at, [speech('assistant', text)]),
    ...calls,
  ];
}

/** The client puts its own context, and that of hooks, into the person's messages. */
function withoutContext(text: string): string {
  if (text.startsWith('<session_context>')) return '';
  const [before = '', ...rest] = text.split('<hook_context>');
  if (rest.length === 0) return text;
  return (before + rest.map((piece) => piece.split('</hook_context>').at(-1)).join('')).trim();
}
