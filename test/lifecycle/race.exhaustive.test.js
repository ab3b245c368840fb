import fs from 'node:fs';
import { expect, test } from 'vitest';
import { transact } from '../../src/sessions/commit/transaction.js';
import { effort } from '../support/effort.js';
import { scratch } from '../support/scratch.js';

const ROUNDS = effort({ brief: [1], full: [1, 2, 3] });
const sixteen = (run) => Promise.all(Array.from({ length: 16 }, (_, index) => run(index)));

async function leaveLock(box, secondsAgo) {
  // In a workspace that this machine has never used, a lock would be cleared as a clone's.
  await transact(box.guard(), 'test', () => ({}));
  const lock = box.path('.session-guard/state/commit.lock');
  fs.mkdirSync(lock, { recursive: true });
  const then = Date.now() / 1000 - secondsAgo;
  fs.utimesSync(lock, then, then);
}

test.each(
  ROUNDS.flatMap((round) => [
    [round, false],
    [round, true],
  ]),
)('of 16 starts at once exactly one succeeds (round %i, stale lock: %s)', async (_round, stale) => {
  const box = scratch();
  if (stale) await leaveLock(box, 60);
  const results = await sixteen((index) => box.run('session-start', [`racer ${index}`]));
  expect(results.map(({ code }) => code).sort()).toEqual([0, ...Array(15).fill(1)]);
  expect(box.sessionIds()).toHaveLength(1);
  expect(box.activeIds()).toHaveLength(1);
});

test('16 ensures at once print one id', async () => {
  const box = scratch();
  const results = await sixteen((index) => box.cliProcess(['ensure', `racer ${index}`]));
  expect([...new Set(results.map(({ stdout }) => stdout.trim()))]).toEqual(box.sessionIds());
  expect(box.sessionIds()).toHaveLength(1);
});

test('16 closeouts at once leave one backup and one log entry', async () => {
  const box = scratch();
  const id = await box.start();
  const results = await sixteen(() => box.cliProcess(['closeout', id, '--json']));
  expect(results.map(({ json }) => json.ended).sort()).toEqual([...Array(15).fill(false), true]);
  expect(fs.readdirSync(box.path('.swarm/backups'))).toEqual(['.gitignore', `${id}.json`, `${id}.tar`]);
  expect(
    Object.values(box.snapshot('sessions/captains-log'))
      .join('')
      .match(/session-closeout/g),
  ).toHaveLength(1);
});

test('a lock dated in the future does not hold commands up for ever, and the wait is explained', async () => {
  const box = scratch();
  await leaveLock(box, -3600);
  const { code, stderr } = await box.cliProcess(['start', 'work']);
  expect(code).toBe(0);
  expect(stderr).toContain('Waiting for the workspace lock');
});
