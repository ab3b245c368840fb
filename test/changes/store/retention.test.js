// What a prune keeps and drops. The prune runs in this process, except where its own process is the point.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { prune } from '../../../src/changes/retention/prune.js';
import { pruneIfDue } from '../../../src/changes/retention/schedule.js';
import { markLoss } from '../../../src/changes/store/losses.js';
import { readPrompt, setPrompt } from '../../../src/changes/store/prompts.js';
import { forgetFiles } from '../../../src/changes/upkeep.js';
import { engineIn, project } from '../engine.js';

const DAY = 86_400_000;
const MB = 1024 ** 2;
const CODE = 'export function total(items) {\n  return items.length;\n}\n';

const stored = (ws) => ws.sh(`GIT_DIR='${ws.record.store}' git cat-file --batch-all-objects --batch`);
const size = (ws) =>
  fs
    .readdirSync(ws.record.store, { recursive: true })
    .map((name) => fs.statSync(`${ws.record.store}/${name}`))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0);
const ids = (changes) => changes.map(({ id }) => id);

function pruneAfter(ws, days, mostBytes = 1024 * MB) {
  const now = Date.now() + days * DAY;
  prune(ws.record, { now, expireBefore: now - 14 * DAY, mostBytes });
}

describe('by age', () => {
  test('committed and undone work goes, with its bytes', () => {
    const many = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`f${n}.txt`, `file ${n}\n`]));
    const ws = project({ ...many, 'z.js': CODE, 'y.js': CODE });
    const ann = ws.agent('ann');
    ann.edit('z.js', 'items.length', 'firstDraft(items)');
    ann.edit('z.js', 'firstDraft', 'sum');
    ann.run('rm f99.txt');
    ws.sh('git commit -qam Sum');
    ws.undoChange(ann.edit('y.js', 'items.length', 'rejected(items)')[0]);
    pruneAfter(ws, 13);
    expect(ws.changes()).toHaveLength(5);
    pruneAfter(ws, 15);
    expect(ws.changes()).toEqual([]);
    expect(stored(ws)).not.toMatch(/firstDraft|rejected|file 99/);
    expect(stored(ws)).toContain('file 98');
  });

  test.each([true, false])('uncommitted work stays, with its prompt (repository: %s)', (git) => {
    const ws = project({ 'a.js': CODE }, { git });
    const ann = ws.agent('ann');
    setPrompt(ws.record, ann.identity, 'Add the prices');
    const [change] = ann.edit('a.js', 'items.length', 'sum(items)');
    pruneAfter(ws, 400);
    expect(ws.blame('a.js')[1]).toBe('  return sum(items);:ann');
    expect(readPrompt(ws.record, change.prompt)).toBe('Add the prices');
    ws.undoAgent('ann');
    expect(ws.box.read('a.js')).toBe(CODE);
  });

  test.each(['rm a.js', 'git checkout -- a.js', 'git stash -q', 'git show HEAD:a.js > a.js'])(
    'the only copy of what `%s` destroyed stays',
    (command) => {
      const ws = project({ 'a.js': CODE, 'b.js': CODE });
      ws.box.write('a.js', `${CODE}// by hand\n`);
      const [change] = ws.agent('bob').run(command);
      ws.agent('bob').edit('b.js', 'total', 'count');
      ws.sh('git commit -qam Count');
      ws.look();
      pruneAfter(ws, 400);
      expect(ws.changes({ paths: ['b.js'] })).toEqual([]);
      ws.undoChange(change);
      expect(ws.box.read('a.js')).toBe(`${CODE}// by hand\n`);
    },
  );

  test('work that was overwritten stays although the file was then committed', () => {
    const ws = project({ 'a.js': CODE });
    ws.box.write('a.js', `${CODE}// by hand\n`);
    const [change] = ws.agent('bob').write('a.js', `${CODE}export default total;\n`);
    markLoss(ws.record, change.id);
    ws.sh('git commit -qam Export');
    pruneAfter(ws, 400);
    pruneAfter(ws, 401);
    ws.undoChange(change);
    expect(ws.box.read('a.js')).toBe(`${CODE}// by hand\n`);
  });

  test('work that was stashed, popped and committed goes', () => {
    const ws = project({ 'a.js': CODE });
    const ann = ws.agent('ann');
    ann.edit('a.js', 'total', 'count');
    for (const command of ['git stash -q', 'git stash pop -q', 'git commit -qam Count']) ann.run(command);
    pruneAfter(ws, 15);
    expect(ws.changes()).toEqual([]);
  });

  test('uncommitted work in a worktree that was removed stays', () => {
    const ws = project({ 'a.js': CODE });
    ws.sh('git worktree add -q ../side');
    const side = engineIn(ws.box, { checkout: `${ws.box.base}/side` });
    side.look();
    side.agent('ann').edit('a.js', 'total', 'onlyHere');
    ws.sh('git worktree remove --force ../side');
    pruneAfter(ws, 400);
    expect(stored(ws)).toContain('onlyHere');
  });

  test('a change that was recorded with the clock 30 days back removes nothing, not even itself', () => {
    const ws = project({ 'a.js': CODE, 'b.js': CODE });
    ws.agent('ann').edit('a.js', 'total', 'count');
    ws.recording.now = () => new Date(Date.now() - 30 * DAY);
    ws.agent('ann').edit('b.js', 'total', 'count');
    ws.sh('git commit -qam Count');
    pruneAfter(ws, 1);
    expect(ws.changes()).toHaveLength(2);
  });

  test('a clock that jumps ahead is believed only at its second reading', async () => {
    const ws = project({ 'a.js': CODE });
    ws.agent('ann').edit('a.js', 'total', 'count');
    ws.sh('git commit -qam Count');
    const turnAt = (days) => {
      pruneIfDue({ ...ws.recording, now: () => new Date(Date.now() + days * DAY) }, true);
      return fs.existsSync(`${ws.record.store}/pruning`);
    };
    expect([turnAt(30), turnAt(0), turnAt(30), turnAt(30)]).toEqual([false, false, false, true]);
    await vi.waitFor(() => expect(fs.existsSync(`${ws.record.store}/pruning`)).toBe(false), 20_000);
    expect(ws.changes()).toEqual([]);
  });
});

