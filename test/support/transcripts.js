// Transcripts in each program's true shape, cut down to the fields that matter and a few that must not.
import fs from 'node:fs';
import path from 'node:path';
import { history } from '../../src/index.js';

let clock = 0;
let serial = 0;

/** Now, but always later than the last call. */
function moment() {
  clock = Math.max(clock + 1, Date.now());
  return new Date(clock).toISOString();
}

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export function appendLines(file, ...records) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.appendFileSync(file, jsonl(records));
  return file;
}

export function claudeLine(role, content, fields = {}) {
  const blocks =
    role === 'assistant' && typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return {
    parentUuid: null,
    isSidechain: Boolean(fields.agentId),
    type: role,
    message: { role, content: blocks },
    uuid: `uuid-${++serial}`,
    timestamp: moment(),
    cwd: '/ws',
    sessionId: 'main',
    ...fields,
  };
}

export const openclawHeader = (id, cwd = '/ws') => ({
  type: 'session',
  version: 3,
  id,
  timestamp: moment(),
  cwd,
});

export function openclawLine(role, content, timestamp = moment()) {
  const id = (++serial).toString(16).padStart(8, '0');
  return { type: 'message', id, parentId: null, timestamp, message: { role, content } };
}

const QWEN_CONTEXT = 'qwen:user-prompt-submit-context';
const AT = '2026-03-04T10:00:00.000Z';
const later = (seconds) => new Date(Date.parse(AT) + seconds * 1000).toISOString();
const rpc = (fields) => ({ jsonrpc: '2.0', ...fields });
const codexItem = (second, payload) => ({ timestamp: later(second), type: 'response_item', payload });
const codexText = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });

