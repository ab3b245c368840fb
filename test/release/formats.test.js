// The fixture is a workspace exactly as format 1 stores it. It is never regenerated: later formats must open it.
import fs from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { history, list, log, restore, status } from '../../src/index.js';
import { PACKAGE, scratch } from '../support/scratch.js';

function storedWorkspace() {
  const box = scratch();
  const files = JSON.parse(fs.readFileSync(`${PACKAGE}/test/fixtures/format-1.json`, 'utf8'));
  for (const [name, content] of Object.entries(files)) {
    box.write(name, content.gzip ? gunzipSync(Buffer.from(content.gzip, 'base64')) : content);
  }
  return box;
}

test('its sessions, record and conversations open whole', () => {
  const guard = storedWorkspace().guard();
  expect(status(guard)).toMatchObject({ active: { topic: 'second' }, problems: [] });
  expect(list(guard).map((session) => session.status)).toEqual(['completed', 'active']);
  expect(log(guard, 'first')).toMatchObject({
    damagedLines: 0,
    events: expect.arrayContaining([expect.objectContaining({ type: 'ended' })]),
  });
  expect([...history.export(guard)].map(({ text }) => text)).toEqual(['Remember the quince.', 'I will.']);
});

test('its backup restores', async () => {
  const box = storedWorkspace();
  const [first] = box.sessionIds();
  const before = box.snapshot(`sessions/${first}/artifacts`);
  fs.rmSync(box.path('sessions', first), { recursive: true });
  await restore(box.guard(), first);
  expect(box.snapshot(`sessions/${first}/artifacts`)).toEqual(before);
  expect(before).toEqual({ 'docs/plan.md': 'The plan.\n' });
});
