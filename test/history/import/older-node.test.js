import { describe, expect, test } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { contentOf, STORY, samples, storyOf } from '../../support/transcripts.js';

const sqlite = process.getBuiltinModule('node:sqlite');

describe.skipIf(sqlite)('on a Node without SQLite and zstd', () => {
  test.each([
    ['SQLite', Buffer.from(`SQLite format 3\0${'\0'.repeat(100)}`)],
    ['zstd', Buffer.from('28b52ffd0000', 'hex')],
  ])('a %s source says which Node it needs, and the other sources are still read', async (kind, bytes) => {
    const box = scratch();
    const file = box.write(`${box.home}/.hermes/state.db`, bytes);
    const { claude } = samples(box.root);
    box.write(`${box.home}/${claude.file}`, contentOf(claude));
    const stderr = expect.stringMatching(new RegExp(`${kind}.* needs Node 22`));
    expect(await box.cli(['history', 'import', file])).toMatchObject({ code: 2, stderr });
    expect(await box.cli(['history', 'sync'])).toMatchObject({ code: 0, stderr });
    expect(storyOf(box.guard())).toEqual(STORY);
  });
});
