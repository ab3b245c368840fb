import { expect, test } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { changes, history } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { appendLines, storyOf } from '../support/transcripts.js';
import { payloadOf } from './payloads.js';

async function conversation() {
  const box = scratch({ config: {} });
  const id = await box.start();
  const payload = (name, fields) => JSON.stringify({ ...payloadOf('qwen', name, box.root), ...fields });
  const send = async (name, fields) =>
    JSON.parse((await runHook('qwen', payload(name, fields), box.env)) || '{}').hookSpecificOutput;
  await send('start');
  return { box, id, payload, send };
}

test('a misplaced write is moved and recorded at once, and a later read or edit is told where', async () => {
  const { box, id, send } = await conversation();
  const [file_path, real] = [
    box.path('sessions/session-mine/artifacts/a.md'),
    `sessions/${id}/artifacts/a.md`,
  ];
  const tool_input = { file_path, content: 'hello\n' };
  expect(await send('before-write', { tool_input })).toBeUndefined();
  box.write(file_path, 'hello\n');
  expect((await send('after-write', { tool_input })).additionalContext).toContain(real);
  expect(changes(box.guard())).toMatchObject([{ certainty: 'named', files: [{ path: real }] }]);

  for (const name of ['before-read', 'before-edit'])
    expect((await send(name, { tool_input: { file_path } })).permissionDecisionReason, name).toContain(real);
  expect(box.events(id, 'refused')).toEqual([]);
});

test('a subagent is briefed once, after its first call', async () => {
  const { id, send } = await conversation();
  await send('subagent-start');
  const { agent_id } = payloadOf('qwen', 'subagent-start');
  expect((await send('after-shell', { agent_id })).additionalContext).toContain(`${id}/artifacts`);
  expect(await send('after-shell', { agent_id })).toBeUndefined();
});

test("the client's reminders after a tool call are not taken for the person's prompt", async () => {
  const { box, send } = await conversation();
  await send('prompt');
  await send('calls-ended', { prompt: '<system-reminder>\nUpdate the list.\n</system-reminder>' });
  await send('before-write');
  box.write('a.md', 'hello\n');
  await send('after-write');
  expect(changes(box.guard())).toMatchObject([{ prompt: 'Count the otters' }]);
});

test("a transcript keeps the person's words apart from the client's, and a branch leaves out its copy", () => {
  const box = scratch();
  const says = (text, fields) => ({ type: 'user', message: { role: 'user', parts: [{ text }] }, ...fields });
  const records = [
    says('Count the otters', { forkedFrom: { sessionId: 'first', messageUuid: 'u0' } }),
    {
      type: 'system',
      subtype: 'slash_command',
      systemPayload: { phase: 'invocation', rawCommand: '/model' },
    },
    says('Count the herons', { provenance: 'real_user' }),
    says('The task is done.', { provenance: 'system', subtype: 'notification' }),
    { type: 'assistant', message: { parts: [{ text: 'Hmm.', thought: true }, { text: 'Two.' }] } },
  ].map((record, index) => ({
    uuid: `u${index}`,
    sessionId: 'second',
    timestamp: `2026-03-04T10:00:0${index}.000Z`,
    ...record,
  }));
  history.import(box.guard(), [appendLines(box.path('second.jsonl'), ...records)]);
  expect(storyOf(box.guard())).toEqual([
    'user /model',
    'user Count the herons',
    'system:note The task is done.',
    'assistant:thought Hmm.',
    'assistant Two.',
  ]);
});
