import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringifyEchoing } from '../../src/lib/json-echo.js';

test('says the same as JSON.stringify, whatever the long string holds and wherever else its key appears', () => {
  const awkward = fc
    .array(fc.constantFrom('"', '\\', '\n', '"content":"', '\0echo', '語', '\ud800'), { maxLength: 5 })
    .map((parts) => parts.join(''));
  const property = fc.property(
    awkward,
    awkward,
    fc.constantFrom('before', 'after', 'none'),
    fc.constantFrom(0, 2),
    (edge, other, twin, indent) => {
      const input = { other, content: `${edge}${'x'.repeat(300_000)}${edge}` };
      const request = {
        before: twin === 'before' && { content: other },
        input,
        after: twin === 'after' && { content: other },
      };
      const answer = { updated: { ...input, path: 'new' } };
      expect(
        stringifyEchoing(answer, input, JSON.stringify(request, null, indent)) === JSON.stringify(answer),
      ).toBe(true);
    },
  );
  fc.assert(property, { numRuns: 300, seed: 3 });
});
