import { expect, test } from 'vitest';
import { doctor, init, status } from '../../src/index.js';
import { payloadOf } from '../hosts/payloads.js';
import { scratch } from '../support/scratch.js';

async function afterCall(host, tool_name, tool_input) {
  const box = scratch();
  await init(box.guard(), { hosts: ['claude'] });
  // A clean result is cached, and the call must outdate it.
  expect(status(box.guard()).problems).toEqual([]);
  const payload = { ...payloadOf(host, 'before-write', box.root), tool_name, tool_input };
  expect((await box.cli(['hook', 'claude'], { input: JSON.stringify(payload) })).stdout).not.toContain(
    'deny',
  );
  return box;
}

test.for([
  ['claude', 'run_terminal_cmd', { command: 'git reset --hard' }],
  ['vscode', 'rewrite_file', { filePath: 'a.md', content: 'hello' }],
  ['cursor', 'Write', { uri: 'a.md', text: 'hello' }],
])("a call that passed unjudged through %s's hooks is reported: %s", async ([host, tool, input]) => {
  const box = await afterCall(host, tool, input);
  const reported = [{ code: 'client-unsupported', message: expect.stringContaining(tool) }];
  expect(status(box.guard()).problems).toMatchObject(reported);
  expect(await doctor(box.guard())).toMatchObject(reported);
  const nextMonth = () => new Date(Date.now() + 30 * 86_400_000);
  expect(await doctor(box.guard({ now: nextMonth }))).toEqual([]);
});

test.for([
  ['vscode', 'list_dir', { path: 'src' }],
  ['vscode', 'memory', { command: 'view', path: '/memories' }],
  ['claude', 'mcp__deploy__run', { command: 'status' }],
  ['claude', 'Write', { content: 'The model left the path out.' }],
])('nothing is reported for %s after %s', async ([host, tool, input]) => {
  expect(await doctor((await afterCall(host, tool, input)).guard())).toEqual([]);
});

test('a Copilot CLI that is too old is reported by its calls, however it was installed', async () => {
  const box = scratch();
  await init(box.guard(), { hosts: ['copilot'] });
  const [{ matcher }] = box.readJson('.github/hooks/session-guard.json').hooks.PreToolUse;
  const payload = { ...payloadOf('copilot', 'before-shell', box.root), tool_name: 'bash' };
  expect(matcher.split('|')).toContain(payload.tool_name);
  await box.cli(['hook', 'copilot'], { input: JSON.stringify(payload) });
  expect(await doctor(box.guard())).toMatchObject([
    { code: 'client-unsupported', message: expect.stringMatching(/^Copilot CLI.*bash/) },
  ]);
});

test("Qwen Code's sandbox, which turns hooks off, is reported only where it counts", async () => {
  const box = scratch();
  const sandbox = { tools: { executionSandbox: { backend: 'auto' } } };
  box.write('.qwen/settings.json', sandbox);
  await init(box.guard(), { hosts: ['qwen'] });
  expect(await doctor(box.guard())).toEqual([]);
  box.write(`${box.home}/.qwen/settings.json`, sandbox);
  expect(await doctor(box.guard())).toMatchObject([
    { code: 'hooks-not-firing', message: expect.stringContaining('tools.executionSandbox') },
  ]);
});
