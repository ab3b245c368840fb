// Stops a recording or an undo at each of its writes in turn, and then lets the next hook carry on.
import fs from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { effort } from '../support/effort.js';
import { gitState, project, tree } from './engine.js';

const WRITES = ['writeFileSync', 'appendFileSync', 'renameSync', 'mkdirSync', 'symlinkSync', 'linkSync'];
const REMOVALS = ['unlinkSync', 'rmSync', 'rmdirSync', 'truncateSync'];
const STRIDE = effort({ brief: 7, full: 1 });

afterEach(() => vi.restoreAllMocks());

/** From the given step on, nothing more is written. A full disk still allows removals, and a kill does not. */
function failing(fault, step, work) {
  let count = 0;
  for (const name of fault === 'kill' ? [...WRITES, ...REMOVALS] : WRITES) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (++count < step) return real(...args);
      if (count === step && name === 'appendFileSync') real(args[0], args[1].slice(0, args[1].length / 2));
      throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
    });
  }
  try {
    work();
  } catch (error) {
    if (count < step) throw error;
  } finally {
    vi.restoreAllMocks();
  }
  return count >= step;
}

/** The lock names this process, which is alive, so it is aged as if its holder had gone. */
function abandonLock({ store }) {
  if (fs.existsSync(`${store}/lock`)) fs.utimesSync(`${store}/lock`, 0, 0);
}

const FILES = { 'a.txt': 'a\n', 'dir/b.txt': 'b\n', 'c.txt': 'moves\n' };
const WRECK = 'echo wrecked > a.txt; rm -r dir; echo new > new.txt; mv c.txt d.txt';

describe.each(['kill', 'full disk'])('a %s', (fault) => {
  test('while a command is recorded loses nothing and repeats nothing', () => {
    let step = 1;
    for (let interrupted = true; interrupted; step += STRIDE) {
      const ws = project(FILES);
      const [before, git] = [tree(ws.box.root), gitState(ws.box.root)];
      const ann = ws.agent('ann');
      const end = ann.begin({ tool: 'Bash', command: WRECK });
      ws.sh(WRECK);
      interrupted = failing(fault, step, end);
      abandonLock(ws.record);
      ann.endTurn();
      const lines = fs
        .readdirSync(`${ws.record.store}/log`)
        .flatMap((name) => ws.box.read(`${ws.record.store}/log/${name}`).trim().split('\n'));
      expect(
        lines.map((line) => JSON.parse(line).files.length),
        `step ${step}`,
      ).toEqual([5]);
      ws.undoChange(ws.changes()[0]);
      expect([tree(ws.box.root), gitState(ws.box.root)], `step ${step}`).toEqual([before, git]);
    }
    expect(step).toBeGreaterThan(8);
  });

  test('during an undo leaves each file whole, and a second try finishes it', () => {
    let step = 1;
    for (let interrupted = true; interrupted; step += STRIDE) {
      const ws = project(FILES);
      const [before, git] = [tree(ws.box.root), gitState(ws.box.root)];
      const [change] = ws.agent('ann').run(WRECK);
      const wrecked = tree(ws.box.root);
      interrupted = failing(fault, step, () => ws.undoChange(change));
      const left = tree(ws.box.root);
      for (const name of Object.keys({ ...before, ...wrecked, ...left }))
        expect([before[name], wrecked[name]], `${name}, step ${step}`).toContain(left[name]);
      expect(left['c.txt'] ?? left['d.txt']).toBeDefined();
      abandonLock(ws.record);
      ws.look();
      expect(
        ws
          .changes()
          .slice(1)
          .filter(({ undoes }) => !undoes),
        `step ${step}`,
      ).toEqual([]);
      ws.undoChange(change);
      expect([tree(ws.box.root), gitState(ws.box.root)], `step ${step}`).toEqual([before, git]);
    }
    expect(step).toBeGreaterThan(16);
  });
});

test("where the store is read-only, an undo works and the call's hook records it", () => {
  const ws = project({ 'a.txt': 'one\ntwo\n' });
  const ann = ws.agent('ann');
  const [change] = ann.edit('a.txt', 'one', '1');
  const made = ann.around({ tool: 'Bash', command: 'edit; session-guard undo a.txt; edit' }, () => {
    ws.sh('echo before >> a.txt');
    const store = tree(ws.record.store);
    const real = fs.writeFileSync;
    vi.spyOn(fs, 'writeFileSync').mockImplementation((file, ...rest) => {
      if (String(file).includes('/.git/'))
        throw Object.assign(new Error('read-only file system'), { code: 'EROFS' });
      return real(file, ...rest);
    });
    ws.undoLast(['a.txt'], { by: ann.identity });
    vi.restoreAllMocks();
    expect(tree(ws.record.store)).toEqual(store);
    ws.sh('echo after >> a.txt');
  });
  expect(made.map(({ certainty, undoes }) => [certainty, undoes])).toEqual([
    ['observed', undefined],
    ['named', [change.id]],
    ['observed', undefined],
  ]);
  expect(ws.blame('a.txt')).toEqual(['one:-', 'two:-', 'before:ann', 'after:ann']);
  ws.undoChange(made[1]);
  expect(ws.box.read('a.txt')).toBe('1\ntwo\nbefore\nafter\n');
});
