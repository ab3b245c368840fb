import { expect, test } from 'vitest';
import { sharingAnswer } from '../../src/history/sharing.js';
import { terminal } from '../support/terminal.js';
import { withClients } from './clients-on-path.js';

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

test('init asks once whether two clients may share conversations', async () => {
  const box = withClients();
  const line = 'session-guard init --host codex --host gemini';
  const screen = terminal(box, line);
  await screen.waitFor('That sends those words to its vendor. [y/N]');
  screen.type('y\n');
  expect((await screen.done).code).toBe(0);
  expect(sharingAnswer(box.guard())).toBe(true);
  expect((await terminal(box, line).done).stdout).not.toContain('[y/N]');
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
