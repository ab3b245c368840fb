import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runCli } from '../../src/entry/cli/cli.js';
import { scratch } from '../support/scratch.js';

test('a question that nobody answers declines after two minutes', async () => {
  const box = scratch();
  const id = await box.start();
  const [stdin, stdout, stderr] = [new PassThrough(), new PassThrough(), new PassThrough()];
  onTestFinished(() => vi.useRealTimers());
  // The question refs stdin just before it sets its timer.
  const asked = new Promise((resolve) => {
    stdin.ref = () => resolve(vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
  });
  const isTerminal = (stream) => stream === 'stdin';
  const exitCode = runCli(['start', 'second'], {
    env: box.env,
    cwd: box.root,
    stdin,
    stdout,
    stderr,
    isTerminal,
  });
  await asked;
  vi.advanceTimersByTime(119_999);
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(1);
  expect([await exitCode, String(stderr.read())]).toEqual([1, expect.stringContaining('two minutes')]);
  expect(box.activeIds()).toEqual([id]);
});
