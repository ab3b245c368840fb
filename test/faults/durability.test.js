import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadActive } from '../../src/sessions/active.js';
import { intercepting, systemError } from './intercept.js';
import { SCENARIOS, stage } from './scenarios.js';

/** Follows what a power cut could still take: files written and names changed since their last sync. */
function pageCache() {
  const [files, names, faults] = [new Set(), new Set(), []];
  // Without the stamp `state/checked`, the check is merely made again.
  const matters = (file) => !/\/state\/checked$|\/staging(\/|$)|\/\.(draft|tmp)-/.test(file);
  const unsynced = () => [...files, ...names].filter(matters);
  const onCall = ({ name, kind, file, args }, proceed) => {
    const isNew = kind === 'change' && !fs.existsSync(file);
    const result = proceed();
    if (name === 'fsyncSync') {
      files.delete(file);
      for (const entry of names) if (path.dirname(entry) === file) names.delete(entry);
    } else if (name === 'renameSync') {
      const inside = [...files, ...names].filter((entry) => entry.startsWith(`${file}/`));
      if (files.has(file) || inside.length > 0) faults.push(`${file} was renamed before it was synced`);
      if (file.endsWith('intent.json'))
        faults.push(...unsynced().map((entry) => `the intent was cleared before ${entry} was synced`));
      names.add(file).add(path.resolve(args[1]));
    } else if (name.startsWith('write')) files.add(file);
    else if (isNew && !name.startsWith('rm')) names.add(file);
    return result;
  };
  return { onCall, faults, unsynced };
}

test.each(Object.entries(SCENARIOS))(
  '%s syncs every file and folder before it reports success',
  async (name, scenario) => {
    const cache = pageCache();
    await (await stage(scenario)).run(cache.onCall);
    expect(cache.faults).toEqual([]);
    // The line that says who claimed is a note in the record, and not the claim.
    expect(cache.unsynced().filter((file) => name !== 'claim' || !file.endsWith('events.jsonl'))).toEqual([]);
  },
);

test('a recovery syncs what the dead writer did and had not synced', async () => {
  const { box, guard, run } = await stage(SCENARIOS.archive);
  const cache = pageCache();
  let dead = false;
  const dying = run((call, proceed) => {
    if (dead) throw systemError('EIO', call);
    dead = call.name === 'renameSync' && call.args[1].includes('.archive');
    return cache.onCall(call, proceed);
  });
  await expect(dying).rejects.toThrow('injected');
  expect(cache.unsynced()).not.toEqual([]);

  await intercepting(box.root, cache.onCall, () => loadActive(guard));
  expect([cache.faults, cache.unsynced()]).toEqual([[], []]);
});
