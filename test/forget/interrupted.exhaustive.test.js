import fs from 'node:fs';
import { expect, test } from 'vitest';
import { history } from '../../src/index.js';
import { readBackup } from '../../src/lifecycle/backup/catalogue.js';
import { archiveOf } from '../../src/lifecycle/backup/manifest.js';
import { contentFault } from '../../src/lifecycle/backup/verify.js';
import { intercepting, systemError } from '../faults/intercept.js';
import { effort } from '../support/effort.js';
import { filesHolding, KEY, leakedWorkspace, texts } from './leaked.js';

const STRIDE = effort({ brief: 23, full: 1 });

/** From the given change on, nothing more reaches the disk, as after a kill. Returns whether it came to that. */
async function forgetUntil(box, lastChange) {
  let changes = 0;
  const onCall = (call, proceed) => {
    if (call.kind === 'change' && ++changes > lastChange) throw systemError('EIO', call);
    return proceed();
  };
  await intercepting(box.root, onCall, () => history.forget(box.guard(), { text: KEY }).catch(() => {}));
  // This process lives on, so its locks would not count as abandoned.
  for (const lock of ['forget.lock', 'commit.lock'])
    fs.rmSync(box.path('.session-guard/state', lock), { recursive: true, force: true });
  return changes > lastChange;
}

test('a kill at any step loses nothing else, leaves the backup sound, and a second run finishes', async () => {
  let step = 0;
  for (let killed = true; killed; step += STRIDE) {
    const { box, guard, id } = await leakedWorkspace();
    const blanked = () => texts(guard).map((text) => text.replaceAll(KEY, '*'.repeat(KEY.length)));
    const expected = blanked();
    const manifest = box.path(`.swarm/backups/${id}.json`);
    const names = readBackup(manifest).files.map((file) => file.path);

    killed = await forgetUntil(box, step);
    const { files } = readBackup(manifest);
    expect(blanked(), `step ${step}`).toEqual(expected);
    expect(files.map((file) => file.path).sort(), `step ${step}`).toEqual(names.sort());
    expect(await contentFault(archiveOf(manifest), files), `step ${step}`).toBeUndefined();

    await history.forget(guard, { text: KEY });
    expect(texts(guard), `step ${step}`).toEqual(expected);
    expect(filesHolding(box, KEY), `step ${step}`).toEqual([`sessions/${id}/artifacts/notes/keys.md`]);
  }
  expect(step).toBeGreaterThan(40);
});
