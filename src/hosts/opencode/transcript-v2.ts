import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import {
  type Content,
  type DatabaseFormat,
  note,
  objectsOf,
  type Query,
  speech,
  type Turn,
  thought,
  timeOf,
  toolCall,
  toolResult,
  turnsOf,
} from '../transcript-format.js';

/** Version 1 wraps a message's fields in `info`. */
export function isVersion2(message: JsonObject): boolean {
  return !('info' in message);
}

/** A reply is edited in place while it streams, so it is taken only once it can no longer change. */
export function version2Turns(messages: JsonObject[]): Turn[] {
  const lastReply = messages.findLastIndex(({ type }) => type === 'assistant' || type === 'idle');
  return messages.flatMap((message, position) => {
    const { created, completed } = objectOf(message.time);
    const finished = Boolean(completed && !message.error);
    const isOver = finished || Boolean(message.error) || position < lastReply;
    const reply = message.type === 'assistant' && isOver ? objectsOf(message.content) : [];
    const contents = [...otherContents(message), ...reply.flatMap((part) => replyContents(part, finished))];
    return turnsOf(asString(message.id) ?? String(position), timeOf(created), contents);
  });
}

function otherContents({ type, text, command, status, summary }: JsonObject): Content[] {
  if (type === 'user') return [speech('user', text)];
  if (type === 'shell') return [speech('user', `!${asString(command) ?? ''}`)];
  return type === 'compaction' && status === 'completed' ? [note(summary)] : [];
}

function replyContents(part: JsonObject, finished: boolean): Content[] {
  if (part.type === 'tool') {
    const { input, content, error } = objectOf(part.state);
    return [toolCall(part.name, input), toolResult(objectOf(error).message ?? content, part.name)];
  }
  const content = part.type === 'reasoning' ? thought(part.text) : speech('assistant', part.text);
  return [finished ? content : { ...content, state: 'interrupted' }];
}

/** `session_part` holds only the parts of a reply that is still streaming, so it is not read. */
export const version2Database: DatabaseFormat = {
  source: 'opencode',
  timed: true,
  tables: ['session_v2', 'session_message'],
  threads(query, since = 0) {
    const changes =
      "SELECT count(*) || '@' || total(time_updated) FROM session_message WHERE session_id = s.id";
    return [
      ...query(
        `SELECT s.*, (${changes}) AS changes FROM session_v2 s WHERE coalesce(time_created, 0) >= ? ORDER BY time_created`,
        since,
      ),
    ].map((row) => ({
      id: String(row.id),
      cwd: asString(row.directory),
      parent: asString(row.parent_id),
      label: row.parent_id ? asString(row.agent) : undefined,
      version: String(row.changes),
    }));
  },
  turns: (query, id) => storedTurns(query, id),
};

/** `condition` is SQL that narrows the messages. */
export function storedTurns(query: Query, id: string, condition = 'true'): Turn[] {
  const sql = `SELECT id, type, data FROM session_message WHERE session_id = ? AND ${condition} ORDER BY seq`;
  return version2Turns(
    [...query(sql, id)].map((row) => ({ ...parseObject(String(row.data)), id: row.id, type: row.type })),
  );
}
