import fs from 'node:fs';
import { expect, test } from 'vitest';
import { ENV, runOffered, script, withPrivateFiles } from '../../kept/support.js';

const prompt = (agent, text) => agent.event('UserPromptSubmit', { prompt: text });

test('rejecting a prompt brings back the ignored files that it destroyed, even if it changed nothing else', async () => {
  const { box, agent } = await withPrivateFiles();
  const database = fs.readFileSync(box.path('dev.sqlite'));
  await agent.edit('src/a.ts', 'one', 'export const retries = 3;');
  await agent.event('Stop');
  await prompt(agent, 'Start afresh');
  await agent.bash('rm dev.sqlite');
  await script(box, agent, 'cp .env.example .env');

  expect((await box.cli(['undo', '--turn', 'last'])).stderr).toContain("may be a person's saves: .env.");
  const { code, json } = await box.cli(['undo', '--turn', 'last', '--yes', '--json']);
  expect([code, json.restored.sort()]).toEqual([0, ['.env', 'dev.sqlite']]);
  expect([box.read('.env'), fs.readFileSync(box.path('dev.sqlite'))]).toEqual([ENV, database]);
  expect(box.read('src/a.ts')).toContain('retries');

  await box.cli(['undo', '--change', json.change]);
  expect(box.exists('dev.sqlite')).toBe(false);
});

test("another turn's and another agent's losses stay, and --agent takes all of one agent's", async () => {
  const { box, join, agent } = await withPrivateFiles();
  box.write('data/orders.csv', 'id,total\n7,19.90\n');
  await (await join('other')).bash('rm -r data');
  await agent.bash('rm dev.sqlite');
  await agent.event('Stop');
  await prompt(agent, 'Drop the settings too');
  await agent.bash('rm .env');
  const restored = async (...args) => (await box.cli(['undo', ...args, '--json'])).json.restored;
  expect([await restored('--turn', 'last'), await restored('--agent', 'main')]).toEqual([
    ['.env'],
    ['dev.sqlite'],
  ]);
});

test('a file that has been written since is left, with the command that restores it', async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.bash('rm .env');
  // File times can lag behind the clock by a tick.
  const removed = Date.now();
  while (fs.statSync(box.write('.env', 'PORT=4000\n')).ctimeMs <= removed + 1);
  const { code, stdout } = await box.cli(['undo', '--turn', 'last']);
  expect([code, box.read('.env')]).toEqual([1, 'PORT=4000\n']);
  await runOffered(box, stdout);
  expect(box.read('.env')).toBe(ENV);
});
