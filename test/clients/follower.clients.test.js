import { expect, test } from 'vitest';
import { clientPath } from '../support/clients.js';
import { scratch } from '../support/scratch.js';
import { claude } from './rigs/claude.js';
import { codexInCodeMode } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { expectHistory, guarded, play } from './story.js';

const CLIENTS = [claude, codexInCodeMode, gemini, opencode].map((client) => [client.name, client]);

function converse(client, box) {
  const main = [...client.delegate('SCRIPT:sub'), 'The heron has landed.'];
  const sub = [client.shell('printf badger-%s 42'), client.report?.('Dug.') ?? 'Dug.'];
  return play(client, box, { prompt: 'Count the otters SCRIPT:main', scripts: { main, sub } });
}

async function history(box, ...args) {
  const { code, stdout, stderr } = await box.cli(['history', ...args, '--json']);
  expect(code, stdout + stderr).toBe(0);
  return JSON.parse(stdout);
}

test.each(CLIENTS)('with no hooks, sync finds what %s and its subagent said', async (name, client) => {
  const box = scratch({ git: true });
  const id = await box.start();
  await converse(client, box);
  await history(box, 'sync');

  await expectHistory(box, 'Count the otters', 'The heron has landed.');
  const { conversations } = await history(box, 'list');
  const main = conversations.find(({ parent }) => !parent);
  expect(main).toMatchObject({ source: name, sessions: [id], title: 'Count the otters SCRIPT:main' });
  expect((await history(box, 'search', 'badger-42')).hits).toContainEqual(
    expect.objectContaining({ parent: main.conversation }),
  );
});

test.each(CLIENTS)('sync adds nothing to what the hooks of %s have recorded', async (name, client) => {
  const { box } = await guarded([name]);
  await converse(client, box);
  await expectHistory(box, 'Count the otters', 'The heron has landed.');
  expect((await history(box, 'sync')).added).toBe(0);
});

test('what `opencode export` prints is read, and its database then repeats no turn', async () => {
  const box = scratch({ git: true });
  await box.start();
  const { env } = await converse(opencode, box);
  const run = async (...args) => (await box.run(clientPath('opencode'), args, { env })).stdout;
  const [{ id }] = JSON.parse(await run('session', 'list', '--format', 'json'));
  await history(box, 'import', box.write('export.json', await run('export', id)));
  await history(box, 'sync');
  await expectHistory(box, 'Count the otters', 'The heron has landed.');
});
