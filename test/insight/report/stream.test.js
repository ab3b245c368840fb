import { expect, test } from 'vitest';
import { start } from '../../../src/lifecycle/start.js';
import { scratch } from '../../support/scratch.js';

const PAGE = /^<!doctype html>.*<\/html>\s*$/is;

test('--out /dev/stdout gives the page and nothing else, to a socket, a pipe or the end of a file', async () => {
  const box = scratch();
  await start(box.guard(), 'work');
  const command = 'session-guard report --out /dev/stdout';
  for (const line of [command, `${command} | cat`]) {
    expect(await box.sh(line)).toMatchObject({ code: 0, stderr: '', stdout: expect.stringMatching(PAGE) });
  }
  await box.sh(`echo kept > ../out; ${command} >> ../out`);
  expect(box.read('../out')).toMatch(/^kept\n<!doctype html>/i);
});

test('another descriptor and a named pipe are written into, and not replaced', async () => {
  const box = scratch();
  const { code, stdout } = await box.sh(`set -e; mkfifo pipe; cat pipe > piped &
    session-guard report --out pipe; wait; test -p pipe
    session-guard report --out /dev/fd/3 3> third`);
  expect([code, stdout]).toEqual([0, expect.stringContaining('Wrote /dev/fd/3')]);
  for (const name of ['piped', 'third']) expect(box.read(name)).toMatch(PAGE);
});

test('--json cannot share stdout with the page', async () => {
  const { code, json } = await scratch().cli(['report', '--json', '--out', '/dev/stdout']);
  expect([code, json.error.code]).toEqual([2, 'usage']);
});
