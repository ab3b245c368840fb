import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { terminalApprover } from '../../src/entry/cli/prompt.js';
import { start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

test('a question that nobody answers declines after two minutes', async () => {
  const box = scratch();
  const id = await box.start();
  const input = Object.assign(new PassThrough(), { unref() {} });
  const waiting = new Promise((resolve) => {
    input.ref = resolve;
  });
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(input);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => {
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  const approve = (question) => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    return terminalApprover(true)(question);
  };
  const person = box.guard({ actor: { kind: 'person', via: 'terminal' } });
  const outcome = start(person, 'second', { approve }).catch((error) => error);
  await waiting;
  vi.advanceTimersByTime(119_999);
  expect(vi.getTimerCount()).toBe(1);
  vi.advanceTimersByTime(1);
  expect(await outcome).toMatchObject({ code: 'declined', message: expect.stringContaining('two minutes') });
  expect(box.activeIds()).toEqual([id]);
});
