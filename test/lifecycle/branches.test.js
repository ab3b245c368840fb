import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  closeout,
  doctor,
  fix,
  init,
  list,
  next,
  resume,
  start,
  status,
  uninstall,
} from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const PERSON = { actor: { kind: 'person', via: 'terminal' } };

function commit(box) {
  box.git('add', '--all');
  box.git('commit', '--message=Work');
}

/** Starts a session with one artifact on a new branch. */
async function workOn(box, branch) {
  box.git('checkout', '-b', branch, 'main');
  const { id } = (await start(box.guard(), branch)).session;
  box.write(`sessions/${id}/artifacts/docs/plan.md`, 'The plan\n');
  return id;
}

test("a fresh clone merges two branches' log entries of one day", async () => {
  const box = scratch({ git: true });
  const ids = [];
  for (const branch of ['one', 'two']) {
    ids.push(await workOn(box, branch));
    await closeout(box.guard({ now: () => new Date(2025, 2, 14, 10, ids.length) }));
    commit(box);
  }
  const clone = scratch();
  clone.git('clone', box.root, '.');
  clone.git('merge', '--no-edit', 'origin/one');
  for (const id of ids)
    expect(clone.read('sessions/captains-log/2025-03-14.md')).toContain(`- Session: ${id}`);
});

describe('a finished session that git took away', () => {
  test.each([
    ['on another branch (feat)', (box) => [commit(box), box.git('checkout', 'main')]],
    ['in a stash (stash@{0})', (box) => box.git('stash', '-u')],
  ])('is listed as %s, and is no fault', async (where, takeAway) => {
    const box = scratch({ git: true });
    const id = await workOn(box, 'feat');
    await closeout(box.guard());
    takeAway(box);
    const { stdout } = await box.cli(['list']);
    expect(stdout).toContain(where);
    expect(stdout).not.toContain('unknown');
    expect([await doctor(box.guard()), (await fix(box.guard())).repairs]).toEqual([[], []]);
    for (const operation of [() => resume(box.guard(), id), () => closeout(box.guard(), { id })])
      await expect(operation()).rejects.toThrow(where);
  });

  test('is found from a workspace in a subfolder, and on a remote branch', async () => {
    const box = scratch({ git: true });
    box.git('checkout', '-b', 'feat');
    box.write('app/readme', '');
    const guard = () => box.guard({ directory: 'app' });
    await start(guard(), 'work');
    await closeout(guard());
    commit(box);
    box.git('checkout', 'main');
    box.git('update-ref', 'refs/remotes/origin/feat', 'feat');
    box.git('branch', '-D', 'feat');
    expect(list(guard())[0].defect.heldIn).toEqual({ kind: 'branch', name: 'origin/feat' });
  });

  test('is a fault if its metadata was deleted here, though another branch has it', async () => {
    const box = scratch({ git: true });
    const id = await workOn(box, 'feat');
    await closeout(box.guard());
    commit(box);
    box.git('checkout', 'main');
    box.git('merge', '--squash', 'feat');
    commit(box);
    fs.rmSync(box.path(`sessions/${id}/metadata.json`));
    expect(await doctor(box.guard())).toMatchObject([{ code: 'missing-metadata' }]);
  });
});

describe('an active session whose files are on another branch', () => {
  async function left(config) {
    const box = scratch({ git: true });
    const id = await workOn(box, 'feat');
    commit(box);
    box.git('checkout', 'main');
    if (config) box.write('.session-guard/config.json', config);
    return { box, id };
  }
  const MISSING = 'artifacts/docs/plan.md, session-summary.md on another branch (feat)';

  test('is not ended, and closes out whole on that branch', async () => {
    const { box, id } = await left();
    const endings = [
      () => closeout(box.guard(), { approveAbsent: () => true }),
      () => start(box.guard(PERSON), 'other', { approve: () => true }),
      () => next(box.guard(PERSON), 'other', { approve: () => true }),
    ];
    for (const end of endings)
      await expect(end()).rejects.toMatchObject({
        code: 'conflict',
        message: expect.stringContaining(MISSING),
      });
    await expect(closeout(box.guard(PERSON), { approveAbsent: () => false })).rejects.toThrow('Cancelled');
    expect(box.activeIds()).toEqual([id]);
    box.git('checkout', 'feat');
    expect(box.readJson((await closeout(box.guard())).backup).artifacts).toEqual(['docs/plan.md']);
  });

  test('ends if a person says so, and the branches merge', async () => {
    const { box, id } = await left();
    await closeout(box.guard(PERSON), { approveAbsent: (missing) => missing.includes(MISSING) });
    commit(box);
    box.git('merge', '--no-edit', 'feat');
    expect(box.read(`sessions/${id}/session-summary.md`)).toMatch(
      /Not in the backup.*\n\n- `artifacts\/docs\/plan/,
    );
  });

  test('is closed as idle with a warning', async () => {
    const { box } = await left({ idleTimeout: '1h' });
    const told = [];
    const now = () => new Date(Date.now() + 7_200_000);
    await start(box.guard({ now, onNotice: ({ message }) => told.push(message) }), 'other');
    expect(told).toContainEqual(expect.stringContaining(MISSING));
  });
});

test('stashed artifacts hold up a closeout, and artifacts deleted on purpose do not', async () => {
  const box = scratch({ git: true });
  const id = await workOn(box, 'feat');
  box.git('stash', '-u');
  await expect(closeout(box.guard())).rejects.toThrow('in a stash (stash@{0})');
  box.git('stash', 'apply');
  commit(box);
  box.git('branch', 'copy');
  fs.rmSync(box.path(`sessions/${id}/artifacts/docs/plan.md`));
  expect((await closeout(box.guard())).ended).toBe(true);
});

describe("init's files", () => {
  const problems = (box) => status(box.guard()).problems.map(({ code }) => code);

  test('are to be committed, and status says when git has taken them', async () => {
    const box = scratch({ git: true });
    expect((await init(box.guard())).notes).toContainEqual(expect.stringMatching(/^Commit/));
    expect((await box.cli(['status'])).stdout).toContain("Commit init's files");
    box.git('stash', '-u');
    expect(problems(box)).toEqual(['hooks-missing']);
    box.git('stash', 'pop');
    box.git('checkout', '-b', 'guarded');
    commit(box);
    expect(status(box.guard())).toMatchObject({ problems: [], hooksUncommitted: false });
    expect((await init(box.guard())).notes.join()).not.toContain('Commit');
    box.git('checkout', 'main');
    expect(problems(box)).toEqual(['hooks-missing']);
  });

  test("are missed when a plain stash takes only a host's entries, and not after uninstall", async () => {
    const box = scratch({ git: true });
    box.write('.gemini/settings.json', {});
    commit(box);
    await init(box.guard(), { hosts: ['gemini'] });
    box.git('stash');
    expect(status(box.guard()).problems[0].message).toContain('for gemini');
    await uninstall(box.guard());
    expect(problems(box)).toEqual([]);
  });
});
