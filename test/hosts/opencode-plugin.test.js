// The plugin on its own, with a shell line in the guard's place. test/clients/ runs it inside OpenCode.
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';
import { pluginText } from './plugin-text.js';

const INFO = { main: { id: 'main' }, child: { id: 'child', parentID: 'main', agent: 'general' } };

async function load({ line = '{ cat; echo; } >> payloads; cat answer', answer = '', session } = {}) {
  const box = scratch({ name: AWKWARD_NAME });
  const toasts = [];
  const client = {
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
    session: session ?? {
      get: async ({ path }) => ({ data: INFO[path.id] }),
      messages: async ({ path }) => ({ data: [`said in ${path.id}`] }),
    },
  };
  box.write('answer', answer);
  const exported = await import(
    pathToFileURL(box.write(`${box.base}/plugin.mjs`, pluginText('opencode', line)))
  );
  const hooks = await exported.SessionGuard({ client, directory: box.root });
  const payloads = () =>
    box
      .read('payloads')
      .trim()
      .split('\n')
      .map((text) => JSON.parse(text));
  async function systemPrompt(sessionID) {
    const output = { system: ['Be brief.'] };
    await hooks['experimental.chat.system.transform']({ sessionID }, output);
    return output.system;
  }
  return { box, exported, hooks, toasts, payloads, systemPrompt };
}

const WRITE = { tool: 'write', sessionID: 'main', callID: 'call' };

test('exports what each major version looks for', async () => {
  const { exported } = await load();
  expect(exported.default).toEqual({
    id: 'session-guard',
    server: exported.SessionGuard,
    setup: expect.any(Function),
  });
});

test('throws a refusal', async () => {
  const { hooks } = await load({ answer: { refuse: 'Not there.' } });
  await expect(hooks['tool.execute.before'](WRITE, { args: {} })).rejects.toThrow(/^Not there\.$/);
});

test('rewrites in place, and tells the model once', async () => {
  const { hooks } = await load({ answer: { args: { filePath: 'b.md' }, context: 'It is at b.md.' } });
  const [args, result] = [{ filePath: 'a.md', content: 'hello' }, { output: 'Wrote it.' }];
  await hooks['tool.execute.before'](WRITE, { args });
  await hooks['tool.execute.after']({ ...WRITE, args }, result);
  expect(args).toEqual({ filePath: 'b.md', content: 'hello' });
  expect(result.output).toBe('Wrote it.\n\nIt is at b.md.');
});

test.each([
  ['garbage', 'echo "{not json"', 1],
  ['null', 'echo null', 1],
  ['a warning', `echo '{"systemMessage":"It is missing."}'`, 1],
  ['nothing, and reads nothing', 'exit 0', 0],
  ['nothing, and fails', 'exit 127', 1],
])('lets the tool run when the guard answers %s', async (_what, line, warnings) => {
  const { hooks, toasts, systemPrompt } = await load({ line });
  const args = { content: 'x'.repeat(1_000_000) };
  await hooks['tool.execute.before'](WRITE, { args });
  expect(await systemPrompt('main')).toEqual(['Be brief.']);
  await hooks.dispose();
  expect(Object.keys(args)).toEqual(['content']);
  expect(toasts).toHaveLength(warnings);
});

test("still guards when OpenCode's own API fails", async () => {
  const { hooks } = await load({ answer: { refuse: 'Not there.' }, session: {} });
  await expect(hooks['tool.execute.before'](WRITE, { args: {} })).rejects.toThrow('Not there.');
});

test('keeps the briefing in every request, and renews it after news', async () => {
  const { box, hooks, payloads, systemPrompt } = await load({ answer: { context: 'First.' } });
  await systemPrompt('main');
  expect(await systemPrompt('main')).toEqual(['Be brief.\n\nFirst.']);
  expect(payloads()).toHaveLength(1);

  box.write('answer', { context: 'Second.' });
  await hooks['tool.execute.before'](WRITE, { args: {} });
  expect(await systemPrompt('main')).toEqual(['Be brief.\n\nSecond.']);
});

test("names a subagent and its parent in the shell, and leaves a person's terminal alone", async () => {
  const { hooks } = await load({ answer: { env: { ACTIVE_SESSION_ID: 'session-x' } } });
  const [command, terminal] = [{ env: {} }, { env: {} }];
  await hooks['shell.env']({ sessionID: 'child' }, command);
  await hooks['shell.env']({}, terminal);
  expect(command.env).toEqual({
    ACTIVE_SESSION_ID: 'session-x',
    SESSION_GUARD_OPENCODE_ID: 'child',
    SESSION_GUARD_OPENCODE_PARENT: 'main',
  });
  expect(terminal.env).toEqual({});
});

test('hands over the last turn before it lets OpenCode exit', async () => {
  const { hooks, payloads } = await load();
  await hooks['chat.message']({ sessionID: 'main' });
  hooks.event({ event: { type: 'session.idle', properties: { sessionID: 'main' } } });
  await hooks.dispose();
  expect(payloads()).toMatchObject([
    { hook: 'session.idle', session_id: 'main', transcript: { info: INFO.main, messages: ['said in main'] } },
    { hook: 'dispose', session_id: 'main' },
  ]);
});
