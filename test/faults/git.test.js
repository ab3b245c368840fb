import { describe, expect, test } from 'vitest';
import { closeout, doctor, fix, restore, resume, start, status } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

const PULLS = {
  merge: ['pull', '--quiet', '--no-rebase', '--no-edit'],
  rebase: ['pull', '--quiet', '--rebase'],
};

function commit(box) {
  box.git('add', '--all');
  box.git('commit', '--quiet', '--allow-empty', '--message=Work');
}

async function work(box, topic) {
  const { id } = (await start(box.guard(), topic)).session;
  box.write(`sessions/${id}/artifacts/docs/plan.md`, `Plan of ${topic}\n`);
  box.write(`sessions/${id}/history/talk.jsonl`, 'private\n');
  return id;
}

function cloneOf(origin) {
  const clone = scratch();
  clone.git('clone', '--quiet', origin.root, '.');
  return clone;
}

const inCharge = (box) => status(box.guard()).active?.id;

test('no conversation, record, backup, state or active status is ever staged', async () => {
  const box = scratch({ git: true });
  const first = await work(box, 'first');
  await closeout(box.guard(), { archive: true });
  const second = await work(box, 'second');
  commit(box);
  expect(box.git('ls-files').trim().split('\n')).toEqual([
    ...['artifacts/docs/plan.md', 'metadata.json', 'session-summary.md'].map(
      (name) => `sessions/.archive/${first}/${name}`,
    ),
    'sessions/captains-log/.gitattributes',
    expect.stringMatching(/^sessions\/captains-log\/[\d-]+\.md$/),
    ...['artifacts/docs/plan.md', 'session-summary.md'].map((name) => `sessions/${second}/${name}`),
  ]);
});

test('checkout, rebase, stash -u and clean -fd leave the active session in charge', async () => {
  const box = scratch({ git: true });
  box.git('branch', 'old');
  await work(box, 'first');
  commit(box);
  await closeout(box.guard());
  commit(box);
  const id = await work(box, 'second');
  const lines = [
    'stash -u',
    'checkout old',
    'commit --allow-empty --message=Old',
    'checkout main',
    'rebase old',
    'stash pop',
    'add --all',
    'commit --message=More',
    'checkout old',
    'clean -fd',
    'checkout main',
  ];
  for (const line of lines) {
    box.git(...line.split(' '));
    expect([box.activeIds(), inCharge(box)], line).toEqual([[id], id]);
  }
  expect(box.read(`sessions/${id}/history/talk.jsonl`)).toBe('private\n');
  expect((await closeout(box.guard())).ended).toBe(true);
});

test('restore undoes a clean of a finished session that was never committed', async () => {
  const box = scratch({ git: true });
  const id = await work(box, 'first');
  await closeout(box.guard());
  box.git('clean', '-fd');
  expect((await restore(box.guard(), id)).restored).toEqual([
    'artifacts/docs/plan.md',
    'metadata.json',
    'session-summary.md',
  ]);
});

describe.each(Object.entries(PULLS))('a pull by %s', (_how, pull) => {
  test.each([
    ['is new', false],
    ['is shared', true],
  ])("joins two clones' entries when the day's log %s", async (_log, shared) => {
    const ours = scratch({ git: true });
    if (shared) {
      await work(ours, 'shared');
      await closeout(ours.guard({ now: () => new Date(2025, 2, 14, 9) }));
      commit(ours);
    }
    const theirs = cloneOf(ours);
    const added = [];
    for (const [box, topic] of [
      [ours, 'ours'],
      [theirs, 'theirs'],
    ]) {
      await work(box, topic);
      // Entries of the same minute would come to share one heading.
      const now = () => new Date(2025, 2, 14, 10, added.length + 1);
      const { log } = await closeout(box.guard({ now }));
      added.push(box.read(log).slice(box.read(log).lastIndexOf('## [')));
      commit(box);
    }
    theirs.git(...pull);
    const log = Object.values(theirs.snapshot('sessions/captains-log')).join('');
    for (const entry of added) expect(log).toContain(Buffer.from(entry).toString('latin1'));
  });

  test("brings the real metadata over what --fix wrote for a teammate's active session", async () => {
    const ours = scratch({ git: true });
    const id = await work(ours, 'ours');
    commit(ours);
    const theirs = cloneOf(ours);
    const own = await work(theirs, 'theirs');
    expect((await fix(theirs.guard())).repairs).toMatchObject([{ action: 'write-metadata', session: id }]);
    commit(theirs);
    await closeout(ours.guard());
    commit(ours);

    theirs.git(...pull);
    expect(theirs.read(`sessions/${id}/metadata.json`)).toBe(ours.read(`sessions/${id}/metadata.json`));
    expect([theirs.activeIds(), await doctor(theirs.guard())]).toEqual([[own], []]);
  });
});

test('resuming a committed session warns, and its status never takes charge of another clone', async () => {
  const ours = scratch({ git: true });
  const id = await work(ours, 'ours');
  await closeout(ours.guard());
  commit(ours);
  const theirs = cloneOf(ours);
  const own = await work(theirs, 'theirs');

  const notices = [];
  await resume(ours.guard({ onNotice: ({ message }) => notices.push(message) }), id);
  expect(notices).toEqual([expect.stringContaining('Git tracks')]);
  expect(await doctor(ours.guard())).toMatchObject([{ code: 'active-in-git' }]);
  ours.git('stash', '-u');
  expect(status(ours.guard()).problems).toMatchObject([{ code: 'status-changed' }]);
  ours.git('stash', 'pop');
  expect(inCharge(ours)).toBe(id);

  commit(ours);
  theirs.git(...PULLS.merge);
  expect(status(theirs.guard())).toMatchObject({
    active: { id: own },
    problems: [{ code: 'several-active' }],
  });
  await closeout(ours.guard());
  commit(ours);
  theirs.git(...PULLS.merge);
  expect(theirs.activeIds()).toEqual([own]);
});
