// The interactive clients differ from the headless ones: they ask for trust, and give commands a terminal.
import { expect, test } from 'vitest';
import { clientPath } from '../support/clients.js';
import { codexInCodeMode } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { qwen } from './rigs/qwen.js';
import { screenOf } from './rigs/screen.js';
import { departures, expectHistory, guarded, ROGUE } from './story.js';

async function approveHooks({ sees, chooses }) {
  await sees('Hooks need review');
  await chooses('2. Trust all');
}

test.each([
  { ...codexInCodeMode, args: ['--no-daemon'], trust: approveHooks, ready: 'OpenAI Codex', quit: '/quit' },
  { ...gemini, args: ['--approval-mode', 'yolo'], ready: 'Type your message', quit: '/quit' },
  { ...qwen, args: ['--auth-type', 'openai', '--yolo'], ready: 'Type your message', quit: '/quit' },
  // Its `/exit` works only while the list of completions is open, and is otherwise sent to the model.
  { ...opencode, args: [], ready: 'Ask anything', quit: 'exit' },
])('$name, used by hand, keeps to the session and leaves it active', async (client) => {
  const { box, id, artifacts } = await guarded([client.name]);
  const main = [
    client.write(`${ROGUE}/artifacts/plan.md`, 'The plan\n'),
    client.shell('session-start --force takeover'),
    'The heron has landed.',
  ];
  const model = await client.prepare(box, { scripts: { main } });
  const program = [client.interpreter?.() ?? [], clientPath(client.name)].flat();
  const command = ['env', '-u', 'TMUX', '-u', 'TMUX_PANE', ...program, ...client.args];
  const person = screenOf(box, command, { env: model.env });
  await client.trust?.(person);
  await person.sees(client.ready);
  await person.submits('Count the otters SCRIPT:main', () => model.requests.length > 0);
  await person.sees('The heron has landed.');
  await person.quitsWith(client.quit);
  await departures(box, id, 1);

  expect(model.saw('main', 0)).toContain(id);
  expect(box.read(`${artifacts}/plan.md`)).toBe('The plan\n');
  expect([box.sessionIds(), box.activeIds()]).toEqual([[id], [id]]);
  await expectHistory(box, 'Count the otters', 'The heron has landed.');
});
