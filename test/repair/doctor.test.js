import fs from 'node:fs';
import { expect, test } from 'vitest';
import { archive, doctor, fix, merge, start } from '../../src/index.js';
import { BYSTANDERS, CLAIMANTS, MESSY, makeMessy } from '../support/messy.js';
import { scratch } from '../support/scratch.js';

const AGENT = { env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'a' } };
const LATEST = MESSY.duplicates.at(-1);
const named = (problems, code) =>
  problems
    .filter((problem) => problem.code === code)
    .flatMap(({ sessions }) => sessions)
    .sort();
const codes = async (box) => (await doctor(box.guard())).map(({ code }) => code);

test('doctor names each problem of a messy workspace, with a remedy, and changes nothing', async () => {
  const box = makeMessy(scratch());
  const before = box.snapshot();
  const { code, json } = await box.cli(['doctor', '--json']);
  expect([code, json.ok]).toEqual([1, false]);
  expect(named(json.problems, 'several-active')).toEqual(CLAIMANTS.filter((id) => id !== MESSY.unexpanded));
  expect(named(json.problems, 'broken-metadata')).toEqual([MESSY.tornButClosed, MESSY.unexpanded]);
  expect(named(json.problems, 'missing-metadata')).toEqual(MESSY.withoutMetadata);
  expect(named(json.problems, 'misnamed')).toEqual([...MESSY.withoutMetadata, 'scratch-1'].sort());
  expect(named(json.problems, 'nested-sessions')).toEqual([MESSY.nested]);
  for (const { remedy } of json.problems) expect(remedy).toContain('session-guard');

  expect((await box.cli(['doctor'], AGENT)).stdout).not.toMatch(/session-guard \w|--fix/);
  expect((await box.cli(['doctor', '--fix', '--dry-run'])).stdout).toContain(`Keep ${LATEST} active`);
  expect(box.snapshot()).toEqual(before);
});

test('--fix leaves one active, loses nothing, and a second run changes nothing', async () => {
  const box = makeMessy(scratch());
  const before = box.snapshot('sessions');
  const planned = (await fix(box.guard(), { dryRun: true })).repairs;
  const first = await box.cli(['doctor', '--fix']);
  expect(first.code).toBe(0);
  for (const { description } of planned) expect(first.stdout).toContain(description);
  expect(first.stdout).toMatch(/Left for you:.*misnamed.*nested-sessions/s);
  expect(box.activeIds()).toEqual([LATEST]);

  const after = box.snapshot('sessions');
  for (const [name, bytes] of Object.entries(before))
    expect([after[name], after[`${name}.original`]], name).toContain(bytes);
  const bystanding = (files) =>
    Object.entries(files).filter(([name]) => BYSTANDERS.includes(name.split('/')[0]));
  expect(bystanding(after)).toEqual(bystanding(before));
  for (const id of CLAIMANTS.filter((id) => id !== LATEST)) {
    expect(box.readJson(`.swarm/backups/${id}.json`).artifacts).toEqual(['notes/todo.md']);
    expect(box.readJson(`sessions/${id}/metadata.json`)).toMatchObject({
      status: 'completed',
      end_reason: 'repair',
    });
  }
  expect(box.readJson('sessions/current/metadata.json')).toMatchObject({
    session_id: 'current',
    status: 'closed',
  });

  const fixed = box.snapshot();
  expect((await box.cli(['doctor', '--fix', '--json'])).json).toMatchObject({
    ok: true,
    repairs: [],
    kept: LATEST,
  });
  expect(box.snapshot()).toEqual(fixed);
  await archive(box.guard());
  expect(await box.cli(['doctor'])).toMatchObject({ code: 0, stdout: 'No problems found.\n' });
});

test('--keep may name a session whose metadata is broken, but not a finished one', async () => {
  const box = makeMessy(scratch());
  const broken = box.read(`sessions/${MESSY.unexpanded}/metadata.json`);
  await expect(fix(box.guard(), { keep: 'audit' })).rejects.toMatchObject({ code: 'usage' });
  await fix(box.guard(), { keep: 'unexpanded' });
  expect(box.activeIds()).toEqual([MESSY.unexpanded]);
  expect(box.read(`sessions/${MESSY.unexpanded}/metadata.json.original`)).toBe(broken);
});

test('the answer is void if the chosen session ends while the question is open', async () => {
  const box = makeMessy(scratch());
  const choose = async () => {
    await box.cli(['closeout', LATEST]);
    return LATEST;
  };
  await expect(fix(box.guard(), { choose })).rejects.toMatchObject({ code: 'consent-void' });
  expect(box.activeIds()).toEqual([...MESSY.duplicates.slice(0, 2), MESSY.unexpanded]);
  expect(fs.readdirSync(box.path('.swarm/backups')).filter((name) => name.startsWith('.draft'))).toEqual([]);
});

