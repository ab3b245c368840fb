import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claim, listClaims } from '../../src/index.js';
import { parseObject } from '../../src/lib/json.js';
import { start } from '../../src/lifecycle/start.js';
import { readEvents } from '../../src/sessions/events.js';
import { parseConfig } from '../../src/workspace/config/parse.js';
import { scratch } from '../support/scratch.js';

const DEEP = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;

test.each([
  '{ // for the monorepo\r\n "keep": ["a//b", "c/*d*/,]"] }',
  '/* ours */ { "keep": ["a//b", "c/*d*/,]",], }',
  '{ "keep": ["a//b", "c/*d*/,]"], // "routing": "strict"\n } // end',
])('a config with comments or trailing commas is read: %j', (text) => {
  expect(parseConfig(text, 'config.json')).toMatchObject({ keep: ['a//b', 'c/*d*/,]'], routing: 'default' });
});

test('a config of comments alone is an empty one', () => {
  expect(parseConfig('// nothing yet\n', 'config.json')).toEqual(parseConfig('', 'config.json'));
});

test.each(['{,}', '{"keep": ["a",,]}', '{} /* open', '{"history": tr/**/ue}'])(
  '%j is still refused',
  (text) => {
    expect(() => parseConfig(text, 'config.json')).toThrow(/config.json: it is not valid JSON/);
  },
);

test('a config nested too deeply is refused with the cause', () => {
  expect(() => parseConfig(`{"keep": ${DEEP}, /* c */}`, 'config.json')).toThrow(/nested more than/);
});

test('an object from elsewhere keeps all but its too deep part, and can be printed', () => {
  const parsed = parseObject(`{"extra":${DEEP},"command":"rm -rf sessions"}`);
  expect(parsed.command).toBe('rm -rf sessions');
  expect(JSON.stringify(parsed)).toContain('[nested too deeply]');
});

test('an event nested too deeply is damage, and the others are read', async () => {
  const box = scratch();
  const { session } = await start(box.guard(), 'work');
  const line = `{"at":"${new Date().toISOString()}","type":"wrote","extra":${DEEP}}\n`;
  fs.appendFileSync(`${session.path}/events.jsonl`, line);
  expect(readEvents(session)).toMatchObject({ events: [{ type: 'started' }], damagedLines: 1 });
  expect(await box.cli(['log', '--json'])).toMatchObject({
    code: 0,
    stderr: expect.not.stringContaining('RangeError'),
  });
});

test('a claim whose holder is nested too deeply is left out, and the others stand', async () => {
  const box = scratch();
  await start(box.guard(), 'work');
  await claim(box.guard(), ['a', 'b']);
  const file = '.session-guard/state/claims.json';
  box.write(file, box.read(file).replace(/"holder":"\w+"/, `"holder":${DEEP}`));
  expect(listClaims(box.guard())).toMatchObject([{ glob: 'b' }]);
});
