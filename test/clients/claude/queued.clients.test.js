import { expect, test, vi } from 'vitest';
import { messagesOf } from '../../support/transcripts.js';
import { claude } from '../rigs/claude.js';
import { interactive, wired } from './support.js';

test('history holds, once and in its place, a line typed while a tool runs', async () => {
  const box = await wired();
  await box.start();
  const person = await interactive(box, {
    main: [claude.shell('touch began; until [ -e typed ]; do sleep 0.1; done'), 'Counted a walrus.'],
  });
  await person.types('SCRIPT:main');
  await vi.waitFor(() => expect(box.exists('began')).toBe(true), { timeout: 60_000 });
  await person.submits('and the beavers');
  await person.sees('queued');
  box.write('typed', '');
  await person.sees('walrus');
  await person.quits();
  const speech = messagesOf(box.guard()).filter(({ kind }) => !kind);
  expect(speech.map(({ role, text }) => [role, text.trim()])).toEqual([
    ['user', 'SCRIPT:main'],
    ['user', 'and the beavers'],
    ['assistant', 'Counted a walrus.'],
  ]);
});
