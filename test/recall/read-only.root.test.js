import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.js';
import { agent, INDEX, withHistory } from './support.js';

const NOBODY = 65534;
const SQLITE = [
  '@photostructure/sqlite/package.json',
  '@photostructure/sqlite/dist',
  '@photostructure/sqlite/prebuilds',
  'node-gyp-build',
];

/** Runs `recall` as a user who can write nowhere, once `share` has run in the workspace. */
async function recallAsNobody(box, share) {
  // The package and Node must be where that user can reach them.
  for (const name of [
    'bin',
    'dist/launcher.cjs',
    'dist/recall.cjs',
    'package.json',
    ...SQLITE.map((one) => `node_modules/${one}`),
  ])
    fs.cpSync(`${PACKAGE}/${name}`, `${box.base}/package/${name}`, { recursive: true });
  fs.copyFileSync(process.execPath, `${box.base}/bin/node`);
  expect((await box.sh(`chmod 755 .. && ${share}`)).code).toBe(0);
  const before = box.snapshot();
  const args = [`${box.base}/package/bin/session-guard.cjs`, 'recall', 'otter', '--json'];
  const { stdout, stderr } = spawnSync(`${box.base}/bin/node`, args, {
    cwd: box.root,
    env: box.env,
    uid: NOBODY,
    gid: NOBODY,
    encoding: 'utf8',
  });
  expect(box.snapshot()).toEqual(before);
  return {
    excerpts:
      JSON.parse(stdout)
        .hits?.map(({ excerpt }) => excerpt)
        .sort() ?? stdout,
    stderr,
  };
}

const READ_ONLY = `chown -R ${NOBODY} . && chmod -R a-w .`;

test.for(['none', 'stale', 'damaged'])(
  'a workspace that cannot be written is searched whole, with index: %s',
  async (state) => {
    const { box, say, ask } = await withHistory({ chat: [agent('One otter.')] });
    if (state !== 'none') await ask('otter');
    if (state === 'damaged') fs.truncateSync(box.path(INDEX), 9000);
    say('chat', agent('Two otters.'));
    expect(await recallAsNobody(box, READ_ONLY)).toEqual({
      excerpts: ['One otter.', 'Two otters.'],
      stderr: expect.stringMatching(/^The index cannot be updated[^\n]*\n$/),
    });
  },
);

test('an index that is up to date is used in silence', async () => {
  const { box, ask } = await withHistory({ chat: [agent('One otter.')] });
  await box.sh(READ_ONLY);
  await ask('otter');
  const share = `chown -R ${NOBODY} .session-guard && chmod -R a-w .session-guard`;
  expect(await recallAsNobody(box, share)).toEqual({ excerpts: ['One otter.'], stderr: '' });
});

test('a second user gets the notes, hears what is closed to them, and sees none of it', async () => {
  const { box, id, ask } = await withHistory({ chat: [agent('One otter.')] });
  box.write(`sessions/${id}/artifacts/notes/a.md`, 'An otter note.');
  await ask('otter');
  expect(await recallAsNobody(box, 'true')).toEqual({
    excerpts: ['An otter note.'],
    stderr: expect.stringContaining('was not searched'),
  });
});
