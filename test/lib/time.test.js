import { expect, test } from 'vitest';
import { formatDuration, localParts, parseDuration, parseMoment } from '../../src/lib/time.js';

test.each([
  ['90s', 90_000],
  ['1h30m', 5_400_000],
  ['1.5 H', 5_400_000],
  ['250ms', 250],
  ['7d', 604_800_000],
])('the duration %s', (text, milliseconds) => {
  expect(parseDuration(text)).toBe(milliseconds);
});

test.each(['10', '-5m', '0s', '5x30m', '', 'h', '1e3s'])('"%s" is not a duration', (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

test('a duration is shown in its two largest units', () => {
  expect([-1, 59_999, 60_000, 11_520_000, 86_400_000, 90_000_000].map(formatDuration)).toEqual([
    '0s',
    '59s',
    '1m',
    '3h 12m',
    '1d',
    '1d 1h',
  ]);
});

test.each([
  '2025-03-14T15:09:26Z',
  '2025-03-14 16:09:26+01:00',
  '2025/3/14 3:09:26 PM UTC',
  '20250314T100926-05',
  '14.03.2025 15:09:26 GMT',
  '03/14/2025, 15:09:26Z',
  'Fri, 14 Mar 2025 15:09:26 GMT',
  'March 14th 2025 15:09:26 UTC',
  1741964966,
  '1741964966000',
])('%s is one and the same moment', (written) => {
  expect(parseMoment(written)).toBe('2025-03-14T15:09:26.000Z');
});

test.each(['01/02/2025', '2025-02-30', '2025-13-01', '$(date)', '', 42, null, {}])(
  '%j is unknown rather than guessed',
  (written) => {
    expect(parseMoment(written)).toBeUndefined();
  },
);

test('with no zone a moment is local', () => {
  expect(localParts(new Date(parseMoment('2025-03-14 09:05')))).toEqual({
    date: '2025-03-14',
    time: '09:05:00',
  });
});
