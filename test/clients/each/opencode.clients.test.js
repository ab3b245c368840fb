import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { opencode, opencode2, opencode2WithPatches, opencodeWithPatches } from '../rigs/opencode.js';
import {
  expectASubagent,
  expectHistory,
  expectOwnership,
  expectTheStory,
  guarded,
  play,
  ROGUE,
} from '../story.js';

describe.each([
  {
    version: 1,
    client: opencode,
    withPatches: opencodeWithPatches,
    summary: [],
    warnings: (run) => run.stderr,
  },
  {
    version: 2,
    client: opencode2,
    withPatches: opencode2WithPatches,
    // It asks for a compaction's summary as a step of the conversation, and wants this heading.
    summary: ['## Objective\n- Go on.'],
    // It gives a plugin no screen, so the model is asked to pass a warning on.
    warnings: (run) => run.saw('main'),
  },
])('OpenCode $version', ({ client, withPatches, summary, warnings }) => {
  test('keeps to the session with write', () => expectTheStory(client, { name: AWKWARD_NAME }));
  test('keeps to the session with patches, wired for the user, with no hook server', () =>
    expectTheStory(withPatches, { user: true, server: false }));
  test('keeps a subagent in the session', () => expectASubagent(client));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(client));

  test('from a subfolder, follows a redirect, and has the id in its shell and after compaction', async () => {
    const { box, id } = await guarded(['opencode']);
    box.write('sub/keep', '');
    const file = `../${ROGUE}/artifacts/plan.md`;
    const main = [
      client.write(file, 'A first draft\n'),
      client.edit(file, 'first', 'second'),
      client.read(file),
      { ...client.shell('echo "$ACTIVE_SESSION_ID" > seen'), tokens: 199_000 },
      ...summary,
    ];
    const run = await play(client, box, {
      cwd: 'sub',
      env: { ACTIVE_SESSION_ID: 'session-stale' },
      prompt: 'Count the otters SCRIPT:main',
      scripts: { main },
    });

    expect(run.saw('main', 3)).toContain('A second draft');
    expect(box.read('sub/seen')).toBe(`${id}\n`);
    await expectHistory(box, 'Count the otters');
    const [system, ...rest] = run.requests.at(-1).body.messages;
    expect(JSON.stringify(rest), 'the conversation was compacted').not.toContain('A first draft');
    expect(system.content).toContain(id);
  });

  test('warns once and runs its tools in a clone that lacks the shim', async () => {
    const { box } = await guarded(['opencode']);
    fs.rmSync(box.path('.session-guard/hooks'), { recursive: true });
    const run = await play(client, box, { scripts: { main: [client.write('src/app.js', 'export {};\n')] } });
    expect(warnings(run).match(/session-guard is not guarding/g)).toHaveLength(1);
    expect(box.read('src/app.js')).toBe('export {};\n');
  });
});

test("OpenCode 2 carries on a conversation of version 1's, and saves each turn once", async () => {
  const { box } = await guarded(['opencode']);
  await play(opencode, box, { scripts: { main: ['The heron has landed.'] } });
  await play(opencode2, box, { args: ['--continue'], scripts: { main: ['The stork has left.'] } });
  await expectHistory(box, 'The heron has landed.', 'The stork has left.');
});
