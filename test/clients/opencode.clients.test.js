import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../support/scratch.js';
import { opencode, opencodeWithPatches } from './rigs/opencode.js';
import {
  expectASubagent,
  expectHistory,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from './story.js';

describe('OpenCode', () => {
  test('keeps to the session with write', () => expectTheStory(opencode, { name: AWKWARD_NAME }));
  test('keeps to the session with apply_patch, wired for the user', () =>
    expectTheStory(opencodeWithPatches, { user: true }));
  test('keeps a subagent in the session', () => expectASubagent(opencode));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(opencode));

  test('from a subfolder, follows a redirect, and has the id in its shell and after compaction', async () => {
    const { box, id } = await guarded(['opencode']);
    box.write('sub/keep', '');
    const file = `../${ROGUE}/artifacts/plan.md`;
    const main = [
      opencode.write(file, 'A first draft\n'),
      opencode.edit(file, 'first', 'second'),
      opencode.read(file),
      { ...opencode.shell('echo "$ACTIVE_SESSION_ID" > seen'), tokens: 199_000 },
    ];
    const run = await play(opencode, box, {
      cwd: 'sub',
      env: { ACTIVE_SESSION_ID: 'session-stale' },
      prompt: 'Count the otters SCRIPT:main',
      scripts: { main },
    });

    expect(run.saw('main', 3)).toContain('A second draft');
    expect(box.read('sub/seen')).toBe(`${id}\n`);
    const [system, ...rest] = run.requests.at(-1).body.messages;
    expect(JSON.stringify(rest), 'the conversation was compacted').not.toContain('A first draft');
    expect(system.content).toContain(id);
    await expectHistory(box, 'Count the otters');
  });

  test('warns once and runs its tools in a clone that lacks the shim', async () => {
    const { box } = await guarded(['opencode']);
    fs.rmSync(box.path('.session-guard/hooks'), { recursive: true });
    const run = await play(opencode, box, {
      scripts: { main: [opencode.write('src/app.js', 'export {};\n')] },
    });
    expect(run.stderr.match(/session-guard is not guarding/g)).toHaveLength(1);
    expect(box.read('src/app.js')).toBe('export {};\n');
  });
});
