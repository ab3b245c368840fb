// What is peculiar to one host. What all must do is in contract.test.js.
import { describe, expect, test } from 'vitest';
import { hostNamed, payloadOf } from './payloads.js';
import { PROTOCOLS } from './protocols.js';

const [codex, cursor, gemini, opencode] = ['codex', 'cursor', 'gemini', 'opencode'].map(hostNamed);

const answerOf = (host, payload, verdict) => host.answer(verdict, host.parse(payload, {}), payload);

test.each([codex, opencode])("$name tells a subagent's shell from its parent's", (host) => {
  for (const name of ['start', 'subagent-start']) {
    const payload = payloadOf(host.name, name);
    const { label: _, ...agent } = host.parse(payload, {}).agent;
    expect(host.identify(PROTOCOLS[host.name].shellEnv(payload))).toEqual(agent);
  }
});

describe('codex', () => {
  test('rewrites only the redirected files of a patch', () => {
    const patch = (file) =>
      `*** Begin Patch\n*** Add File: ${file}\n+a.md\n*** Delete File: b.md\n*** End Patch\n`;
    const payload = { ...payloadOf('codex', 'before-write'), tool_input: { command: patch('a.md') } };
    const answer = answerOf(codex, payload, { paths: new Map([['a.md', '/ws/c.md']]) });
    expect(answer.hookSpecificOutput.updatedInput).toEqual({ command: patch('/ws/c.md') });
    expect(answerOf(codex, payload, { paths: new Map() })).toBeUndefined();
  });

  test("hands on a subagent's own transcript and last reply", () => {
    const payload = payloadOf('codex', 'subagent-end');
    expect(codex.parse(payload, {})).toMatchObject({
      transcriptPath: payload.agent_transcript_path,
      lastReply: 'done',
    });
  });
});

describe('gemini', () => {
  test("puts the briefing into a subagent's prompt", () => {
    const answer = answerOf(gemini, payloadOf('gemini', 'before-spawn'), { context: 'Work here.' });
    expect(answer.hookSpecificOutput.tool_input).toEqual({
      agent_name: 'generalist',
      prompt: 'Work here.\n\nLook around',
    });
  });

  test('sees that a call failed, and that a turn had no reply', () => {
    const failure = {
      ...payloadOf('gemini', 'after-write'),
      tool_response: { error: { message: 'EACCES' } },
    };
    expect(gemini.parse(failure, {}).failed).toBe(true);
    const turn = payloadOf('gemini', 'turn-end');
    expect(gemini.parse(turn, {}).lastReply).toBe('done');
    expect(gemini.parse({ ...turn, prompt_response: '[no response text]' }, {}).lastReply).toBeUndefined();
  });

  test('takes an edit with no old text for a new file', () => {
    const tool_input = { file_path: 'a.md', old_string: '', new_string: 'hello' };
    const { call } = gemini.parse({ ...payloadOf('gemini', 'before-edit'), tool_input }, {});
    expect(call.changes).toEqual([{ action: 'write', path: 'a.md', content: 'hello' }]);
  });
});

test('opencode hands on the conversation that its plugin fetched', () => {
  const payload = payloadOf('opencode', 'turn-end');
  expect(opencode.parse(payload, {}).transcript).toBe(payload.transcript);
});

test('cursor does not claim a client that was started from inside it', () => {
  const env = PROTOCOLS.cursor.hookEnv;
  expect(cursor.recognises(payloadOf('claude', 'before-write'), env)).toBe(false);
  expect(cursor.recognises({}, env)).toBe(true);
});

const parsed = (host, name, fields) => hostNamed(host).parse({ ...payloadOf(host, name), ...fields }, {});

test.for([
  ['claude', 'start', { source: 'fork' }, { cause: 'resume' }],
  [
    'claude',
    'after-shell',
    { tool_response: { backgroundTaskId: 'b1' } },
    { call: { background: true, taskId: 'b1' } },
  ],
  [
    'claude',
    'turn-end',
    {
      background_tasks: [
        { id: 'b1', type: 'shell' },
        { id: 'a1', type: 'subagent' },
      ],
    },
    { backgroundCalls: ['b1'] },
  ],
  ['codex', 'after-write', { parent_tool_use_id: 'outer' }, { callId: 'outer' }],
  ['codex', 'turn-end', { hook_event_name: 'Interrupt' }, { kind: 'turn-end', interrupted: true }],
  ['cursor', 'turn-end', { status: 'aborted' }, { interrupted: true }],
  ['cursor', 'turn-end', { status: 'error' }, { error: 'unknown' }],
  ['pi', 'before-shell', { tool_name: 'powershell' }, { call: { dialect: 'powershell' } }],
])('%s reads its %s with %j', ([host, name, fields, expected]) => {
  expect(parsed(host, name, fields)).toMatchObject(expected);
});

test.for(['review_only', 'tool_target_is_remote'])('codex opens no call for one that is %s', (flag) => {
  expect(parsed('codex', 'before-write', { [flag]: true })).toBeUndefined();
});

test('claude ends only the calls of a batch that can be open', () => {
  const batch = (...tools) => ({
    hook_event_name: 'PostToolBatch',
    tool_calls: tools.map((tool) => ({ tool_name: tool, tool_use_id: `${tool}-1` })),
  });
  expect(parsed('claude', 'turn-end', batch('Read', 'Bash', 'Skill')).callIds).toEqual(['Bash-1', 'Skill-1']);
  expect(parsed('claude', 'turn-end', batch('Read', 'Grep'))).toBeUndefined();
});
