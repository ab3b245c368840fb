import { expect, test } from 'vitest';
import { init } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

test("a MultiEdit of a client's settings is judged by what all of its edits would leave", async () => {
  const box = scratch();
  await init(box.guard(), { hosts: ['claude'] });
  const decision = async (...pairs) => {
    const edits = pairs.map(([old_string, new_string]) => ({ old_string, new_string }));
    const input = { file_path: box.path('.claude/settings.json'), edits };
    return (await claudeAgent(box).before('MultiEdit', input)).permissionDecision ?? 'pass';
  };
  const absent = ['"model": "opus"', '"model": "haiku"'];
  const harmless = ['"hooks": {', '"model": "opus",\n  "hooks": {'];
  const harmful = ['"PreToolUse"', '"Never"'];

  expect(await decision(absent)).toBe('pass');
  // The tool applies all of its edits or none.
  expect(await decision(harmful, absent)).toBe('pass');
  expect(await decision(harmless, absent)).toBe('pass');
  expect(await decision(harmless, harmful)).toBe('deny');
  expect(await decision(harmless, ['"model": "opus"', '"disableAllHooks": true'])).toBe('deny');
  expect(await decision(['', '{}'])).toBe('deny');
  expect(await decision(harmless, ['"PreToolUse"'])).toBe('deny');
});
