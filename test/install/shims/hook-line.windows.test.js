// Every host's installed line, in the real PowerShell. There is no `sh` on the PATH.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { init } from '../../../src/index.js';
import { payloadOf } from '../../hosts/payloads.js';
import { PROTOCOLS } from '../../hosts/protocols.js';
import { pwsh } from '../../support/pwsh.js';
import { AWKWARD_NAME, PACKAGE, scratch } from '../../support/scratch.js';
import { pathWithOnly, WINDOWS_LINES, windowsLine } from '../windows-support.js';

const HOSTS = Object.keys(WINDOWS_LINES);
const SILENT = { code: 0, stdout: '', stderr: '' };
const NAME = 'größe 日本.md';

async function wired(host, { user = false } = {}) {
  const box = scratch({ name: AWKWARD_NAME, config: {} });
  await init(box.guard(), { hosts: [host], user });
  const line = windowsLine(box, host, user ? box.home : box.root);
  const send = (name, { swaps, programs = ['node'], cwd } = {}) =>
    pwsh(box, line, {
      cwd,
      input: JSON.stringify(payloadOf(host, name, box.root, swaps)),
      env: { PATH: pathWithOnly(box, programs) },
    });
  return { box, send };
}

describe.each(HOSTS)("%s's line", (host) => {
  test.each([false, true])('judges a write whose path is not ASCII (user: %s)', async (user) => {
    const { box, send } = await wired(host, { user });
    const id = await box.start();
    box.write('a b/file', '');
    // A host that ignores a redirect still hears a refusal.
    const { hear, ignoresRewrite } = PROTOCOLS[host];
    const [folder, judged] = ignoresRewrite
      ? ['.session-guard', '.session-guard']
      : ['sessions/current/artifacts', `sessions/${id}/artifacts`];
    const { code, stderr, json } = await send('before-write', {
      swaps: { 'a.md': `${folder}/${NAME}` },
      cwd: 'a b',
    });
    expect([code, stderr]).toEqual([0, '']);
    const { input, refusal } = hear(json);
    expect(JSON.stringify(input ?? refusal)).toContain(`${judged}/${NAME}`);
  });

  test('with no Node, lets a call through and warns at the start', async () => {
    const { send } = await wired(host);
    const [start, write] = await Promise.all(
      ['start', 'before-write'].map((name) => send(name, { programs: [] })),
    );
    expect([start.code, start.json.systemMessage]).toEqual([0, expect.stringContaining('not guarding')]);
    expect(write).toMatchObject(SILENT);
  });
});

test('in a clone without the package, the line lets calls through and warns once', async () => {
  const { box, send } = await wired('claude');
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  expect((await send('start')).json.systemMessage).toMatch(/not installed.*session-guard init/);
  expect(await send('before-write')).toMatchObject(SILENT);
});

test.for([
  ['missing', (file) => fs.rmSync(file)],
  ['not valid JavaScript', (file) => fs.writeFileSync(file, '<<<<<<< HEAD\n')],
])('with a shim that is %s, the line exits 0 and warns at the start only', async ([, spoil]) => {
  const { box, send } = await wired('claude');
  spoil(box.path('.session-guard/hooks/run.cjs'));
  const [start, write] = await Promise.all([send('start'), send('before-write')]);
  expect([start.code, start.json.systemMessage]).toEqual([0, expect.stringContaining('not guarding')]);
  expect(write).toMatchObject({ code: 0, stdout: '' });
});

test("the plugin's line briefs, unless the user's hooks will", async () => {
  const box = scratch({ config: {} });
  const id = await box.start();
  const { command } = box.readJson(`${PACKAGE}/plugin/hooks.json`).hooks.SessionStart[0].hooks[0];
  const start = () =>
    pwsh(box, command, {
      input: JSON.stringify(payloadOf('claude', 'start', box.root)),
      env: { PATH: pathWithOnly(box, ['node']), CLAUDE_PLUGIN_ROOT: PACKAGE },
    });
  expect((await start()).stdout).toContain(id);
  await init(box.guard(), { hosts: ['claude'], user: true });
  expect(await start()).toMatchObject(SILENT);
});
