import { expect, test } from 'vitest';
import { decodeText, encodeText, encodingOf } from '../../src/lib/encoding.js';

const TEXT = '{"topic": "café 😀"}\r\n';

test.each(['utf-8', 'utf-16le', 'utf-16be'])(
  '%s reads the same with and without a byte order mark',
  (encoding) => {
    for (const bytes of [encodeText(TEXT, encoding), encodeText(`\ufeff${TEXT}`, encoding)]) {
      expect([encodingOf(bytes), decodeText(bytes)]).toEqual([encoding, TEXT]);
    }
  },
);

test('Windows-1252 is recognised, and UTF-8 that is merely cut short is not taken for it', () => {
  expect(decodeText(Buffer.from('caf\xe9 \x93x\x94', 'latin1'))).toBe('café “x”');
  expect(decodeText(Buffer.from('é é').subarray(0, -1))).toBe('é \ufffd');
});

test('an empty file and an odd byte of UTF-16 are harmless', () => {
  expect([Buffer.alloc(0), Buffer.from([0xfe, 0xff, 0, 0x41, 0])].map(decodeText)).toEqual(['', 'A']);
});
