import fs from 'node:fs';
import { expect, test } from 'vitest';
import { next } from '../../src/handoff/next.js';
import { stats } from '../../src/insight/stats.js';
import { closeout } from '../../src/lifecycle/closeout.js';
import { resume } from '../../src/lifecycle/resume.js';
import { start } from '../../src/lifecycle/start.js';
import { recordEvents } from '../../src/sessions/events.js';
import { scratch } from '../support/scratch.js';

const HOUR = 3_600_000;
const T0 = Date.UTC(2020, 0, 10);

/** Four sessions of 2, 4, 1 + 2 and 6 hours, and two that were kept by hand. */
async function scriptedHistory() {
  const box = scratch();
  let hour = 0;
  const now = () => new Date(T0 + hour * HOUR);
  const guard = box.guard({ now, actor: { kind: 'person', via: 'terminal' } });
  const record = ({ session }, ...events) => recordEvents(guard, session, ...events);

  record(
    await start(guard, 'one'),
    { type: 'joined', agent: 'a' },
    { type: 'redirected', agent: 'b', path: 'x', reason: 'other-session' },
    { type: 'wrote', agent: 'b', path: 'x' },
    { type: 'redirected', agent: 'b', path: 'y', reason: 'route' },
    { type: 'wrote', agent: 'b', path: 'y' },
    { type: 'refused', agent: 'b', reason: 'new-session' },
    { type: 'refused', agent: 'c', path: 'hot.ts', reason: 'claimed' },
    { type: 'lock-wait', ms: 300 },
  );
  await expect(start(box.guard({ now }), 'a script tries')).rejects.toThrow();
  hour = 2;
  record(
    await next(guard, 'two', { approve: () => true }),
    { type: 'contested', agent: 'a', path: 'warm.ts' },
    { type: 'contested', agent: 'a', path: 'hot.ts' },
    { type: 'folded', from: 'session-x' },
    { type: 'refused', agent: 'b', reason: 'start' },
    { type: 'lock-wait', ms: 100 },
  );
  hour = 6;
  await start(guard, 'three', { approve: () => true });
  hour = 7;
  await closeout(guard);
  hour = 20;
  await resume(guard, 'three');
  hour = 22;
  await closeout(guard, { archive: true });
  hour = 24;
  record(await start(guard, 'four'), { type: 'wrote', agent: 'a', path: 'z' });
  hour = 30;
  const byHand = { status: 'Complete', created: '2020-01-01 09:00', completed_at: '2020-01-01 10:00' };
  box.write('sessions/session-by-hand/metadata.json', byHand);
  box.write('sessions/test-session-1/artifacts/a.md', '');
  return { box, guard };
}

test('the figures of a scripted history', async () => {
  const { perSession, ...figures } = stats((await scriptedHistory()).guard);
  expect(figures).toEqual({
    since: null,
    sessions: 6,
    changed: { files: 0, added: 0, removed: 0, uncountedFiles: 0 },
    undated: 0,
    outcomes: {
      active: 1,
      paused: 0,
      closeout: 1,
      handoff: 1,
      replaced: 1,
      idle: 0,
      repair: 0,
      elsewhere: 0,
      unknown: 2,
    },
    lengthMs: { known: 5, unknown: 1, median: 3 * HOUR, most: 6 * HOUR, total: 16 * HOUR },
    agentsPerSession: { known: 4, unknown: 2, median: 1.5, most: 3, total: 6 },
    duplicatesPrevented: 5,
    writes: 3,
    writesRedirected: 2,
    refusals: 4,
    overrides: 2,
    lockWaits: { count: 2, totalMs: 400, longestMs: 300 },
    contestedFiles: [
      { path: 'hot.ts', count: 2 },
      { path: 'warm.ts', count: 1 },
    ],
    refusedAgents: [
      { agent: 'b', count: 2 },
      { agent: 'c', count: 1 },
    ],
    damagedLines: 0,
  });
  expect(perSession.map(({ lengthMs }) => lengthMs && lengthMs / HOUR)).toEqual([null, 1, 2, 4, 3, 6]);
});

test.each(['27h', '2020-01-10T03:00Z', new Date(T0 + 3 * HOUR)])('since %s', async (since) => {
  const figures = stats((await scriptedHistory()).guard, { since });
  expect(figures.perSession.map(({ topic }) => topic)).toEqual(['two', 'three', 'four']);
  expect(figures).toMatchObject({ undated: 1, writes: 1, overrides: 1, duplicatesPrevented: 0 });
});

test.each(['10', 'soon', '01/02/2024', ''])('--since %j is refused', async (since) => {
  const { code, stderr } = await scratch().cli(['stats', '--since', since]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('year first')]);
});

test('an idle closure counts up to the last activity', async () => {
  const box = scratch();
  const began = Date.now();
  const at = (hours) => box.guard({ now: () => new Date(began + hours * HOUR) });
  const { session } = await start(at(0), 'left open');
  recordEvents(at(2), session, { type: 'wrote', agent: 'a', path: 'x' });
  await start(at(100), 'days later');
  expect(stats(at(100)).perSession[0]).toMatchObject({ outcome: 'idle', lengthMs: 2 * HOUR });
});

test('a session that merely says it is active has no known length', async () => {
  const { box, guard } = await scriptedHistory();
  box.write('sessions/session-20190101-090000-forgotten/metadata.json', { status: 'active' });
  expect(stats(guard).lengthMs).toMatchObject({ unknown: 2, most: 6 * HOUR });
});

test('the text shows unknowns as unknown, and counts damage', async () => {
  const box = scratch();
  expect((await box.cli(['stats'])).stdout).toBe('There are no sessions yet.\n');
  expect(fs.readdirSync(box.root)).toEqual([]);
  box.write('sessions/session-old/events.jsonl', '{"at":"2020-01-01","type":"wrote","agent":[]}\n{torn');
  expect((await box.cli(['stats'])).stdout).toMatchInlineSnapshot(`
    "1 session
      How they ended      1 unknown
      Length              unknown
      Agents per session  unknown
      Lines changed       none

    The guard
      Duplicates prevented  0
      Writes redirected     0
      Refusals              0
      Overrides             0

    Bottlenecks
      Lock waits            none
      Most contested files  none
      Most refused agents   none

    What the guard did is unknown for 1 session, kept by hand or cloned.

    Left out: 2 damaged lines of the record.
    "
  `);
});
