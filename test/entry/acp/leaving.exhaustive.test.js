import { expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';

test('an agent that ignores the end of its input and SIGTERM is ended, with the wrapper that started it', async () => {
  const box = scratch();
  // It ends by itself once the scratch folder is gone, should the proxy fail to end it.
  box.write('agent.sh', `trap 'echo term' TERM; while [ -d "$PWD" ]; do sleep 0.1; done`);
  // `done` waits for stderr to close, which the agent holds open for as long as it lives.
  const { stdout, stderr, signal } = await box.cli(['acp', '--', 'sh', '-c', 'sh agent.sh; exit']);
  expect(stderr).toContain('the agent still runs');
  expect([stdout, signal]).toEqual(['term\n', 'SIGTERM']);
});

test('an agent that has stopped reading is ended when the client leaves, though input is still unsent', async () => {
  const box = scratch();
  box.write('agent.sh', 'while [ -d "$PWD" ]; do sleep 0.1; done');
  const input = `${JSON.stringify({ method: 'x', params: { text: 'x'.repeat(100_000) } })}\n`.repeat(10);
  const { stderr, signal } = await box.cli(['acp', '--', 'sh', 'agent.sh'], { input });
  expect(stderr).toContain('the agent still runs');
  expect(signal).toBe('SIGTERM');
});
