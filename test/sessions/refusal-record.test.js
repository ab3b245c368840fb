import { expect, test } from 'vitest';
import { messageForEventLog } from '../../src/sessions/refusals.js';

test.each([
  ['paths from the workspace', 'Work in /ws/sessions/a/.', 'Work in sessions/a/.'],
  [
    'no line of a file',
    'It would drop:\n> 1: a\n> 2: b\nRead it.',
    'It would drop:\n(quoted lines left out)\nRead it.',
  ],
  ['no secret', `Reason: ghp_${'a1B2'.repeat(9)}`, 'Reason: [masked]'],
  ['a bounded length', 'word '.repeat(999), `${'word '.repeat(200)}…`],
])('a recorded refusal has %s', (_, told, recorded) => {
  expect(messageForEventLog({ root: '/ws' }, told)).toBe(recorded);
});
