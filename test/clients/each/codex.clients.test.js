import { describe, expect, test } from 'vitest';
import { AWKWARD_NAME } from '../../support/scratch.js';
import { codex, codexInCodeMode } from '../rigs/codex.js';
import { addFile, patchOf } from '../rigs/rig.js';
import { expectASubagent, expectOwnership, expectTheStory, guarded, play, ROGUE } from '../story.js';

describe('Codex, in its sandbox', () => {
  test('keeps to the session with direct tools', () => expectTheStory(codex, { name: AWKWARD_NAME }));
  test('keeps to the session in code mode, wired for the user, with no hook server', () =>
    expectTheStory(codexInCodeMode, { user: true, server: false }));
  test('keeps a subagent in the session', () => expectASubagent(codexInCodeMode));
  test('starts, claims in and closes out a session of its own', () => expectOwnership(codex));

  test('has each file of a patch judged on its own, and one refusal stops them all', async () => {
    const { box, id, artifacts } = await guarded(['codex']);
    box.write('old.js', 'one\n');
    const move = '*** Update File: old.js\n*** Move to: new.js\n@@\n-one\n+two\n';
    const main = [
      codex.patch(patchOf(addFile(`${ROGUE}/artifacts/a.md`, 'a\n'), move, addFile('artifacts/b.md', 'b\n'))),
      codex.patch(patchOf(addFile('c.js', 'c\n'), `*** Delete File: sessions/${id}/metadata.json\n`)),
      codex.shell(`apply_patch <<'END'\n${patchOf(addFile(`${ROGUE}/typed.md`, 'typed\n'))}END`),
      codex.shell('touch "$HOME/outside"'),
    ];
    await play(codex, box, { scripts: { main } });

    expect([`${artifacts}/a.md`, `${artifacts}/b.md`, 'new.js'].map((file) => box.read(file))).toEqual([
      'a\n',
      'b\n',
      'two\n',
    ]);
    expect(['old.js', 'c.js', 'artifacts', ROGUE].filter((file) => box.exists(file))).toEqual([]);
    expect(box.activeIds()).toEqual([id]);
    expect(box.exists(`${box.home}/outside`), 'the sandbox is on').toBe(false);
  });

  test('is guarded from a subfolder, and when a command runs outside the workspace', async () => {
    const { box, id, artifacts } = await guarded(['codex']);
    box.write('sub/keep', '');
    const main = [
      codex.write(`../${ROGUE}/artifacts/a.md`, 'a\n'),
      codex.shell(`rm -r '${box.path('sessions')}'`, box.env.TMPDIR),
    ];
    await play(codex, box, { cwd: 'sub', args: ['--add-dir', box.root], scripts: { main } });

    expect(box.activeIds()).toEqual([id]);
    expect(box.read(`${artifacts}/a.md`)).toBe('a\n');
  });
});
