import fs from 'node:fs';
import { expect, test } from 'vitest';
import { status } from '../../src/insight/status.js';
import { recordPresence } from '../../src/sessions/attendance.js';
import { scratch } from '../support/scratch.js';

const advisesInit = (box) =>
  status(box.guard()).advice.some(({ command }) => command === 'session-guard init');

test('after uninstall, status advises init until an agent is heard again, as through the plugin', async () => {
  const box = scratch();
  await box.cli(['init', '--host', 'claude']);
  await box.start();
  recordPresence(box.guard(), { id: 'earlier', host: 'claude', subagent: false });
  expect(advisesInit(box)).toBe(false);

  await box.cli(['uninstall']);
  expect(fs.readdirSync(box.path('.session-guard/state/presence'))).toHaveLength(1);
  expect(advisesInit(box)).toBe(true);

  recordPresence(box.guard(), { id: 'later', host: 'claude', subagent: false });
  expect(advisesInit(box)).toBe(false);
});

test('with hooks at user scope, status does not advise init before the first agent', async () => {
  const box = scratch();
  await box.start();
  expect(advisesInit(box)).toBe(true);
  await box.cli(['init', '--user', '--host', 'claude']);
  expect(advisesInit(box)).toBe(false);
});
