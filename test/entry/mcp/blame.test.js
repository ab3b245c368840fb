import { expect, test } from 'vitest';
import { definedTools } from '../../../src/entry/define.js';
import '../../../src/entry/operations/changes.js';
import { claudeAgent } from '../../support/hook.js';
import { scratch } from '../../support/scratch.js';

test('blame quotes tracked and recorded files, and is no way to read any other', async () => {
  const box = scratch({ git: true, config: {} });
  box.write('tracked.txt', 'old\n');
  box.git('add', 'tracked.txt');
  box.write('.env', 'PIN=4417\n');
  await claudeAgent(box).write('new.txt', 'new\n');
  const blame = async (path) => definedTools.get('blame').run(box.guard(), { path });

  expect((await blame('tracked.txt')).lines).toMatchObject([{ text: 'old', agent: null }]);
  expect((await blame('new.txt')).lines).toMatchObject([{ text: 'new', agent: 'claude-main' }]);
  for (const path of ['.env', '.git/config'])
    await expect(blame(path)).rejects.toMatchObject({ code: 'not-found' });
});
