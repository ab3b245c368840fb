import { asString, type JsonObject, objectsOf } from '../../lib/json.js';
import { quickHash } from '../../workspace/paths.js';
import type { ClientHistory } from '../client.js';
import { type Content, speech, thought, toolCall } from '../message.js';
import { type RecordFormat, turnsOf } from '../transcript-format.js';

const crow: RecordFormat = {
  source: 'crow',
  timed: false,
  recognises: (record) => Boolean(asString(record.session_id)) && Array.isArray(record.conversation_history),
  read(record, state) {
    state.id = asString(record.session_id);
    state.cwd = asString(record.cwd);
    const entries = objectsOf(record.conversation_history).map(contentsOf);
    // There are no ids, and clearing a conversation reuses positions. So a key is a hash of all that was said
    // up to there. A prompt's key includes its reply, which tells a repeated prompt from its first use.
    let before = '';
    return entries.flatMap((contents, index) => {
      const reply = contents[0]?.role === 'user' ? entries[index + 1] : undefined;
      before = quickHash(before + JSON.stringify([contents, reply]));
      return turnsOf(before, undefined, contents);
    });
  },
};

/** A reply is saved as one part for each streamed fragment. */
function contentsOf(entry: JsonObject): Content[] {
  if (entry.role === 'user') return [speech('user', entry.content)];
  const contents = [speech('assistant', entry.content)];
  for (const part of objectsOf(entry.parts)) {
    const text = part.type === 'thought' ? thought(part) : speech('assistant', part);
    const content = part.type === 'tool_call' ? toolCall(part.name, part.arguments) : text;
    const last = contents.at(-1);
    if (last && last.kind === content.kind && content.kind !== 'tool-call') last.text += content.text;
    else contents.push(content);
  }
  return contents;
}

export const history: ClientHistory = {
  places: [
    { home: '.crow', folder: 'sessions' },
    { home: '.crow', entries: /^crow\.db$/, unsupported: "is crow-cli's database, which is not supported" },
  ],
  records: { crow },
};
