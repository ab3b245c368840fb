import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';

test("Copilot's log gives a conversation for each agent, and only typed text as the person's", async () => {
  const box = scratch({ config: {} });
  await box.start();
  const events = [
    ['session.start', { sessionId: 'main', context: { cwd: box.root } }],
    ['user.message', { content: 'Count', transformedContent: '<current_datetime/> Count' }],
    ['system.message', { content: 'You are an assistant.' }],
    ['user.message', { content: 'A skill', source: 'skill-pdf' }],
    ['subagent.started', { agentName: 'explore' }, 'child'],
    ['user.message', { content: 'Look', source: 'agent-main' }, 'child'],
    ['assistant.message', { content: 'Two' }, 'child'],
    ['tool.execution_complete', { result: { content: 'Two' } }],
  ].map(([type, data, agentId], index) => {
    const timestamp = new Date(Date.now() + index).toISOString();
    return `${JSON.stringify({ type, data, agentId, id: `event-${index}`, timestamp })}\n`;
  });
  box.write(`${box.home}/.copilot/session-state/main/events.jsonl`, events.join(''));

  await box.cli(['history', 'sync']);
  const { stdout } = await box.cli(['history', 'export', '--format', 'jsonl']);
  const messages = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const said = (id) =>
    messages.filter(({ conversation }) => conversation === id).map(({ role, text }) => `${role}: ${text}`);
  expect(said('copilot-main')).toEqual(['user: Count', 'system: A skill', 'tool: Two']);
  expect(said('copilot-child')).toEqual(['user: Look', 'assistant: Two']);
  expect(messages.find(({ text }) => text === 'Look')).toMatchObject({
    agent: 'copilot/explore',
    parent: 'copilot-main',
  });
});
