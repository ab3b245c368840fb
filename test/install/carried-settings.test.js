import fs from 'node:fs';
import { expect, test } from 'vitest';
import { init } from '../../src/index.js';
import { scratch } from '../support/scratch.js';

test("a user's hook line without its script is silent where the project's hooks guard, and only there", async () => {
  const box = scratch({ git: true });
  await init(box.guard(), { hosts: ['claude'], user: true });
  fs.rmSync(`${box.home}/.local`, { recursive: true });
  const [{ command }] = box.readJson(`${box.home}/.claude/settings.json`).hooks.SessionStart[0].hooks;
  const start = async (cwd) => {
    const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', cwd });
    return box.sh(command, { cwd, input, env: { CLAUDE_PROJECT_DIR: cwd } });
  };
  for (const cwd of [box.root, box.home]) expect((await start(cwd)).stdout).toContain('not guarding');
  await init(box.guard(), { hosts: ['claude'] });
  fs.mkdirSync(box.path('src'));
  for (const cwd of [box.root, box.path('src')])
    expect(await start(cwd)).toMatchObject({ code: 0, stdout: '', stderr: '' });
});
