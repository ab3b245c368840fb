import { expect, test } from 'vitest';
import { parseConfig } from '../../src/workspace/config/parse.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

test('an unknown key earns a warning, and the known ones apply', async () => {
  const box = scratch({ config: { 'nov"elty\n': 1, routing: 'strict' } });
  await box.start();
  const { code, json, stderr } = await box.cli(['explain', 'new.ts', '--json']);
  expect([code, json.decision]).toEqual([0, 'redirect']);
  expect(stderr).toContain(String.raw`"nov\"elty" is not a setting of this release`);

  const agent = claudeAgent(box);
  expect((await agent.event('SessionStart')).systemMessage).toContain('is not a setting');
  const { before } = await agent.write('new.ts');
  expect([before.systemMessage, before.updatedInput.file_path]).toEqual([
    undefined,
    expect.stringContaining('artifacts'),
  ]);
});

test('a sink with an unknown key is left out, since the key may limit what it is sent', () => {
  const plain = { name: 'plain', type: 'command', command: ['cat'] };
  const warnings = [];
  const text = JSON.stringify({ sinks: [{ ...plain, name: 'newer', only: 'prompts' }, plain] });
  expect(parseConfig(text, 'config.json', (warning) => warnings.push(warning)).sinks).toEqual([plain]);
  expect(warnings).toEqual([expect.stringContaining('"only" is not a setting of a sink')]);
});

test('an unknown limit of the record is only warned of', () => {
  const warnings = [];
  const text = JSON.stringify({ changes: { Keep: '1s', files: 9 } });
  expect(parseConfig(text, 'config.json', (warning) => warnings.push(warning)).changes).toEqual({
    keepFor: 1000,
  });
  expect(warnings).toEqual([expect.stringContaining('"changes.files" is not a setting')]);
});
