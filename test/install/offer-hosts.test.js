import { expect, test } from 'vitest';
import { init } from '../../src/install/operations.js';
import { scratch } from '../support/scratch.js';
import { terminal } from '../support/terminal.js';
import { installPackage, installProgram, runsOf } from './clients-on-path.js';

function withClients() {
  const box = scratch();
  installPackage(box, 'codex', '@openai/codex', '0.169.1');
  installProgram(box, '../bin/gemini');
  return box;
}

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

test('at a terminal init offers each, and wires those accepted', async () => {
  const box = withClients();
  const screen = terminal(box, 'session-guard init');
  await screen.waitFor('Codex is on your PATH, and is not wired. Wire it? [y/N]');
  screen.type('y\n');
  await screen.waitFor('Gemini CLI is on your PATH, and is not wired. Wire it? [y/N]');
  screen.type('\n');
  await screen.waitFor('Run: session-guard init --host gemini');
  expect((await screen.done).code).toBe(0);
  expect(['.codex/hooks.json', '.gemini', '.claude'].map((name) => box.exists(name))).toEqual([
    true,
    false,
    false,
  ]);
});

test.for([
  'session-guard init --json',
  'session-guard init --no-input',
  'session-guard init --dry-run',
  'echo y | session-guard init',
  'AI_AGENT=1 session-guard init',
])('%s names them and asks nothing', async (line) => {
  const box = withClients();
  const { code, stdout } = await terminal(box, line).done;
  expect(stdout).toContain('session-guard init --host codex');
  expect([code, stdout.includes('[y/N]'), box.exists('.codex')]).toEqual([0, false, false]);
});
