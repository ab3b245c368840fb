import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineSplitter } from '../../../src/entry/acp/lines.js';

function split(chunks, longest) {
  const splitter = new LineSplitter(longest);
  return [...chunks.flatMap((chunk) => [...splitter.push(Buffer.from(chunk))]), ...splitter.finish()];
}

test('however the bytes arrive, the same bytes come out, and no whole line is over the limit', () => {
  const chunks = fc.array(fc.array(fc.constantFrom(0x0a, 0x0d, 0x00, 0x61, 0xe2, 0x80, 0xa8)));
  fc.assert(
    fc.property(chunks, fc.integer({ min: 1, max: 20 }), (input, longest) => {
      const pieces = split(input, longest);
      expect([...Buffer.concat(pieces.map(({ bytes }) => bytes))]).toEqual(input.flat());
      for (const { bytes } of pieces.filter(({ kind }) => kind === 'line')) {
        expect(bytes.length).toBeLessThanOrEqual(longest);
        expect(bytes.subarray(0, -1).includes(0x0a)).toBe(false);
      }
    }),
  );
});

test('only a newline ends a line', () => {
  const lines = split(['a\u2028b\rc', '\r\nlast'], 100).map(({ bytes }) => String(bytes));
  expect(lines).toEqual(['a\u2028b\rc\r\n', 'last']);
});

test('an overlong line is given out before it ends, and the next line is whole again', () => {
  const splitter = new LineSplitter(4);
  const push = (text) => [...splitter.push(Buffer.from(text))].map(({ kind, bytes }) => `${kind} ${bytes}`);
  expect(push('abcdef')).toEqual(['part abcdef']);
  expect(push('g\nhi\n')).toEqual(['part g\n', 'last-part ', 'line hi\n']);
});
