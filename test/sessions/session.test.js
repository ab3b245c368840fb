import { expect, test } from 'vitest';
import { activePeriodOf, parseSession, saysActive, sessionJson } from '../../src/sessions/session.js';

const ID = 'session-20250314-090000-from-name';
const read = (metadata, archived = false) =>
  parseSession(
    { id: ID, path: `/w/${ID}`, archived },
    typeof metadata === 'string' ? metadata : JSON.stringify(metadata),
  );

test.each([
  [' Active ', 'active'],
  ['COMPLETE', 'completed'],
  ['Done.', 'completed'],
  ['closed', 'closed'],
  ['paused', 'paused'],
  ['blocked', 'unknown'],
  [true, 'unknown'],
])('the status %j is %s', (Status, expected) => {
  expect(read({ Status }).status).toBe(expected);
});

test('other spellings of keys read like ours, and the folder names the session', () => {
  const session = read({
    sessionId: 'other',
    Purpose: 'Why',
    createdAt: 1741964966,
    status: 'closed',
    'closed-at': '2025-03-15T00:00Z',
  });
  expect(session).toMatchObject({
    topic: 'Why',
    createdAt: '2025-03-14T15:09:26.000Z',
    endedAt: '2025-03-15T00:00:00.000Z',
  });
  expect(sessionJson(session)).toMatchObject({ session_id: ID, Purpose: 'Why' });
});

test('a date and a time in two keys are joined, and the name fills in what is missing', () => {
  expect(read({ date: '2025-03-14', start_time: '10:30' }).createdAt).toBe(
    new Date(2025, 2, 14, 10, 30).toISOString(),
  );
  expect(read({})).toMatchObject({ topic: 'from-name', createdAt: new Date(2025, 2, 14, 9).toISOString() });
});

test.each([
  ['', true],
  ['[]', true],
  ['{"status": "active", ', true],
  ['{"status": "acti0n", ', true],
  ['<<<<<<<\n"status": "closed"\n=======\n"status": "active"', true],
  ['{"status": "completed", ', false],
])('broken metadata %j may be active: %s', (text, mayBeActive) => {
  expect(read(text).defect).toMatchObject({ kind: 'broken', mayBeActive });
});

test('nesting too deep to be rewritten counts as broken', () => {
  expect(read(`{"x": ${'['.repeat(50_000)}${']'.repeat(50_000)}}`).defect.detail).toContain('nested');
});

test('a newer format is not interpreted, and is free only if it says so plainly', () => {
  expect(read({ format: 2, status: 'active' })).toMatchObject({
    status: 'unknown',
    defect: { kind: 'newer' },
  });
  expect(
    ['active', 'hibernating', 'completed'].map((status) => saysActive(read({ format: '2', status }))),
  ).toEqual([true, true, false]);
});

test('nothing in the archive is active, whatever it says', () => {
  expect([read({ status: 'active' }, true), read('', true)].map(saysActive)).toEqual([false, false]);
});

test('resuming begins another run', () => {
  expect(activePeriodOf(read({ resumed_at: '2025-03-15T00:00:00Z' }))).not.toBe(activePeriodOf(read({})));
});
