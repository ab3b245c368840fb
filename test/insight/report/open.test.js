import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AWKWARD_NAME, scratch } from '../../support/scratch.js';

/** Only the programs that a test puts there can be found, so no real browser starts. */
function withPrograms(programs) {
  const box = scratch({ name: AWKWARD_NAME });
  const bin = path.join(box.base, 'bin');
  fs.symlinkSync(process.execPath, `${bin}/node`);
  for (const [name, script] of Object.entries(programs))
    fs.chmodSync(box.write(`${bin}/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
  const open = (env, ...args) => box.cli(['report', '--open', ...args], { env: { PATH: bin, ...env } });
  return { box, open, address: pathToFileURL(box.path('session-report.html')).href };
}

test('--open starts the first of BROWSER that works, with no shell, and does not wait for it', async () => {
  const { box, open, address } = withPrograms({
    broken: 'exit 3',
    browser: 'printf "%s\\n" $$ "$@" > "$HOME/opened"; exec /bin/sleep 60',
  });
  const { json } = await open({ BROWSER: 'missing:broken:browser "$(new tab)" --url=%s' }, '--json');
  await vi.waitFor(() => expect(box.read(`${box.home}/opened`)).toContain('--url'));
  const [pid, ...args] = box.read(`${box.home}/opened`).trim().split('\n');
  onTestFinished(() => process.kill(Number(pid)));
  expect([json.opened, args]).toEqual([true, ['$(new tab)', `--url=${address}`]]);
});

test("without BROWSER it uses the platform's opener", async () => {
  const note = 'echo "$1" > "$HOME/opened"';
  const { box, open, address } = withPrograms({ 'xdg-open': note, open: note });
  expect(await open()).toMatchObject({ code: 0, stderr: '' });
  await vi.waitFor(() => expect(box.read(`${box.home}/opened`)).toBe(`${address}\n`));
});

test('with no browser it names the file, and it refuses a stream', async () => {
  const { box, open } = withPrograms({});
  const [none, stream] = await Promise.all([open(), open({}, '--out', '/dev/stdout')]);
  expect([none.code, none.stderr]).toEqual([
    0,
    expect.stringContaining(`Open ${box.path('session-report.html')}`),
  ]);
  expect(stream).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('is a stream') });
});
