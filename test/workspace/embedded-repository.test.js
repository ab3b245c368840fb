import { expect, test } from 'vitest';
import { doctor, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

test('a cloned folder that looks like a repository cannot make git run a program', async () => {
  const box = scratch({ git: true });
  await start(box.guard(), 'work');
  box.write('sessions/HEAD', 'ref: refs/heads/main\n');
  for (const folder of ['objects', 'refs']) box.write(`sessions/${folder}/keep`, '');
  const settings = [
    'repositoryformatversion = 0',
    'worktree = .',
    `fsmonitor = "touch ${box.path('ran')} #"`,
  ];
  box.write('sessions/config', `[core]\n${settings.join('\n')}\n`);
  await doctor(box.guard());
  expect(box.exists('ran')).toBe(false);
  box.git('-C', 'sessions', 'ls-files');
  expect(box.exists('ran')).toBe(true);
});
