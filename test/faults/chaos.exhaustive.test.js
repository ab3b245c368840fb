import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PACKAGE, scratch } from '../support/scratch.js';
import { activeTogether, finalFaults } from './chaos-checks.js';
import { blobOf, makeProject, projectFaults } from './chaos-project.js';

test('a short run of chaos finds no violation', async () => {
  const run = await scratch().run(process.execPath, [
    `${PACKAGE}/test/faults/chaos.js`,
    '--operations=100',
    '--seed=7',
  ]);
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(run.json).toMatchObject({ operations: 100, violations: 0 });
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

test('its checks notice a torn file, a stray one, a changed git file and a lost version', () => {
  const box = scratch();
  const git = makeProject(box.root);
  box.git('init', '--quiet', '--bare', '.git/session-guard/.changes');
  const log = box.write('.git/session-guard/.changes/log/day.jsonl', '');
  expect([...projectFaults(box.root, git)]).toEqual([]);

  fs.truncateSync(box.path('app/a.txt'), 100);
  box.write('.git/index.lock', '');
  box.write('app/.tmp-1', '');
  box.write(log, JSON.stringify({ files: [{ after: `100644:${'1'.repeat(40)}` }] }));
  expect([...projectFaults(box.root, git)].join()).toMatch(
    /a\.txt is not whole.*index\.lock was changed.*left behind.*not in the store/,
  );
});

test('its checks notice a wrong owner, and a call that was recorded twice or never', () => {
  const box = scratch();
  const git = makeProject(box.root);
  box.git('init', '--quiet', '--bare', '.git/session-guard/.changes');
  const files = [{ path: 'notes/op1.txt', after: `100644:${blobOf('op1')}` }];
  const line = JSON.stringify({ id: 'c1', certainty: 'named', tool: 'Write', agent: 'bob', files });
  box.write('.git/session-guard/.changes/log/day.jsonl', `${line}\n${line}\n`);
  const noted = ['op1', 'op2'].map((name) => ({ file: `notes/${name}.txt`, agent: 'ann' }));
  const faults = projectFaults(box.root, git, { noted, writers: new Map([[blobOf('op1'), 'ann']]) });
  expect([...faults].join()).toMatch(/wrongly names bob.*op1\.txt .* as \[bob,bob\].*op2\.txt .* as \[\]/);
});