test('with no limits, as after a mistake in the config, the daily prune drops nothing', async () => {
  const ws = project({ 'a.js': CODE }, { limits: { keepFor: Infinity, mostBytes: Infinity } });
  ws.agent('ann').edit('a.js', 'total', 'count');
  ws.sh('git commit -qam Count');
  pruneIfDue({ ...ws.recording, now: () => new Date(Date.now() + 1.5 * DAY) }, true);
  expect(fs.existsSync(`${ws.record.store}/pruning`)).toBe(true);
  await vi.waitFor(() => expect(fs.existsSync(`${ws.record.store}/pruning`)).toBe(false), 20_000);
  expect(ws.changes()).toHaveLength(1);
});

describe('at the size limit', () => {
  test("a large file's rewrites go before a deleted file, an agent's lines and committed work", () => {
    const ws = project({ 'a.js': CODE, 'b.js': CODE });
    const ann = ws.agent('ann');
    const photo = randomBytes(1.1 * MB);
    ws.box.write('photo.raw', photo);
    const [removal] = ann.run('rm photo.raw');
    const [committed] = ann.edit('b.js', 'total', 'count');
    ws.sh('git commit -qam Count');
    const [edit] = ann.edit('a.js', 'total', 'count');
    const rewrites = Array.from({ length: 6 }, () => ann.write('data.bin', randomBytes(1.1 * MB))[0]);
    pruneAfter(ws, 0, 5 * MB);
    expect(size(ws)).toBeLessThan(5 * MB);
    expect(ids(ws.changes())).toEqual(ids([removal, committed, edit, rewrites[5]]));
    ws.undoChange(removal);
    expect(fs.readFileSync(ws.box.path('photo.raw')).equals(photo)).toBe(true);
  });

  test('large files that fill the store by themselves cost no change its place, and the person is told', () => {
    const ws = project({ 'a.js': CODE });
    const ann = ws.agent('ann');
    ann.around({ tool: 'Bash', command: 'make' }, () => {
      for (let n = 0; n < 5; n++) ws.box.write(`frame-${n}.raw`, randomBytes(1.1 * MB));
    });
    const [edit] = ann.edit('a.js', 'total', 'count');
    pruneAfter(ws, 0, 3 * MB);
    expect(size(ws)).toBeLessThan(3 * MB);
    expect(ws.changes()).toHaveLength(2);
    ws.undoChange(edit);
    expect(ws.box.read('a.js')).toBe(CODE);
    pruneIfDue(ws.recording, false);
    pruneIfDue(ws.recording, false);
    expect(ws.warnings).toEqual([expect.stringMatching(/limit of 3 MB.*frame-0\.raw/)]);
  });

  test('committed work goes before older uncommitted work, which goes if nothing else is left', () => {
    const ws = project();
    const ann = ws.agent('ann');
    const drafts = [1, 2, 3].map(() => ann.write('draft.bin', randomBytes(30_000))[0]);
    for (let n = 0; n < 3; n++) ann.write('done.bin', randomBytes(30_000));
    ws.sh('git add done.bin; git commit -qm Done');
    pruneAfter(ws, 0, 150_000);
    expect(ids(ws.changes({ paths: ['draft.bin'] }))).toEqual(ids(drafts));
    expect(fs.existsSync(`${ws.record.store}/evicted`)).toBe(false);
    pruneAfter(ws, 0, 80_000);
    expect(size(ws)).toBeLessThan(80_000);
    expect(ws.box.read(`${ws.record.store}/evicted`)).toContain('draft.bin');
  });

  test('a hook starts the prune in the background, and the limit then holds', async () => {
    const ws = project({}, { limits: { mostBytes: 200_000 } });
    for (let n = 0; n < 8; n++) ws.agent('ann').run('head -c 50000 /dev/urandom > data');
    await vi.waitFor(() => {
      ws.look();
      expect(fs.existsSync(`${ws.record.store}/pruning`)).toBe(false);
    }, 20_000);
    expect(size(ws)).toBeLessThan(200_000);
  });
});

