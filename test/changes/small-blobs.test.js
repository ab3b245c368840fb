import { createHash } from 'node:crypto';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sha1, storedStream } from '../../src/changes/rules/small-blobs.js';

test("the hash and the stream agree with Node's own, at every length around a block's end", () => {
  for (const length of [...Array(200).keys(), 4096, 16_384, 65_535]) {
    const bytes = Buffer.from(Array.from({ length }, (_, index) => index * 131 + length));
    expect(sha1(bytes)).toBe(createHash('sha1').update(bytes).digest('hex'));
    expect(inflateSync(storedStream(bytes)).equals(bytes)).toBe(true);
  }
});
