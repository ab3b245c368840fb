import fs from 'node:fs';
import { expect, test } from 'vitest';
import { init, inspectInstall } from '../../src/install/operations.js';
import { scratch } from '../support/scratch.js';
import { ALL_HOSTS, pathWithoutPackage, SETTINGS, tree } from './support.js';

const remove = (name) => (box) => fs.rmSync(box.path(name), { recursive: true });
const replace = (name, from, to) => (box) => box.write(name, box.read(name).replace(from, to));

test('a sound install has no finding, and inspecting it changes nothing', async () => {
  const box = scratch();
  for (const user of [false, true]) await init(box.guard(), { hosts: ALL_HOSTS, user });
  await box.start();
  const before = tree(box, '..');
  expect(await inspectInstall(box.guard())).toEqual([]);
  expect(tree(box, '..')).toEqual(before);
});

test('hooks are missed only where a client is in use, and the plugin is not', async () => {
  const box = scratch();
  expect(await inspectInstall(box.guard())).toEqual([]);
  box.write('CLAUDE.md', '');
  expect(await inspectInstall(box.guard())).toMatchObject([{ code: 'hooks-missing' }]);
  box.write(SETTINGS, { enabledPlugins: { 'session-guard@team': true } });
  expect(await inspectInstall(box.guard())).toEqual([]);
});

test.for([
  ['no settings', remove('.claude'), 'hooks-missing'],
  ['no shim', remove('.session-guard/hooks/run.sh'), 'hooks-missing'],
  ['an older shim', replace('.session-guard/hooks/run.sh', /$/, '# older\n'), 'hooks-outdated'],
  ['an older line', replace(SETTINGS, 'f=', 'touch ran; shim='), 'hooks-outdated'],
  ['settings that do not parse', replace(SETTINGS, /$/, '}'), 'hooks-not-firing'],
  ['disableAllHooks', replace(SETTINGS, '{', '{"disableAllHooks": true,'), 'hooks-not-firing'],
  ['no package to be found', remove('.session-guard/state'), 'hooks-not-firing'],
])('it finds %s', async ([, spoil, code]) => {
  const box = scratch();
  await init(box.guard());
  spoil(box);
  const guard = box.guard({ env: { ...box.env, PATH: pathWithoutPackage(box) } });
  expect(await inspectInstall(guard)).toMatchObject([{ code }]);
  expect(box.exists('ran')).toBe(false);
});

test("a teammate's clone needs neither the local settings nor the section", async () => {
  const box = scratch();
  await init(box.guard());
  for (const name of ['.claude/settings.local.json', '.session-guard/state', 'CLAUDE.md']) remove(name)(box);
  expect(await inspectInstall(box.guard())).toEqual([]);
});
