import { expect, test } from 'vitest';
import { changes, history, report, status } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { conversation, KEY, workspace } from './support.js';

const UUID = '4da7c1f0-91aa-4c1e-8d55-0c2f7be31a09';
const NAME = 'claude-7be31a09';

test('every command shows one short id beside the task, and accepts it', async () => {
  const { box } = await workspace();
  await (await conversation(box, UUID, `Add retries ${KEY}`, 'Done.')).write('src/retry.js');
  for (const command of ['status', 'log', 'history list', 'changes', 'show']) {
    const { stdout } = await box.cli(command.split(' '));
    expect(stdout, command).toMatch(new RegExp(`${NAME}.*\\n?.*Add retries`));
    expect(stdout, command).not.toMatch(new RegExp(`${UUID}|${KEY}`));
  }
  const guard = box.guard();
  expect(history.list(guard, { conversation: NAME })).toHaveLength(1);
  expect(history.load(guard, NAME).messages).toHaveLength(2);
  expect(changes(guard, { agent: NAME })).toHaveLength(1);

  expect(box.read(report(guard).path)).not.toContain('Add retries');
  const page = box.read(report(guard, { conversations: true }).path);
  expect(page).toContain(`{"name":"${NAME}","task":"Add retries`);
  expect(page).toContain(`"agent":"${NAME}","title":"Add retries`);
});

test('status tells what an agent is doing', async () => {
  const { box } = await workspace();
  const agent = claudeAgent(box);
  const seen = (options) => status(box.guard(options)).agents[0];
  const after = async (...event) => {
    await agent.event(...event);
    return seen().state;
  };
  expect(await after('SessionStart', { source: 'startup' })).toBe('idle');
  expect(await after('UserPromptSubmit', { prompt: 'Add retries' })).toBe('working');
  expect(await after('Notification', { notification_type: 'idle_prompt' })).toBe('working');
  expect(await after('Notification', { notification_type: 'permission_prompt' })).toBe('waiting');
  for (const [index, file] of ['a.js', 'b.js', 'a.js'].entries()) await agent.write(file, `${index}\n`);
  expect(seen()).toMatchObject({ state: 'working', task: 'Add retries', lastFile: 'a.js' });
  expect(seen({ now: () => new Date(Date.now() + 3_600_000) }).state).toBe('idle');
  expect(await after('StopFailure', { error: 'rate_limit' })).toBe('failed');
  expect(await after('UserPromptSubmit', { prompt: 'go on' })).toBe('working');
  expect(await after('Stop')).toBe('idle');
  expect(await after('SessionEnd')).toBe('left');
});
