// The interactive clients differ from the headless ones: they ask for trust, and give commands a terminal.
import { execFileSync, spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { clientPath } from '../support/clients.js';
import { codexInCodeMode } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { expectHistory, guarded, ROGUE } from './story.js';

const PATIENCE = { timeout: 120_000, interval: 200 };

/** Starts a client on a tmux server of its own. */
function screenOf(box, command, env) {
  const socket = ['-S', `${box.base}/tmux`];
  const options = { cwd: box.root, env: { ...box.env, ...env }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', [...socket, ...args], options);
  tmux('new-session', '-d', '-x', '130', '-y', '50', 'env', '-u', 'TMUX', '-u', 'TMUX_PANE', ...command);
  onTestFinished(() => spawnSync('tmux', [...socket, 'kill-server'], options));
  const shows = (text) => vi.waitFor(() => expect(tmux('capture-pane', '-p')).toMatch(text), PATIENCE);
  // The clients take keys that arrive together for a paste, and drop those that come as a screen opens.
  async function press(...keys) {
    for (const key of keys) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      tmux('send-keys', key);
    }
  }
  const ends = () =>
    vi.waitFor(() => expect(spawnSync('tmux', [...socket, 'has-session'], options).status).toBe(1), PATIENCE);
  return { shows, press, ends };
}

async function approveHooks({ shows, press }) {
  await shows('Hooks need review');
  await press('Down', 'Enter');
}

test.each([
  { ...codexInCodeMode, args: ['--no-daemon'], trust: approveHooks, ready: 'OpenAI Codex', quit: '/quit' },
  { ...gemini, args: ['--approval-mode', 'yolo'], ready: 'Type your message', quit: '/quit' },
  { ...opencode, args: [], ready: 'Ask anything', quit: '/exit' },
])('$name, used by hand, keeps to the session and leaves it active', async (client) => {
  const { box, id, artifacts } = await guarded([client.name]);
  const main = [
    client.write(`${ROGUE}/artifacts/plan.md`, 'The plan\n'),
    client.shell('session-start --force takeover'),
    'The heron has landed.',
  ];
  const model = await client.prepare(box, { scripts: { main } });
  const screen = screenOf(box, [clientPath(client.name), ...client.args], model.env);
  await client.trust?.(screen);
  await screen.shows(client.ready);
  await screen.press('Count the otters SCRIPT:main', 'Enter');
  await screen.shows('The heron has landed.');
  await screen.press(client.quit, 'Enter');
  await screen.ends();
  await vi.waitFor(() => expect(box.events(id, 'left')).toHaveLength(1), PATIENCE);

  expect(model.saw('main', 0)).toContain(id);
  expect(box.read(`${artifacts}/plan.md`)).toBe('The plan\n');
  expect([box.sessionIds(), box.activeIds()]).toEqual([[id], [id]]);
  await expectHistory(box, 'Count the otters', 'The heron has landed.');
});
