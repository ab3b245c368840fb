// The record through real processes: the shim, hooks that race, a hook that is killed, and the ACP proxy.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { changes } from '../../src/index.js';
import { connect } from '../support/acp.js';
import { effort } from '../support/effort.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const summary = (box) =>
  changes(box.guard()).map(({ certainty, agent, candidates, files }) =>
    [certainty, agent ?? candidates.join('+'), ...files.map(({ path }) => path)].join(' '),
  );

/** A session that began long enough ago for the shim to trust file times. */
async function settled(options) {
  const box = scratch(options);
  const id = await box.start();
  const then = Date.now() / 1000 - 60;
  for (const file of ['sessions', '.session-guard/state/active', `sessions/${id}/metadata.json`])
    fs.utimesSync(box.path(file), then, then);
  return box;
}

test('hooks that race record each write once, with its own author', async () => {
  const box = await settled({ git: true });
  const send = async (input, env) =>
    (await box.run('node', [`${PACKAGE}/dist/hook.cjs`, 'claude'], { input, env })).stdout;
  const rounds = Array.from({ length: effort({ brief: 1, full: 8 }) }, (_, n) => n);
  const names = ['a', 'b', 'c', 'd'];
  await Promise.all(
    names.map(async (conversation) => {
      const agent = claudeAgent(box, { conversation, send });
      for (const round of rounds) {
        expect((await agent.write(`src/${conversation}.js`, `${round}\n`)).after).toEqual({});
        if (conversation < 'c') await agent.bash('env true');
      }
    }),
  );
  expect(summary(box).sort()).toEqual(
    names.flatMap((name) => rounds.map(() => `named claude-${name} src/${name}.js`)),
  );
});

test('the lock of a process that has died is taken over', async () => {
  const box = await settled({ git: true });
  const agent = claudeAgent(box);
  await agent.event('SessionStart');
  const killer = box.write(
    `${box.base}/killer.cjs`,
    `const fs = require('fs'), { appendFileSync } = fs;
    fs.appendFileSync = (file, text) => (/journal-/.test(file) ? process.kill(process.pid, 'SIGKILL') : appendFileSync(file, text));`,
  );
  const send = async (input, env) =>
    (await box.run('node', ['-r', killer, `${PACKAGE}/dist/hook.cjs`, 'claude'], { input, env })).stdout;
  await claudeAgent(box, { send }).write('src/a.js');
  expect(box.exists('.git/session-guard/.changes/lock')).toBe(true);
  expect(await agent.event('Stop')).toEqual({});
  expect(summary(box)).toEqual(['named claude-main src/a.js']);
});

test("the ACP proxy records its agent's writes and commands, with the prompt", async () => {
  const box = await settled();
  box.write('make.sh', 'echo made > src/b.js');
  const client = await connect(box, { proxy: ['--agent', 'helper'] });
  const id = await client.open(box.root);
  for (const prompt of ['write src/a.js', 'run sh make.sh']) await client.ask(id, prompt);
  expect(changes(box.guard())).toMatchObject([
    { agent: 'helper', certainty: 'named', prompt: 'write src/a.js', files: [{ path: 'src/a.js' }] },
    { agent: 'helper', prompt: 'run sh make.sh', files: [{ path: 'src/b.js' }] },
  ]);
});
