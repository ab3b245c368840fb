import fs from 'node:fs';
import { expect, test } from 'vitest';
import { doctor, history } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { KEY, texts } from './leaked.js';

const FOLDER = 'sessions/.unfiled/forgotten';

async function withMarker(edit) {
  const box = scratch({ config: {} });
  await history.forget(box.guard(), { text: KEY });
  const marker = box.path(FOLDER, fs.readdirSync(box.path(FOLDER))[0]);
  box.write(marker, edit(box.read(marker)));
  return { box, marker, say: () => history.append(box.guard(), 'chat', { role: 'user', text: KEY }) };
}

test('a marker with a comment and a trailing comma still works, beside a file that is no marker', async () => {
  const { box, say } = await withMarker((text) => `// the staging key\n${text.replace(/\n}/, ',\n}')}`);
  box.write(`${FOLDER}/._notes.json`, 'not JSON');
  say();
  expect(texts(box.guard())).toEqual(['*'.repeat(KEY.length)]);
});

test.each([
  ['is empty', () => ''],
  ['has a number in quotes', (text) => text.replace(/"length": (\d+)/, '"length": "$1"')],
])('nothing is recorded while a marker %s, and the error names it', async (_fault, edit) => {
  const { box, marker, say } = await withMarker(edit);
  expect(say).toThrow(expect.objectContaining({ code: 'damaged', message: expect.stringContaining(marker) }));
  expect(texts(box.guard())).toEqual([]);
  expect(await doctor(box.guard())).toMatchObject([{ code: 'damaged-marker', severity: 'fault' }]);
});