export const acpxMarker = (type, fields) => ({ schema: 'acpx.session.journal.v1', type, ...fields });
const acpxUpdate = (update) => rpc({ method: 'session/update', params: { sessionId: 's', update } });
export const acpxChunk = (text) =>
  acpxUpdate({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
export const acpxPrompt = (text) =>
  rpc({ id: 2, method: 'session/prompt', params: { sessionId: 's', prompt: [{ type: 'text', text }] } });

/** What every sample says, as `role[:kind] text`. */
export const STORY = [
  'user What is in café.md?',
  'assistant:tool-call {"path":"café.md"}',
  'tool:tool-result otters',
  'assistant It says otters.',
];
const [ASK, INPUT, OUTPUT, REPLY] = ['What is in café.md?', { path: 'café.md' }, 'otters', 'It says otters.'];

/** The story in each format: where its program keeps it under HOME, and its lines or its document. */
export function samples(cwd = '/ws') {
  const call = { id: 'call-1', name: 'read' };
  const claude = (second, role, content, more) =>
    claudeLine(role, content, {
      timestamp: later(second),
      uuid: `u${second}`,
      cwd,
      sessionId: 'c1',
      ...more,
    });
  const claw = (second, ...said) => ({ ...openclawLine(...said, later(second)), id: `0000000${second}` });
  const geminiCall = { id: 'g2', timestamp: later(2), type: 'gemini', content: '', thoughts: [] };
  const result = [{ functionResponse: { ...call, response: { output: OUTPUT } } }];
  const qwen = (second, type, ...parts) => ({
    uuid: `u${second}`,
    sessionId: 'c1',
    timestamp: later(second),
    type,
    cwd,
    message: { role: type === 'assistant' ? 'model' : 'user', parts },
  });
  const step = (second, role, part) => ({
    info: {
      id: `msg_${second}`,
      role,
      time: { created: Date.parse(later(second)), completed: Date.parse(later(second)) },
    },
    parts: [
      { type: 'step-start', id: `prt_${second}a` },
      { id: `prt_${second}b`, ...part },
    ],
  });
  return {
    claude: {
      file: '.claude/projects/-ws/c1.jsonl',
      lines: [
        { type: 'api-request-route' },
        { type: 'queue-operation', operation: 'enqueue', sessionId: 'c1', content: ASK },
        claude(0, 'user', 'A reminder of the client', { isMeta: true }),
        claude(1, 'user', ASK),
        claude(2, 'assistant', [{ type: 'tool_use', ...call, input: INPUT }]),
        claude(3, 'user', [{ type: 'tool_result', tool_use_id: call.id, content: OUTPUT }]),
        claude(4, 'assistant', REPLY),
        { type: 'last-prompt', lastPrompt: ASK, sessionId: 'c1' },
      ],
    },
    codex: {
      file: '.codex/sessions/2026/03/04/rollout-c1.jsonl',
      lines: [
        { timestamp: AT, type: 'session_meta', payload: { id: 'c1', cwd, source: 'exec' } },
        codexItem(0, codexText('developer', 'You are a coding agent.')),
        codexItem(0, codexText('user', '<environment_context>\n</environment_context>')),
        codexItem(1, codexText('user', ASK)),
        { timestamp: later(1), type: 'event_msg', payload: { type: 'user_message', message: ASK } },
        codexItem(2, {
          type: 'function_call',
          name: 'read',
          arguments: JSON.stringify(INPUT),
          call_id: call.id,
        }),
        codexItem(3, { type: 'function_call_output', call_id: call.id, output: OUTPUT }),
        codexItem(4, codexText('assistant', REPLY)),
        {
          timestamp: later(4),
          type: 'event_msg',
          payload: { type: 'task_complete', last_agent_message: REPLY },
        },
      ],
    },
    qwen: {
      file: '.qwen/projects/-ws/chats/c1.jsonl',
      lines: [
        qwen(1, 'user', { text: ASK }, { text: `<${QWEN_CONTEXT}>\nA briefing\n</${QWEN_CONTEXT}>` }),
        { ...qwen(0, 'system'), message: undefined, subtype: 'ui_telemetry', systemPayload: { uiEvent: {} } },
        qwen(2, 'assistant', { functionCall: { ...call, args: INPUT } }),
        qwen(3, 'tool_result', ...result),
        qwen(4, 'assistant', { text: REPLY }),
      ],
    },
    gemini: {
      file: '.gemini/tmp/ws/chats/session-2026-03-04T10-00-c1.jsonl',
      lines: [
        {
          sessionId: 'c1',
          projectHash: process.getBuiltinModule('node:crypto').hash('sha256', cwd),
          startTime: AT,
          kind: 'main',
        },
        {
          $set: {
            messages: [
              { id: 'g0', timestamp: AT, type: 'user', content: [{ text: '<session_context>\nhi' }] },
            ],
          },
        },
        {
          id: 'g1',
          timestamp: later(1),
          type: 'user',
          content: [{ text: `<hook_context>x</hook_context>\n\n${ASK}` }],
        },
        geminiCall,
        { $set: { lastUpdated: later(2) } },
        { ...geminiCall, toolCalls: [{ ...call, args: INPUT, result }] },
        { id: 'g3', timestamp: later(3), type: 'user', content: result },
        { id: 'g4', timestamp: later(4), type: 'gemini', content: REPLY },
        { id: 'g4', timestamp: later(4), type: 'gemini', content: REPLY, tokens: { total: 2 } },
      ],
    },
    opencode: {
      document: {
        info: { id: 'c1', directory: cwd },
        messages: [
          step(1, 'user', { type: 'text', text: ASK }),
          step(2, 'assistant', {
            type: 'tool',
            tool: 'read',
            state: { status: 'completed', input: INPUT, output: OUTPUT },
          }),
          step(4, 'assistant', { type: 'text', text: REPLY }),
        ],
      },
    },
    openclaw: {
      file: '.openclaw/agents/main/sessions/c1.jsonl',
      lines: [
        openclawHeader('c1', cwd),
        { type: 'model_change', id: 'a3bbdc4a', timestamp: AT },
        claw(1, 'user', ASK),
        claw(2, 'assistant', [{ type: 'toolCall', ...call, arguments: INPUT }]),
        claw(3, 'toolResult', [{ type: 'text', text: OUTPUT }]),
        claw(4, 'assistant', [{ type: 'text', text: REPLY }]),
      ],
    },
    acpx: {
      file: '.acpx/sessions/c1.stream.ndjson',
      lines: [
        acpxMarker('segment', { record_id: 'c1', sequence: 0, message_sequence: 0, request_id: null }),
        acpxMarker('turn_started', { request_id: 'r1' }),
        rpc({ id: 1, method: 'session/load', params: { sessionId: 's', cwd, mcpServers: [] } }),
        acpxChunk('A replay of an earlier turn'),
        rpc({ id: 1, result: {} }),
        acpxPrompt(ASK),
        acpxUpdate({ sessionUpdate: 'tool_call', toolCallId: call.id, title: 'read', rawInput: INPUT }),
        acpxUpdate({
          sessionUpdate: 'tool_call_update',
          status: 'completed',
          content: [{ type: 'content', content: { type: 'text', text: OUTPUT } }],
        }),
        ...['It says ot', 'ters', '.'].map(acpxChunk),
        rpc({ id: 2, result: { stopReason: 'end_turn' } }),
        acpxMarker('turn_result', { request_id: 'r1', result: { status: 'completed' } }),
      ],
    },
    crow: {
      file: '.crow/sessions/c1.json',
      story: STORY.filter((said) => !said.startsWith('tool')),
      document: {
        session_id: 'c1',
        cwd,
        mode: 'default',
        conversation_history: [
          { role: 'user', content: ASK },
          {
            role: 'assistant',
            parts: [
              { type: 'tool_call', ...call, arguments: JSON.stringify(INPUT) },
              { type: 'text', text: 'It says ot' },
              { type: 'text', text: 'ters.' },
            ],
          },
        ],
      },
    },
    hermes: {
      lines: [
        { role: 'session_meta', tools: [], timestamp: AT },
        { role: 'user', content: ASK, timestamp: later(1) },
        {
          role: 'assistant',
          content: '',
          tool_calls: [{ function: { name: 'read', arguments: JSON.stringify(INPUT) } }],
          timestamp: later(2),
        },
        { role: 'tool', content: OUTPUT, tool_call_id: call.id, timestamp: later(3) },
        { role: 'assistant', content: REPLY, timestamp: later(4) },
      ],
    },
  };
}

export const contentOf = ({ lines, document }) => (lines ? jsonl(lines) : JSON.stringify(document, null, 2));

export const messagesOf = (guard, scope) => [...history.export(guard, scope)];
export const textsOf = (guard, scope) => messagesOf(guard, scope).map(({ text }) => text);
export const storyOf = (guard, scope) =>
  messagesOf(guard, scope).map(({ role, kind, text }) => `${kind ? `${role}:${kind}` : role} ${text}`);

/** The texts in every journal, as a person's grep would find them: a reader's own checks cannot hide a repeat. */
export function textsOnDisk(box) {
  const journals = Object.entries(box.snapshot('sessions')).filter(([name]) =>
    /(history|\.unfiled)\/.*\.jsonl$/.test(name),
  );
  return journals.flatMap(([, bytes]) =>
    [...bytes.matchAll(/"text":"([^"]*)"\}\n/g)].map(([, text]) => text),
  );
}
