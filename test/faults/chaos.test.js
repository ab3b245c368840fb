import { expect, test } from 'vitest';
import { PACKAGE, scratch } from '../support/scratch.js';
import { activeTogether, finalFaults } from './chaos-checks.js';

test('a short run of chaos finds no violation', async () => {
  const run = await scratch().run(process.execPath, [
    `${PACKAGE}/test/faults/chaos.js`,
    '--operations=150',
    '--seed=7',
  ]);
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(run.json).toMatchObject({ operations: 150, violations: 0 });
  expect(run.json.killed + run.json.paused).toBeGreaterThan(0);
});

test('its checks notice a second active session, a lost artifact and a damaged backup', async () => {
  const box = scratch();
  const first = await box.start('first');
  await box.cli(['closeout']);
  await box.start('second');
  expect([...finalFaults(box.root, { opened: [first], wrote: [] })]).toEqual([]);

  box.write('sessions/session-1/metadata.json', { status: 'active' });
  box.write(`.swarm/backups/${first}.tar`, '');
  expect(activeTogether(box.root)).toHaveLength(2);
  expect([...finalFaults(box.root, { opened: [], wrote: ['op1'] })].join()).toMatch(
    /left 2 active.*lacks.*op1 is lost/,
  );
});
