import fs from 'node:fs';
import { expect, test } from 'vitest';
import { readForgotten, saveMarker } from '../../../src/history/forgotten/markers.js';
import { changes, undo } from '../../../src/index.js';
import { project } from '../../changes/engine.js';
import { conversation, KEY, workspace } from '../../continuity/support.js';
import { dataOf } from './support.js';

const KEY_LINE = 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj';

/** The files changed outside any session, by path. */
function filesOf(box, options) {
  const { files, diffs, reviews } = dataOf(box, options).unfiledChanges;
  const rows = reviews[0].groups.flatMap((group) =>
    group.rows.map((row) => ({ ...row, state: group.state })),
  );
  return Object.fromEntries(
    files.map((file, index) => {
      const edits = file.edits.map((edit) => ({ ...edit, diff: diffs[edit.diff] }));
      const row = rows.find((other) => other.file === index);
      return [file.path, { ...row, ...file, edits, diff: diffs[row.diff] }];
    }),
  );
}

test('a session has its words and diffs only on request, and its paths and authors always', async () => {
  const { box } = await workspace();
  await (await conversation(box, 'one', `Add retries ${KEY}`, 'Added them.')).write('retry.js', 'again();\n');
  const plain = dataOf(box, {});
  expect(JSON.stringify(plain)).not.toMatch(/Add retries|Added them|again\(/);
  expect(plain.sessions[0].changed.files).toMatchObject([
    {
      path: 'retry.js',
      edits: [
        {
          author: { agents: ['claude-one'], certainty: 'named' },
          lines: { added: 1, removed: 0 },
          undo: { state: 'possible' },
        },
      ],
    },
  ]);
  expect(JSON.stringify(dataOf(box, { conversations: true }))).not.toContain('again(');
  expect(dataOf(box).sessions[0]).toMatchObject({
    exchanges: [{ agent: 'claude-one', asked: 'Add retries [masked]', answer: { text: 'Added them.' } }],
    agents: [{ name: 'claude-one', task: 'Add retries [masked]' }],
    changed: {
      prompts: ['Add retries [masked]'],
      files: [{ edits: [{ prompt: 0, diff: 0 }] }],
      diffs: [{ text: '@@ -0,0 +1,1 @@\n+again();\n', linesLeft: 0 }],
    },
  });
});

test('what the page says of an undo is what undo then does', async () => {
  const { box, agent, look } = project({ 'a.txt': '1\n2\n3\n' });
  agent('ann').edit('a.txt', '1', 'one');
  agent('ann').edit('a.txt', '2', 'two');
  agent('bob').edit('a.txt', 'two', 'deux');
  agent('bob').run(`echo x > "it's new"; echo y > ./-dash`);
  box.write('a.txt', 'one\ndeux\nthree\n');
  look();
  const { 'a.txt': file, "it's new": quoted, '-dash': dashed } = filesOf(box);
  const [first, second, third] = file.edits;
  expect(file.authors.map(({ agents, certainty }) => `${agents} ${certainty}`)).toEqual([
    'ann named',
    'bob named',
    ' outside',
  ]);
  expect(first.undo).toEqual({ state: 'possible', command: `session-guard undo --change ${first.id}` });
  expect(second.undo).toEqual({
    state: 'conflict',
    why: `bob has since changed the same lines (change ${third.id})`,
  });
  expect((await undo(box.guard(), { change: second.id })).conflicts).toHaveLength(1);
  expect(dashed.edits[0].undo.command).toMatch(/ :\/-dash$/);
  expect((await box.sh(quoted.edits[0].undo.command)).code).toBe(0);
  expect([box.exists("it's new"), box.exists('-dash')]).toEqual([false, true]);

  const { change } = await undo(box.guard(), { change: first.id });
  expect(filesOf(box)['a.txt'].edits[0].undo).toEqual({ state: 'done', by: change });
  expect(filesOf(box)["it's new"].state).toBe('gone');
  await undo(box.guard(), { change });
  expect(filesOf(box)['a.txt'].edits[0].undo.state).toBe('possible');
  box.write('.session-guard/config.json', { changes: false });
  expect(filesOf(box)['a.txt'].edits[0].undo).toEqual({ state: 'recording-off' });
});

test('binary, deleted, renamed, pruned, long and huge files each say what they are', () => {
  const lines = (count) => Array.from({ length: count }, (_, index) => `line ${index}\n`).join('');
  const { box, agent, record, changes: logged } = project({ old: 'a\nb\n', gone: 'bye\n', pruned: 'was\n' });
  const ann = agent('ann');
  ann.edit('old', 'a', 'A');
  ann.run('mv old new; rm gone; printf "\\0\\1" > logo.png; head -c 5000000 /dev/zero > huge');
  ann.write('long', lines(3000));
  ann.write('pruned', 'is\n');
  const lost = logged().at(-1).files[0].before.slice(-40);
  fs.rmSync(`${record.store}/objects/${lost.slice(0, 2)}/${lost.slice(2)}`);
  const files = filesOf(box);
  expect(Object.keys(files).sort()).toEqual(['gone', 'huge', 'logo.png', 'long', 'new', 'pruned']);
  expect(files.new).toMatchObject({
    kind: 'renamed',
    from: 'old',
    edits: [
      { kind: 'modified', undo: { state: 'possible' } },
      { kind: 'renamed', undo: { state: 'possible', otherFiles: 3 } },
    ],
  });
  expect(files.gone).toMatchObject({ kind: 'deleted', edits: [{ undo: { state: 'possible' } }] });
  expect(files['logo.png'].edits[0].diff.text).toBe('binary, 0 -> 2 bytes\n');
  expect(files.huge.edits[0]).toMatchObject({ bytes: 5_000_000, undo: { state: 'unchecked' } });
  expect(files.pruned.edits[0]).toMatchObject({
    // The commit still has the bytes that the record lost.
    diff: { text: '@@ -1,1 +1,1 @@\n-was\n+is\n' },
    undo: { why: 'its earlier bytes were not kept' },
  });
  const { text, linesLeft } = files.long.edits[0].diff;
  expect([text.length <= 20_000, text.match(/^\+line/gm).length + linesLeft]).toEqual([true, 3000]);
  expect(files.long.command).toBe('session-guard changes --diff :/long');
});

test('a secret of several lines stays masked when a diff shows only its middle, as does a forgotten text', () => {
  const key = (line) => [
    '-----BEGIN PRIVATE KEY-----',
    ...Array(8).fill(KEY_LINE),
    line,
    ...Array(8).fill(KEY_LINE),
    '-----END PRIVATE KEY-----',
  ];
  const forms = (line) => ({
    plain: key(line).join('\n'),
    'key.js': key(line)
      .map((part) => `"${part}\\n" +`)
      .join('\n'),
    'app.yml': `password: |\n  ${line}\n  ${KEY_LINE}\nname: app\n`,
    notes: `Project Nightingale ${line.length}\n`,
  });
  const { box, agent } = project(forms(`${KEY_LINE}a`));
  for (const [name, text] of Object.entries(forms(`${KEY_LINE}bb`))) agent('ann').write(name, `${text}\n`);
  expect(JSON.stringify(changes(box.guard(), { diff: true }))).not.toContain(KEY_LINE);
  saveMarker(box.guard().workspace, { text: 'Nightingale' }, new Date());
  const shown = JSON.stringify(filesOf(box));
  expect(shown).toContain(`+Project ${readForgotten(box.guard().workspace).blank('Nightingale')} 66`);
  expect(shown).not.toMatch(new RegExp(`${KEY_LINE}|Nightingale`));
});

test('past its limits the page keeps the latest, and counts the rest', () => {
  const { box, record } = project();
  const entry = (index, path) => ({
    id: `c${index}`,
    at: new Date(Date.now() - 9000 + index).toISOString(),
    certainty: 'outside',
    files: [{ path, after: `100644:${String(index).padStart(40, 'f')}` }],
  });
  const log = Array.from({ length: 1160 }, (_, index) =>
    entry(index, index < 1100 ? `file-${index}` : 'hot'),
  );
  fs.writeFileSync(
    `${record.store}/log/2099-01-01.jsonl`,
    log.map((line) => `${JSON.stringify(line)}\n`).join(''),
  );
  const { files, editsLeft } = dataOf(box).unfiledChanges;
  expect([files.length, editsLeft, files[1].path]).toEqual([1000, 101, 'file-1099']);
  expect([files[0].edits.length, files[0].editsLeft, files[0].edits.at(-1).id]).toEqual([50, 10, 'c1159']);
  expect(files.at(-1)).toMatchObject({
    command: 'session-guard changes --diff :/file-101',
    edits: [{ undo: { state: 'unchecked' } }],
  });
  expect(dataOf(box, { since: '2098-01-01' }).unfiledChanges).toBeUndefined();
});

test('a damaged record of changes is said, and the rest of the report is written', () => {
  const { box, record } = project();
  fs.writeFileSync(`${record.store}/format`, '?');
  expect(dataOf(box).changesError).toMatch(/format is damaged/);
});

test('each answer stays with its own question, and the one given last comes first', async () => {
  const { box } = await workspace();
  const slow = await conversation(box, 'slow', 'Port the parser');
  await conversation(box, 'quick', 'Fix a typo', 'Fixed.');
  await slow.say({ role: 'assistant', text: 'Ported.', at: new Date(Date.now() + 1000).toISOString() });
  expect(dataOf(box).sessions[0]).toMatchObject({
    exchanges: [
      { asked: 'Port the parser', answer: { text: 'Ported.' } },
      { asked: 'Fix a typo', answer: { text: 'Fixed.' } },
    ],
    prompts: 2,
  });
});
