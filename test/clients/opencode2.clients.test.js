import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../support/scratch.js';
import { opencode, opencode2, opencode2WithPatches } from './rigs/opencode.js';
import {
  expectASubagent,
  expectHistory,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from './story.js';

describe('OpenCode 2', () => {
  test('keeps to the session with write', () => expectTheStory(opencode2, { name: AWKWARD_NAME }));
  test('keeps to the session with patch, wired for the user', () =>
    expectTheStory(opencode2WithPatches, { user: true }));
  test('keeps a subagent in the session', () => expectASubagent(opencode2));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(opencode2));

  test('from a subfolder, follows a redirect, and has the id in its shell', async () => {
    const { box, id } = await guarded(['opencode']);
    box.write('sub/keep', '');
    const file = `../${ROGUE}/artifacts/plan.md`;
    const main = [
      opencode2.write(file, 'A first draft\n'),
      opencode2.edit(file, 'first', 'second'),
      opencode2.read(file),
      opencode2.shell('echo "$ACTIVE_SESSION_ID" > seen'),
    ];
    const run = await play(opencode2, box, {
      cwd: 'sub',
      env: { ACTIVE_SESSION_ID: 'session-stale' },
      prompt: 'Count the otters SCRIPT:main',
      scripts: { main },
    });

    expect(run.saw('main', 3)).toContain('A second draft');
    expect(box.read('sub/seen')).toBe(`${id}\n`);
    await expectHistory(box, 'Count the otters');
  });

  test("carries on a conversation of version 1's, and saves each turn once", async () => {
    const { box } = await guarded(['opencode']);
    await play(opencode, box, { scripts: { main: ['The heron has landed.'] } });
    await play(opencode2, box, { args: ['--continue'], scripts: { main: ['The stork has left.'] } });
    await expectHistory(box, 'The heron has landed.', 'The stork has left.');
  });

  test('has the model warn, and runs its tools, in a clone that lacks the shim', async () => {
    const { box } = await guarded(['opencode']);
    fs.rmSync(box.path('.session-guard/hooks'), { recursive: true });
    const run = await play(opencode2, box, {
      scripts: { main: [opencode2.write('src/app.js', 'export {};\n')] },
    });
    expect(run.saw('main').match(/session-guard is not guarding/g)).toHaveLength(1);
    expect(box.read('src/app.js')).toBe('export {};\n');
  });
});
