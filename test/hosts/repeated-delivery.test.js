import fs from 'node:fs';
import { expect, test } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { scratch } from '../support/scratch.js';
import { payloadOf } from './payloads.js';
import { PROTOCOLS } from './protocols.js';

async function guarded(host) {
  const box = scratch({ config: {} });
  const id = await box.start();
  const send = async (name, swaps, fields) => {
    const payload = JSON.stringify({ ...payloadOf(host, name, box.root, swaps), ...fields });
    return PROTOCOLS[host].hear(JSON.parse((await runHook('claude', payload, box.env)) || '{}'));
  };
  return { box, id, send };
}

const REFUSED = { pwd: 'mkdir -p sessions/session-mine' };

test('a start that is delivered twice briefs once', async () => {
  const { id, send } = await guarded('copilot');
  expect([await send('start'), await send('start')]).toEqual([{ context: expect.stringContaining(id) }, {}]);
});

test('a first prompt that overtakes its start leaves the joining and the briefing to it', async () => {
  const { box, id, send } = await guarded('copilot');
  expect([await send('prompt'), await send('start')]).toEqual([{}, { context: expect.stringContaining(id) }]);
  expect(box.events(id, 'joined')).toHaveLength(1);
});

test.each([
  ['copilot', { timestamp: '2026-12-25T04:16:23.000Z' }],
  ['cursor', { tool_use_id: 'call_2' }],
])('%s: each delivery of a call is refused, but only a retry is logged again', async (host, retry) => {
  const { box, id, send } = await guarded(host);
  const [first, second] = await Promise.all([send('before-shell', REFUSED), send('before-shell', REFUSED)]);
  expect(first.refusal).toContain(id);
  expect([second, await send('before-shell', REFUSED)]).toEqual([first, first]);
  expect(box.events(id, 'refused')).toHaveLength(1);
  expect(await send('before-shell', REFUSED, retry)).toEqual(first);
  expect(box.events(id, 'refused')).toHaveLength(2);
});

test('each delivery of a write gets the same redirect', async () => {
  const { box, id, send } = await guarded('copilot');
  const swaps = { 'a.md': 'sessions/session-mine/artifacts/docs/deep/a.md' };
  const first = await send('before-write', swaps);
  expect(first.input.path).toBe(box.path('sessions', id, 'artifacts/docs/deep/a.md'));
  expect(await send('before-write', swaps)).toEqual(first);
  expect(box.exists(`sessions/${id}/artifacts/docs/deep`), "Copilot's tool makes no folder").toBe(true);
});

test.each(['copilot', 'cursor'])('%s: old decisions are dropped when a turn ends', async (host) => {
  const { box, send } = await guarded(host);
  await send('before-shell', REFUSED);
  const folder = box.path('.session-guard/state/deliveries');
  const [name] = fs.readdirSync(folder);
  fs.utimesSync(`${folder}/${name}`, 0, 0);
  await send('turn-end');
  expect(fs.readdirSync(folder)).not.toContain(name);
});

test('a payload that cannot be told from a retry acts each time', async () => {
  const { box, id, send } = await guarded('claude');
  await send('before-shell', REFUSED);
  await send('before-shell', REFUSED);
  expect(box.events(id, 'refused')).toHaveLength(2);
});