test('a change that is recorded in the middle of a prune keeps its line in the log and its bytes', () => {
  const ws = project({ 'a.js': CODE });
  const ann = ws.agent('ann');
  const draft = CODE.replace('total', 'draft');
  ann.write('a.js', draft);
  ann.edit('a.js', 'draft', 'count');
  ws.sh('git commit -qam Count');
  // The prune sleeps each time that it has released the lock. The draft's blob is one that it means to remove.
  const made = [];
  const sleep = vi.spyOn(Atomics, 'wait').mockImplementation(() => {
    if (sleep.mock.calls.length === 2) made.push(...ann.write('b.js', draft), ...ann.write('b.js', 'next\n'));
  });
  pruneAfter(ws, 15);
  sleep.mockRestore();
  expect(ids(ws.changes())).toEqual(ids(made));
  ws.undoChange(made[1]);
  expect(ws.box.read('b.js')).toBe(draft);
});

test('forgetting a file leaves a damaged line of the log as it is', () => {
  const ws = project();
  ws.agent('ann').write('kept.txt', 'a\n');
  const log = `${ws.record.store}/log/${fs.readdirSync(`${ws.record.store}/log`)[0]}`;
  const damage = Buffer.from('{"id":"cut \xff\n', 'latin1');
  fs.appendFileSync(log, damage);
  const before = fs.readFileSync(log);
  ws.agent('ann').write('other.txt', 'b\n');
  forgetFiles(ws.record, ['other.txt']);
  expect(fs.readFileSync(log)).toEqual(before);
});

test('a long undo releases the lock between batches, and an edit made then keeps its owner', () => {
  const names = Array.from({ length: 101 }, (_, n) => `src/${String(n).padStart(3, '0')}.js`);
  const ws = project(Object.fromEntries(names.map((name) => [name, CODE])));
  const [codemod] = ws.agent('ann').run("for f in src/*; do echo '// checked' >> $f; done");
  // The undo reads the clock before each batch.
  let batches = 0;
  const { now } = ws.recording;
  ws.recording.now = () => {
    if (!fs.existsSync(`${ws.record.store}/lock`) && ws.box.read(names[0]) === CODE && ++batches === 1)
      ws.agent('bob').edit(names[100], 'total', 'count');
    return now();
  };
  const { restored, conflicts } = ws.undoChange(codemod);
  expect([restored.length, conflicts]).toMatchObject([100, [{ path: names[100], reason: 'changed' }]]);
  expect(ws.blame(names[100])[0]).toBe('export function count(items) {:bob');
});
