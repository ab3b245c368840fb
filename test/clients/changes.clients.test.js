import fs from 'node:fs';
import { expect, test } from 'vitest';
import { gitState } from '../changes/engine.js';
import { claude } from './rigs/claude.js';
import { codex, codexInCodeMode } from './rigs/codex.js';
import { patchOf } from './rigs/rig.js';
import { guarded, inOrder, play, recordedChanges } from './story.js';

const APP = 'one\ntwo\nthree\nfour\n';
const LOGO = Buffer.from([0x89, 0x50, 0x00, 0xff, 0x0d, 0x0a]);
const TIDY = `sed -i '/by codex/d' src/app.js
rm notes.txt logo.png src/new.js
chmod -x build.sh
`;

const replace = (file, from, to) => patchOf(`*** Update File: ${file}\n@@\n-${from}\n+${to}\n`);

async function committed(hosts, files) {
  const { box } = await guarded(hosts);
  for (const [name, content] of Object.entries(files)) box.write(name, content);
  fs.chmodSync(box.write('build.sh', 'make\n'), 0o755);
  box.git('add', 'build.sh', ...Object.keys(files));
  box.git('commit', '--quiet', '--message=Files');
  return box;
}

test("Claude Code, Codex and a person share a checkout, and none loses another's work", async () => {
  const box = await committed(['claude', 'codex'], { 'src/app.js': `${APP}five\n`, 'tidy.sh': TIDY });
  const at = inOrder();
  const saveByHand = () => {
    box.write('notes.txt', '\ufeffMy notes\r\nno last line break');
    box.write('logo.png', LOGO);
  };
  const editByHand = () => box.write('src/app.js', box.read('src/app.js').replace('one', 'one by hand'));
  const claudeSteps = [
    claude.read(box.path('src/app.js')),
    claude.edit(box.path('src/app.js'), 'four', 'four by claude'),
    at({ reached: 'edited', wait: 'refused', first: saveByHand }, claude.shell('sh tidy.sh')),
    at({ reached: 'wrecked', wait: 'carried on' }, 'Tidied.'),
  ];
  const codexSteps = [
    at({ wait: 'edited' }, codex.patch(replace('src/app.js', 'two', 'two by codex'))),
    codex.write('src/new.js', 'export {};\n'),
    codex.shell('git reset --hard; touch ran-reset'),
    at(
      { reached: 'refused', wait: 'wrecked', first: editByHand },
      codex.patch(replace('src/app.js', 'five', 'five later')),
    ),
    at({ reached: 'carried on' }, 'Done.'),
  ];
  const [ofClaude, ofCodex] = await Promise.all([
    play(claude, box, { prompt: 'Tidy the project SCRIPT:main', scripts: { main: claudeSteps } }),
    play(codex, box, { prompt: 'Add the export SCRIPT:main', scripts: { main: codexSteps } }),
  ]);

  const wreck = (await recordedChanges(box)).find(({ files }) =>
    files.some(({ kind }) => kind === 'deleted'),
  );
  expect(wreck).toMatchObject({ certainty: 'observed', prompt: 'Tidy the project SCRIPT:main' });
  expect(wreck.agent).toMatch(/^claude-/);
  expect(wreck.files.map(({ kind, path }) => `${kind} ${path}`).sort()).toEqual([
    'deleted logo.png',
    'deleted notes.txt',
    'deleted src/new.js',
    'modified build.sh',
    'modified src/app.js',
  ]);
  expect(box.exists('ran-reset')).toBe(false);
  expect(ofCodex.saw('main', 3)).toContain(
    `claude-${wreck.agent.slice(-8)} has uncommitted changes in src/app.js`,
  );
  const command = `session-guard undo --change ${wreck.id}`;
  expect(ofClaude.saw('main', 3), 'the agent that did it is told').toContain(command);
  expect(ofCodex.saw('main', 4), 'the owner is told at its next call').toContain(command);

  const git = gitState(box.root);
  const undone = await box.sh(command);
  expect(undone.code, undone.stdout + undone.stderr).toBe(0);
  expect(box.read('src/app.js')).toBe('one by hand\ntwo by codex\nthree\nfour by claude\nfive later\n');
  expect(box.read('src/new.js')).toBe('export {};\n');
  expect(box.read('notes.txt')).toBe('\ufeffMy notes\r\nno last line break');
  expect(fs.readFileSync(box.path('logo.png'))).toEqual(LOGO);
  expect(fs.statSync(box.path('build.sh')).mode & 0o777).toBe(0o755);
  expect(gitState(box.root)).toEqual(git);
  const { lines } = (await box.cli(['blame', 'src/app.js', '--json'])).json;
  expect(lines.map(({ agent }) => agent?.split('-')[0])).toEqual([
    undefined,
    'codex',
    undefined,
    'claude',
    'codex',
  ]);
});

test.each([
  ['direct tools', codex],
  ['code mode', codexInCodeMode],
])("in its sandbox, with %s, Codex undoes its own change and nobody else's", async (_, client) => {
  const box = await committed(['codex'], { 'src/app.js': APP, 'notes.txt': 'Notes\n' });
  const main = [
    client.patch(replace('src/app.js', 'two', 'two by codex')),
    () => {
      box.write('src/app.js', box.read('src/app.js').replace('three', 'three by hand'));
      box.write('notes.txt', 'Notes by hand\n');
      return client.shell('session-guard undo notes.txt; touch .git/written');
    },
    client.shell('session-guard undo --agent "codex-$CODEX_THREAD_ID"'),
  ];
  const run = await play(client, box, { prompt: 'Try it SCRIPT:main', scripts: { main } });

  expect(box.exists('.git/written'), 'the sandbox is on').toBe(false);
  expect(run.saw('main', 2)).toContain('may undo only its own');
  expect(box.read('notes.txt')).toBe('Notes by hand\n');
  expect(run.saw('main', 3)).toMatch(/restored\s+src\/app\.js/i);
  expect(box.read('src/app.js')).toBe('one\ntwo\nthree by hand\nfour\n');
  const [edit, byHand, undo, ...rest] = await recordedChanges(box, 'src/app.js');
  expect([byHand.certainty, rest]).toEqual(['outside', []]);
  expect(undo).toMatchObject({ certainty: 'named', agent: edit.agent, tool: 'undo', prompt: edit.prompt });

  await box.cli(['undo', '--change', undo.id]);
  expect(box.read('src/app.js')).toBe('one\ntwo by codex\nthree by hand\nfour\n');
});
