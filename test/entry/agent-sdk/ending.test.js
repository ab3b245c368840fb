// A generator stands in for the SDK's query. test/clients/ runs the real one.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { agentSdkHooks, guardQuery } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';

async function workspace() {
  const box = scratch({ config: { changes: false } });
  const id = await box.start();
  const left = () => box.events(id, 'left').map(({ agent }) => agent);
  return { box, id, left, given: { cwd: box.root, env: box.env } };
}

function send({ hooks, cwd }, event, fields) {
  return hooks[event].at(-1).hooks[0]({ hook_event_name: event, session_id: 's1', cwd, ...fields });
}

function query({ prompt, options }) {
  async function* messages() {
    yield await send(options, 'UserPromptSubmit');
    if (prompt === 'fail') throw new Error('The client died');
  }
  return Object.assign(messages(), { close() {}, interrupt: async () => 'interrupted' });
}

const drain = async (running) => {
  for await (const _ of running);
};

test.each([
  ['finishes', '', drain],
  ['throws', 'fail', (running) => expect(drain(running)).rejects.toThrow('The client died')],
  ['is left', '', (running) => running[Symbol.asyncIterator]().return()],
  ['is closed', '', (running) => running.close()],
  ['is aborted', '', (_running, abortController) => abortController.abort()],
])('the agent leaves when its query %s', async (_how, prompt, finish) => {
  const { id, left, given } = await workspace();
  const abortController = new AbortController();
  const running = guardQuery(query)({ prompt, options: { ...given, abortController } });
  expect((await running.next()).value.hookSpecificOutput.additionalContext).toContain(id);
  expect([await running.interrupt(), left()]).toEqual(['interrupted', []]);
  await finish(running, abortController);
  await expect.poll(left, { timeout: 30_000 }).toEqual(['claude-s1']);
});

test('the end takes a running subagent with it, once, and removes the script of variables', async () => {
  const { left, given } = await workspace();
  const { options, end } = agentSdkHooks(given);
  await send(options, 'UserPromptSubmit');
  await send(options, 'SubagentStart', { agent_id: 'child', agent_type: 'Explore' });
  expect(fs.existsSync(options.env.CLAUDE_ENV_FILE)).toBe(true);
  await Promise.all([end(), end()]);
  expect(left()).toEqual(['claude-child', 'claude-s1']);
  expect(fs.existsSync(options.env.CLAUDE_ENV_FILE)).toBe(false);
});

test('a call after the end is judged, and leaves no agent behind', async () => {
  const { id, left, given } = await workspace();
  const { options, end } = agentSdkHooks(given);
  await end();
  const answer = await send(options, 'PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: `rm -r sessions/${id}` },
  });
  expect(answer.hookSpecificOutput.permissionDecision).toBe('deny');
  expect(left()).toEqual(['claude-s1']);
});

test('a callback that fails says so, and the next one works', async () => {
  const { id, given } = await workspace();
  const { options, end } = agentSdkHooks(given);
  expect(await send(options, 'PreToolUse', { tool_input: { size: 1n } })).toEqual({
    systemMessage: expect.stringContaining('did not check this call'),
  });
  expect((await send(options, 'UserPromptSubmit')).hookSpecificOutput.additionalContext).toContain(id);
  await end();
});

test('the given options are not changed', () => {
  const given = { env: { A: '1' }, hooks: { Stop: [{ hooks: [] }] } };
  const before = structuredClone(given);
  expect(agentSdkHooks(given).options.hooks.Stop).toHaveLength(2);
  expect(given).toEqual(before);
});
