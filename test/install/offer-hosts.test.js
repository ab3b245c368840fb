import { expect, test } from 'vitest';
import { init } from '../../src/install/operations.js';
import { scratch } from '../support/scratch.js';
import { installPackage, installProgram, runsOf, withClients } from './clients-on-path.js';

test('init names the unwired clients on the PATH, and runs none', async () => {
  const box = withClients();
  box.write('opencode.json', {});
  const report = await init(box.guard());
  expect(report).toMatchObject({ hosts: ['opencode'], unwired: ['codex', 'gemini'] });
  expect(report.notes).toContain(
    'Codex is on your PATH, and is not wired. Run: session-guard init --host codex',
  );
  expect([box.exists('.codex'), runsOf(box)]).toEqual([false, 0]);
});

test('a client that is wired for the user is not named, and none is when hosts are given', async () => {
  const box = withClients();
  expect((await init(box.guard(), { user: true, hosts: ['codex'] })).unwired).toEqual([]);
  expect((await init(box.guard())).unwired).toEqual(['gemini']);
});

test('init --user names a client that is installed in the home folder, from that folder too', async () => {
  const box = scratch();
  installProgram(box, `${box.home}/.local/bin/gemini`);
  const env = { ...box.env, PATH: `${box.home}/.local/bin:${box.env.PATH}` };
  for (const cwd of [box.root, box.home, box.base])
    expect((await init(box.guard({ cwd, env }), { user: true, dryRun: true })).unwired).toEqual(['gemini']);
});

test("another program that bears a client's name is not taken for it", async () => {
  const box = scratch();
  installProgram(box, '../bin/copilot');
  expect((await init(box.guard())).unwired).toEqual([]);
  installPackage(box, 'copilot', '@github/copilot', '1.0.102');
  expect((await init(box.guard())).unwired).toEqual(['copilot']);
});

test('with no sign of a client, Claude Code is wired unasked if it is installed', async () => {
  const box = withClients();
  installProgram(box, '../bin/claude');
  const asked = [];
  const offerHost = ({ name }) => asked.push(name) === 1;
  expect((await init(box.guard(), { offerHost })).hosts).toEqual(['claude', 'codex']);
  expect(asked).toEqual(['codex', 'gemini']);
});
