import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { init } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE, scratch } from '../support/scratch.js';

const NOBODY = 65534;

test.each([
  ['may only read the workspace', 'chmod -R a+rX ws'],
  ['may only read it, and not its state', 'true'],
  [
    'shares the workspace through a group',
    `chgrp -R ${NOBODY} ws && chmod -R g+w ws && chmod 700 ws/.session-guard/state`,
  ],
])('a user who %s is warned once, briefed and judged', async (_case, share) => {
  const box = scratch({ git: true });
  await init(box.guard(), { hosts: ['claude'] });
  const id = await box.start();
  await claudeAgent(box, { conversation: 'owner' }).event('SessionStart');
  // The package and Node must be where that user can reach them.
  fs.cpSync(`${PACKAGE}/dist`, box.path('node_modules/session-guard/dist'), { recursive: true });
  fs.copyFileSync(process.execPath, `${box.base}/bin/node`);
  expect((await box.sh(`chmod 755 . && chmod 1777 tmp && ${share}`, { cwd: box.base })).code).toBe(0);
  const send = (input, env) => {
    const options = { cwd: box.root, input, env, uid: NOBODY, gid: NOBODY, encoding: 'utf8' };
    const { stdout, stderr } = spawnSync('sh', ['.session-guard/hooks/run.sh', 'claude'], options);
    expect(stderr).toBe('');
    return stdout;
  };
  const agent = claudeAgent(box, { send });
  expect(await agent.event('SessionStart')).toEqual({
    systemMessage: expect.stringMatching(/^[^\n]*state cannot be written[^\n]*$/),
    additionalContext: expect.stringContaining(id),
  });
  expect(await agent.event('UserPromptSubmit')).toEqual({});
  expect(await agent.before('Bash', { command: 'ls' })).toEqual({});
  expect(await agent.after('Bash', { command: 'ls' })).toEqual({});
  expect(await agent.before('Bash', { command: 'rm -rf sessions' })).toEqual({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining('refused'),
  });
  const write = await agent.before('Write', { file_path: box.path('artifacts/a.md'), content: '' });
  expect(write.updatedInput.file_path).toBe(box.path(`sessions/${id}/artifacts/a.md`));
  expect(await agent.event('Stop')).toEqual({});
});
