import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readPeriod } from '../../../src/insight/period.js';
import { eventsAllowedEach, eventsToShow, omittedEvents } from '../../../src/insight/report/events.js';
import { stats } from '../../../src/insight/stats.js';
import { writeBulkHistory } from '../../support/bulk-history.js';
import { scratch } from '../../support/scratch.js';

test('short sessions keep all of their events, and the long ones share what is left', () => {
  expect(eventsAllowedEach([5, 500, 15, 900], 100)).toBe(40);
  expect(eventsAllowedEach([10, 90], 100)).toBeGreaterThanOrEqual(90);
});

test('a session past its allowance loses its oldest writes before any refusal or redirect', () => {
  const box = scratch();
  writeBulkHistory(box.root, 1, 20);
  const [record] = readPeriod(box.guard()).records;
  const shown = (allowed) =>
    Array.from(eventsToShow(record, allowed), ({ path }) => Number(/file-(\d+)/.exec(path)[1]));
  expect(shown(6)).toEqual([8, 9, 16, 17, 18, 19]);
  expect(shown(3)).toEqual([9, 18, 19]);
  expect(omittedEvents(record, 6)).toBe(14);
  expect(shown(20)).toHaveLength(20);
});

test.each([
  ['as written', (text) => text],
  ['with a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['as UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
])('a record too long to read at once is counted whole, %s', (_, save) => {
  const box = scratch();
  writeBulkHistory(box.root, 1, 4000);
  const [id] = fs.readdirSync(`${box.root}/sessions`);
  const file = `${box.root}/sessions/${id}/events.jsonl`;
  fs.writeFileSync(file, save(`${fs.readFileSync(file, 'utf8')}{"torn`));
  expect(stats(box.guard())).toMatchObject({ writes: 3200, refusals: 400, damagedLines: 1 });
});
