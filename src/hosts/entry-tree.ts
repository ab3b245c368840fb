// The transcripts of pi, and of OpenClaw, which is built on it: a header, then entries that each name their parent.
import { asString, isObject, type JsonObject, objectOf, objectsOf } from '../lib/json.js';
import { type Content, note, speech, thought, toolCall, toolResult } from './message.js';
import {
  countedKey,
  type ReadState,
  type RecordFormat,
  type Turn,
  timeOf,
  turnsOf,
} from './transcript-format.js';

export const ENTRY_TREE: Omit<RecordFormat, 'source'> = {
  family: 'entry-tree',
  timed: true,
  // Trimming a transcript can take its header away.
  recognises: (record) =>
    typeof record.id === 'string' &&
    (record.type === 'session' || (record.type === 'message' && isObject(record.message))),
  read: entryTurns,
};

export function entryTurns(entry: JsonObject, state: ReadState): Turn[] {
  if (entry.type === 'session') {
    state.id = asString(entry.id);
    state.cwd = asString(entry.cwd);
  }
  const at = timeOf(entry.timestamp);
  const contents = contentsOf(entry);
  return turnsOf(asString(entry.id) ?? countedKey(state, at, contents), at, contents);
}

function contentsOf(entry: JsonObject): Content[] {
  if (entry.type === 'compaction' || entry.type === 'branch_summary') return [note(entry.summary)];
  const { role, content, toolName, command, output, excludeFromContext } = objectOf(entry.message);
  // The person's own `!command`. One that they hid from the model must not reach it through a briefing or recall.
  if (role === 'bashExecution' && !excludeFromContext)
    return [note(`!${asString(command) ?? ''}\n${asString(output) ?? ''}`)];
  if (role === 'toolResult') return [toolResult(content, toolName)];
  if (role !== 'user' && role !== 'assistant') return [note(content)];
  if (!Array.isArray(content)) return [speech(role, content)];
  return objectsOf(content).map((block) => {
    if (block.type === 'thinking') return thought(block.thinking);
    return block.type === 'toolCall' ? toolCall(block.name, block.arguments) : speech(role, block);
  });
}
