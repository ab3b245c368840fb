import path from 'node:path';
import { asString, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import { listFolder, readNote } from '../../workspace/files.js';
import type { ClientHistory } from '../client.js';
import { type Content, speech, textOf, thought, toolCall, toolResult } from '../message.js';
import { countedKey, type ReadState, type RecordFormat, type Turn, turnsOf } from '../transcript-format.js';

const MARKER = 'acpx.session.journal.v1';
const THROUGH_PROXY = /session-guard\S*\s(.*\s)?acp\s/;

/** The JSON-RPC traffic of both directions, with acpx's own markers around each turn. */
const acpxStream: RecordFormat = {
  source: 'acpx',
  timed: false,
  recognises: ({ schema, jsonrpc, method }) =>
    schema === MARKER || (jsonrpc === '2.0' && /^(initialize$|session\/)/.test(asString(method) ?? '')),
  read(record, state, file) {
    if (!state.id) {
      const stem = path.basename(file).split('.')[0];
      identify(readNote(path.join(path.dirname(file), `${stem}.json`)) ?? {}, state);
      state.id = asString(record.record_id) ?? stem;
    }
    if (record.schema === MARKER) return markerTurns(record, state);
    const params = objectOf(record.params);
    state.cwd ??= asString(params.cwd);
    if (record.method === 'session/load') state.replaying = true;
    if (record.method === 'session/prompt') {
      state.replaying = false;
      return [...ending(state, true), ...whole(state, [speech('user', params.prompt)])];
    }
    if (objectOf(record.result).stopReason) return ending(state, false);
    return record.method === 'session/update' && !state.replaying
      ? updateTurns(objectOf(params.update), state)
      : [];
  },
};

/** acpx's summary of a conversation. It cuts long text and old turns, so it is read only if there is no stream file. */
const acpxRecord: RecordFormat = {
  source: 'acpx',
  timed: false,
  recognises: ({ schema }) => schema === 'acpx.session.v1',
  read(record, state, file) {
    identify(record, state);
    if (listFolder(path.dirname(file)).some(({ name }) => name.startsWith(`${state.id}.stream.`))) return [];
    let prompt: string | undefined;
    return objectsOf(record.messages).flatMap(({ User, Agent }) => {
      prompt = asString(objectOf(User).id) ?? prompt;
      const contents = objectsOf(objectOf(User ?? Agent).content).map(({ Text, Thinking, ToolUse }) => {
        if (ToolUse) return toolCall(objectOf(ToolUse).name, objectOf(ToolUse).input);
        return Thinking ? thought(Thinking) : speech(User ? 'user' : 'assistant', Text);
      });
      return turnsOf(countedKey(state, prompt, contents), undefined, contents);
    });
  },
};

function identify(record: JsonObject, state: ReadState): void {
  state.id = asString(record.acpx_record_id);
  state.cwd = asString(record.cwd);
  state.relayed = THROUGH_PROXY.test(asString(record.agent_command)?.slice(0, 2000) ?? '');
}

function markerTurns({ type, request_id, message_sequence, result }: JsonObject, state: ReadState): Turn[] {
  const turns = ending(state, type !== 'turn_result' || objectOf(result).status === 'failed');
  [state.stretch, state.count] = [`${asString(request_id)} ${JSON.stringify(message_sequence)}`, 0];
  return turns;
}

function updateTurns(update: JsonObject, state: ReadState): Turn[] {
  const kind = update.sessionUpdate;
  if (kind === 'agent_message_chunk') return fragment(state, speech('assistant', update.content));
  if (kind === 'agent_thought_chunk') return fragment(state, thought(update.content));
  if (kind !== 'tool_call' && kind !== 'tool_call_update') return [];
  const contents = kind === 'tool_call' ? [toolCall(update.title, update.rawInput)] : [];
  if (update.status === 'completed' || update.status === 'failed') {
    const output = textOf(objectsOf(update.content).map(({ content }) => content));
    contents.push(toolResult(output || update.rawOutput));
  }
  return contents.some(({ text }) => text) ? [...ending(state, false), ...whole(state, contents)] : [];
}

function whole(state: ReadState, contents: Content[]): Turn[] {
  return turnsOf(countedKey(state, state.stretch, contents), undefined, contents);
}

function fragment(state: ReadState, content: Content): Turn[] {
  const kind = content.kind ?? 'speech';
  if (content.text === '') return [];
  const ended = state.open?.kind === kind ? [] : ending(state, false);
  const key = countedKey(state, state.stretch, [content]);
  state.open ??= { key, kind };
  return [...ended, { ...content, key, fragment: { of: state.open.key } }];
}

function ending(state: ReadState, interrupted: boolean): Turn[] {
  const of = state.open?.key;
  state.open = undefined;
  if (!of) return [];
  const mark = interrupted ? 'interrupted' : undefined;
  return [{ key: `${of} end`, role: 'assistant', text: '', state: mark, fragment: { of, last: true } }];
}

export const history: ClientHistory = {
  places: [{ home: '.acpx', folder: 'sessions' }],
  records: { acpxStream, acpxRecord },
};
