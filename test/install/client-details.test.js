import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

test.each([
  ['gemini', 'GEMINI_CLI_HOME', '.gemini/settings.json', '.gemini'],
  ['qwen', 'QWEN_HOME', 'settings.json', '.qwen'],
  ['copilot', 'COPILOT_HOME', 'hooks/session-guard.json', '.copilot'],
])('init and uninstall for the user of %s follow %s', async (host, variable, file, usual) => {
  const box = scratch();
  const env = { [variable]: `${box.base}/moved` };
  await box.cli(['init', '--user', '--host', host], { env });
  expect(box.read(`${box.base}/moved/${file}`)).toContain('outer.sh');
  expect(box.exists(`${box.home}/${usual}`)).toBe(false);
  await box.cli(['uninstall', '--user'], { env });
  expect(box.exists(`${box.base}/moved/${file}`)).toBe(false);
});

test('the entries that Cursor runs match its Delete tool', async () => {
  const box = scratch();
  await box.cli(['init', '--host', 'claude']);
  const { PreToolUse, PostToolUse } = box.readJson('.claude/settings.json').hooks;
  for (const [{ matcher }] of [PreToolUse, PostToolUse]) expect(matcher.split('|')).toContain('Delete');
});