test('an agent may not repair', async () => {
  const box = makeMessy(scratch());
  const before = box.snapshot();
  for (const args of [['doctor', '--fix'], ['merge', '091501'], ['restore', 'audit'], ['archive']]) {
    expect((await box.cli([...args, '--json'], AGENT)).json.error.code).toBe('not-allowed');
  }
  expect(box.snapshot()).toEqual(before);
});

test('a bad config and a newer format are reported and left, and the rest is mended', async () => {
  const box = makeMessy(scratch({ config: { idleTimeout: 'soon' } }));
  const newer = box.write('sessions/session-20250312-000000-newer/metadata.json', {
    format: 2,
    status: 'completed',
  });
  const { code, json } = await box.cli(['doctor', '--fix', '--json']);
  expect([code, box.activeIds()]).toEqual([1, [LATEST]]);
  expect(json.problems.filter(({ severity }) => severity === 'fault')).toMatchObject([
    { code: 'bad-config', message: expect.stringContaining('idleTimeout') },
    { code: 'newer-metadata', remedy: expect.stringContaining('Upgrade') },
  ]);
  expect(box.readJson(newer)).toEqual({ format: 2, status: 'completed' });
});

test('an interrupted operation and a status changed by hand are found, then settled', async () => {
  const box = scratch();
  const { id } = (await start(box.guard(), 'work')).session;
  box.write(`sessions/${id}/metadata.json`, { status: 'paused' });
  expect(await codes(box)).toEqual(['status-changed']);
  const steps = [{ do: 'create', path: `sessions/${id}/late.md`, text: 'x' }];
  box.write('.session-guard/state/intent.json', {
    format: 1,
    id: 'i',
    operation: 'start',
    at: '2025-01-01',
    steps,
  });
  expect(await codes(box)).toEqual(['interrupted']);
  expect((await fix(box.guard())).remaining).toEqual([]);
  expect(box.read(`sessions/${id}/late.md`)).toBe('x');
});

test('hooks are judged only once init has run', async () => {
  const box = scratch();
  box.write('.claude/settings.json', {});
  await box.start();
  expect(await codes(box)).toEqual([]);
  await box.cli(['init', '--host', 'claude']);
  expect(await codes(box)).toEqual([]);
  fs.rmSync(box.path('.session-guard/hooks/run.sh'));
  expect(await codes(box)).toEqual(['hooks-missing']);
});

test('merge ends a duplicate with a backup and a log entry, and keeps both files on a clash', async () => {
  const box = makeMessy(scratch());
  const [duplicate] = MESSY.duplicates;
  expect((await box.cli(['merge', '091501', '--json'])).json).toMatchObject({
    merged: duplicate,
    into: { session_id: LATEST },
  });
  expect(box.exists(`sessions/${duplicate}`)).toBe(false);
  expect(box.snapshot(`sessions/${LATEST}/artifacts/notes`)).toMatchObject({
    'todo.md': `To do in ${LATEST}\n`,
    'todo-2.md': `To do in ${duplicate}\n`,
  });
  expect(box.readJson(`.swarm/backups/${duplicate}.json`).metadata.merged_into).toBe(LATEST);
  expect(Object.values(box.snapshot('sessions/captains-log')).join()).toContain(duplicate);

  expect((await merge(box.guard(), 'current')).backup).toBeUndefined();
  await expect(merge(box.guard(), LATEST)).rejects.toMatchObject({ code: 'conflict' });
});

test('archive moves only what is finished, and never over an archived namesake', async () => {
  const box = makeMessy(scratch());
  box.write('sessions/.archive/scratch-1/artifacts/old.md', 'old');
  await expect(archive(box.guard(), { ids: ['audit', 'waiting'] })).rejects.toMatchObject({
    code: 'conflict',
  });
  expect((await box.cli(['archive', '--dry-run'])).stdout.match(/Would archive/g)).toHaveLength(3);
  const { json } = await box.cli(['archive', '--json']);
  expect(json.archived.map((session) => session.session_id)).toEqual([
    'scratch-1-2',
    ...MESSY.finished.slice(0, 2),
  ]);
  expect(box.read('sessions/.archive/scratch-1/artifacts/old.md')).toBe('old');
  expect(box.exists(`sessions/${MESSY.paused}`)).toBe(true);
});
