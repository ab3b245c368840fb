import fs from 'node:fs';
import { expect, test } from 'vitest';
import { history } from '../../src/index.js';
import { readBackup } from '../../src/lifecycle/backup/catalogue.js';
import { archiveOf } from '../../src/lifecycle/backup/manifest.js';
import { archiveContentProblem } from '../../src/lifecycle/backup/verify.js';
import { intercepting, systemError } from '../faults/intercept.js';
import { effort } from '../support/effort.js';
import { filesHolding, KEY, leakedWorkspace, texts } from './leaked.js';

const STRIDE = effort({ brief: 47, full: 1 });

/** Every STRIDE-th change of a whole run, and each that publishes a part of the backup, where the order matters most. */
async function stepsToStopAt() {
  const { box } = await leakedWorkspace();
  const steps = [0];
  let changes = 0;
  const onCall = ({ kind, name, args }, proceed) => {
    const publishes = name === 'renameSync' && /backups\/session-[^/]+$/.test(args[1]);
    if (kind === 'change' && (++changes % STRIDE === 0 || publishes)) steps.push(changes);
    return proceed();
  };
  await intercepting(box.root, onCall, () => history.forget(box.guard(), { text: KEY }));
  expect(changes).toBeGreaterThan(40);
  return steps;
}

/** From the given change on, nothing more reaches the disk, as after a kill. */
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
}

test('a kill at any step loses nothing else, leaves the backup sound, and a second run finishes', async () => {
  for (const step of await stepsToStopAt()) {
    const { box, guard, id } = await leakedWorkspace();
    const blanked = () => texts(guard).map((text) => text.replaceAll(KEY, '*'.repeat(KEY.length)));
    const expected = blanked();
    const manifest = box.path(`.swarm/backups/${id}.json`);
    const names = readBackup(manifest).files.map((file) => file.path);

    await forgetUntil(box, step);
    const { files } = readBackup(manifest);
    expect(blanked(), `step ${step}`).toEqual(expected);
    expect(files.map((file) => file.path).sort(), `step ${step}`).toEqual(names.sort());
    expect(await archiveContentProblem(archiveOf(manifest), files), `step ${step}`).toBeUndefined();

    await history.forget(guard, { text: KEY });
    expect(texts(guard), `step ${step}`).toEqual(expected);
    expect(filesHolding(box, KEY), `step ${step}`).toEqual([`sessions/${id}/artifacts/notes/keys.md`]);
  }
});
