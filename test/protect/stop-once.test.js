import { expect, test } from 'vitest';
import { stopOnce } from '../../src/protect/stop-once.js';
import { project } from './team.js';

async function stopper(concern) {
  const { box, join } = project();
  const agent = await join('main');
  const context = { guard: box.guard(), agent: { id: agent.id } };
  return {
    prompt: () => agent.event('UserPromptSubmit', { prompt: 'Yes' }),
    stop: (files, canAsk = false) =>
      stopOnce(context, [{ rule: 'discards-work', harm: 'it would hurt', files, ...concern }], canAsk),
  };
}

test('a repeat on the same files passes in that turn only', async () => {
  const { stop, prompt } = await stopper();
  expect(stop(['a', 'b']).message).toContain('repeat the call');
  expect([stop(['a', 'b']), stop(['b'])]).toEqual([undefined, undefined]);
  expect(stop(['a', 'c'])).toBeDefined();
  await prompt();
  expect(stop(['a'])).toBeDefined();
});

test("with no way back, a repeat passes only after the person's next prompt", async () => {
  const { stop, prompt } = await stopper({ noWayBack: true });
  expect([stop(['a']).message, stop(['a']).message]).toEqual(
    Array(2).fill(expect.stringContaining('cannot be undone')),
  );
  await prompt();
  expect(stop(['a'])).toBeUndefined();
});

test('a question is put every time', async () => {
  const { stop } = await stopper();
  expect([stop(['a'], true).question, stop(['a'], true).question]).toEqual(
    Array(2).fill('session-guard: it would hurt'),
  );
});
