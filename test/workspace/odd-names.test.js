import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { oddSessionNames } from '../../src/workspace/foreign-state.js';
import { scratch } from '../support/scratch.js';

test('many sessions are listed once, and again when a folder comes', async () => {
  const box = scratch();
  await box.start();
  for (let index = 0; index < 250; index++) fs.mkdirSync(box.path(`sessions/session-${index}`));
  fs.mkdirSync(box.path('sessions/a: b'));
  const { workspace } = box.guard();
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  expect(oddSessionNames(workspace, true)).toEqual(['a: b']);

  const listings = vi.spyOn(fs, 'readdirSync');
  expect(oddSessionNames(workspace)).toEqual(['a: b']);
  expect(listings).not.toHaveBeenCalled();
  fs.mkdirSync(box.path('sessions/.archive/c: d'), { recursive: true });
  expect(oddSessionNames(workspace)).toEqual(['a: b', 'c: d']);
});
