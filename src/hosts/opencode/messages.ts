import { asString, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import { type Content, note, speech, thought, toolCall, toolResult } from '../message.js';
import { marked, type Turn, timeOf, turnsOf } from '../transcript-format.js';

/** Parts are edited in place while they stream, so each is taken only once it can no longer change. */
export function version1Turns(messages: JsonObject[]): Turn[] {
  const lastReply = messages.findLastIndex(({ info }) => objectOf(info).role === 'assistant');
  return messages.flatMap((message, position) => {
    const info = objectOf(message.info);
    const { created, completed } = objectOf(info.time);
    const role = info.role === 'user' ? 'user' : 'assistant';
    const finished = role === 'user' || Boolean(completed && !info.error);
    const over = finished || Boolean(info.error) || position < lastReply;
    return objectsOf(message.parts).flatMap((part, index) => {
      const ended = finished || Boolean(objectOf(part.time).end);
      const contents =
        part.type === 'tool' ? toolContents(part, over) : ended || over ? spoken(part, role, ended) : [];
      const key = asString(part.id) ?? `${asString(info.id) ?? position} ${index}`;
      const turns = turnsOf(key, timeOf(created), contents);
      // A compaction's summary stands in for the conversation, and is no reply to the person.
      const isSummary = role === 'assistant' && info.summary === true && part.type === 'text';
      return isSummary ? turns.map((turn) => marked(turn, 'note')) : turns;
    });
  });
}

function spoken(part: JsonObject, role: 'user' | 'assistant', ended: boolean): Content[] {
  if (part.synthetic) return [];
  if (part.type === 'subtask') {
    const command = asString(part.command)?.replace(/^\/?/, '/');
    return [speech(role, [command, asString(part.prompt)].filter(Boolean).join(' '))];
  }
  const content = part.type === 'reasoning' ? thought(part.text) : speech(role, part);
  return [ended ? content : { ...content, state: 'interrupted' }];
}

function toolContents(part: JsonObject, over: boolean): Content[] {
  const { status, input, output, error } = objectOf(part.state);
  if (status === 'pending' && !over) return [];
  return [toolCall(part.tool, input), toolResult(output ?? error, part.tool)];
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
