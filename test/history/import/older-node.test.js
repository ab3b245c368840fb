import { describe, expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { contentOf, STORY, samples, storyOf } from '../../support/transcripts.js';

const { zstdDecompressSync } = process.getBuiltinModule('node:zlib');

describe.skipIf(zstdDecompressSync)('on a Node without zstd', () => {
  test('a zstd source says which Node it needs, and the other sources are still read', async () => {
    const box = scratch();
    const file = box.write(`${box.home}/.hermes/state.db`, Buffer.from('28b52ffd0000', 'hex'));
    const { claude } = samples(box.root);
    box.write(`${box.home}/${claude.file}`, contentOf(claude));
    const stderr = expect.stringMatching(/zstd.* needs Node 22/);
    expect(await box.cli(['history', 'import', file])).toMatchObject({ code: 2, stderr });
    expect(await box.cli(['history', 'sync'])).toMatchObject({ code: 0, stderr });
    expect(storyOf(box.guard())).toEqual(STORY);
  });
});
