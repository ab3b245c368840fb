// The adapter, and the extension with a shell line in the guard's place. test/clients/ runs both inside pi.
import { pathToFileURL } from 'node:url';
import { afterEach, expect, test, vi } from 'vitest';
import { scratch } from '../support/scratch.js';
import { hostNamed, payloadOf } from './payloads.js';
import { pluginText } from './plugin-text.js';

test.each([
  ['@scope/a.md', '@scope/a.md'],
  ['file:///ws/my%20notes.md', '/ws/my notes.md'],
  ['~/ws/a.md', '/home/$&/ws/a.md'],
  ['~a.md', '~a.md'],
  ['my\u00a0notes.md', 'my\u00a0notes.md'],
])('a write to %j is judged where pi will make it', (path, real) => {
  const payload = { ...payloadOf('pi', 'before-write'), tool_input: { path } };
  expect(hostNamed('pi').parse(payload, { HOME: '/home/$&' }).call.changes).toMatchObject([{ path: real }]);
});

afterEach(() => vi.unstubAllEnvs());

async function load(answer, hookLine = '{ cat; echo; } >> payloads; cat answer') {
  const box = scratch();
  box.write('answer', answer);
  // So that what the extension sets is undone.
  vi.stubEnv('SESSION_GUARD_PI_ID', undefined);
  const text = pluginText('pi', hookLine);
  const handlers = {};
  const { default: setUp } = await import(pathToFileURL(box.write('extension.mjs', text)));
  setUp({ on: (type, handler) => Object.assign(handlers, { [type]: handler }) });
  const warnings = [];
  const ctx = {
    cwd: box.root,
    hasUI: true,
    ui: { notify: (message) => warnings.push(message) },
    sessionManager: { getSessionId: () => 'c1', getSessionFile: () => undefined },
  };
  return { box, warnings, emit: (type, event) => handlers[type]({ type, ...event }, ctx) };
}

const COMMAND = { toolName: 'bash', toolCallId: 'call', input: { command: 'pwd' } };

test('lets the tool run, and warns once, if the answer makes no sense', async () => {
  const { emit, warnings } = await load('not JSON');
  expect([await emit('tool_call', COMMAND), await emit('tool_call', COMMAND)]).toEqual([
    undefined,
    undefined,
  ]);
  expect(warnings).toEqual([expect.stringContaining('is not guarding this conversation')]);
});

test('keeps the variables through a silent answer, and puts the old ones back at the end', async () => {
  vi.stubEnv('ACTIVE_SESSION_ID', 'before');
  const { box, emit } = await load({ env: { ACTIVE_SESSION_ID: 'current' } });
  await emit('tool_call', COMMAND);
  box.write('answer', '');
  await emit('tool_call', COMMAND);
  expect(process.env).toMatchObject({ ACTIVE_SESSION_ID: 'current', SESSION_GUARD_PI_ID: 'c1' });
  await emit('session_shutdown', { reason: 'quit' });
  expect(process.env.ACTIVE_SESSION_ID).toBe('before');
});

test("sends a turn's end before the conversation's, and nothing after that", async () => {
  const slowTurnEnd = 'p=$(cat); case $p in *agent_end*) sleep 0.2 ;; esac; echo "$p" >> payloads';
  const { box, emit } = await load('', slowTurnEnd);
  const endTurn = () => emit('agent_end', { messages: [] });
  await Promise.all([endTurn(), emit('session_shutdown', { reason: 'quit' }), endTurn()]);
  expect(box.read('payloads').match(/agent_end|session_shutdown/g)).toEqual([
    'agent_end',
    'session_shutdown',
  ]);
});
