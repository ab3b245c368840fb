import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { acquireLockFile, withLockFile } from '../../src/workspace/files/lock-file.js';
import { processStamp } from '../../src/workspace/files/process-stamp.js';

const TIMES = { waitMs: 20, staleMs: 60_000 };

function lockPath() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'lock-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return path.join(folder, 'lock');
}

test('a second taker fails until the first has released the lock', () => {
  const file = lockPath();
  withLockFile(file, TIMES, () => expect(() => acquireLockFile(file, TIMES)).toThrow(/has held/));
  expect(withLockFile(file, TIMES, () => 'done')).toBe('done');
  expect(fs.existsSync(file)).toBe(false);
});

test('the lock of a dead process is taken over', () => {
  const file = lockPath();
  fs.writeFileSync(file, `${processStamp().replace(/\d+$/, spawnSync('git', ['--version']).pid)} token`);
  expect(withLockFile(file, TIMES, () => 'done')).toBe('done');
});

test('a holder that lost a stale lock finds out, and leaves the new lock alone', () => {
  const file = lockPath();
  const slow = acquireLockFile(file, TIMES);
  fs.utimesSync(file, 0, 0);
  const next = acquireLockFile(file, TIMES);
  expect(() => slow.confirm()).toThrow(/took over/);
  slow.release();
  expect(() => next.confirm()).not.toThrow();
});

test.each([
  ['a dangling symlink', (file) => fs.symlinkSync('nowhere', file)],
  ['a folder', (file) => fs.mkdirSync(file)],
])('%s in place of the lock is an error, not an endless wait', (_, make) => {
  const file = lockPath();
  make(file);
  expect(() => acquireLockFile(file, TIMES)).toThrow(/not a regular file/);
});
