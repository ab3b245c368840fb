import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';
import { talkingAgent, wordsBySession } from '../support/talking.js';
import { terminal } from '../support/terminal.js';

test('at a terminal, start offers each live conversation that has unfiled work', async () => {
  const box = scratch({ config: { changes: false } });
  for (const conversation of ['first', 'second'])
    await talkingAgent(box, { conversation }).begins(`${conversation} prompt`);
  const person = terminal(box, 'session-start topic');
  await person.waitFor('"first prompt"');
  person.type('y\n');
  await person.waitFor('"second prompt"');
  person.type('n\n');
  expect((await person.done).code).toBe(0);
  expect(wordsBySession(box)).toEqual({ [box.activeIds()[0]]: ['first prompt'], unfiled: ['second prompt'] });
});
