import { expect, test } from 'vitest';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

const COMMAND = { command: 'grep -n "a\\|b" scripts/bash/x.sh\ngit status' };

test("a save during a command that only reads is nobody's", async () => {
  const box = scratch({ git: true });
  box.write('a.txt', 'first\n');
  await box.start();
  const agent = claudeAgent(box);
  await agent.event('SessionStart');

  expect(await agent.before('Bash', COMMAND)).toEqual({});
  box.write('a.txt', 'saved by a person\n');
  expect(await agent.after('Bash', COMMAND)).toEqual({});
  await agent.event('Stop');

  const { changes } = JSON.parse((await box.cli(['changes', 'a.txt', '--json'])).stdout);
  expect(changes.map(({ certainty }) => certainty)).toEqual(['outside']);
});
