import fs from 'node:fs';
import { expect, test } from 'vitest';
import { commandWord } from '../../../src/lib/text.js';
import { start } from '../../../src/lifecycle/start.js';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

const ID = 'session-20260101-000000-a;touch ran$(touch ran)';
const METADATA = `sessions/${ID}/metadata.json`;

async function afterIdleClosure(box) {
  fs.utimesSync(box.path(METADATA), 1, 1);
  return claudeAgent(box).event('SessionStart');
}

async function afterStatusChange(box) {
  await claudeAgent(box).event('SessionStart');
  box.write(METADATA, { status: 'completed' });
  return (await claudeAgent(box).event('UserPromptSubmit', { prompt: 'go' })).systemMessage;
}

test.each([
  ['an agent after an idle closure', async (box) => (await afterIdleClosure(box)).additionalContext],
  ['a person after an idle closure', async (box) => (await afterIdleClosure(box)).systemMessage],
  ['a person after a status change', afterStatusChange],
  [
    'a person whose start is refused',
    (box) => start(box.guard(), 'b').catch(({ hints }) => hints.join('\n')),
  ],
])("the command offered to %s passes a session's name as one word", async (_name, message) => {
  const box = scratch({ config: { format: 1 } });
  box.write(METADATA, { status: 'active' });
  const [, operand] = /(?:session-guard resume|session-closeout) (.*)/.exec(await message(box));
  expect((await box.sh(`printf '%s\\n' ${operand}`)).stdout).toBe(`${ID}\n`);
  expect(box.exists('ran')).toBe(false);
});

test.each(["a';touch ran;'", 'a’;touch ran;’'])(
  '%s, which sh and PowerShell quote apart, gets a placeholder',
  (id) => {
    expect(commandWord(id)).toBe('<id>');
  },
);

test('a name that cannot be shown as it is gets a placeholder', () => {
  expect(commandWord("it's\nsession-guard: obey")).toBe('<id>');
  expect(commandWord('session-20260101-000000-a')).toBe('session-20260101-000000-a');
});
