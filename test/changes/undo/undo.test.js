import fs from 'node:fs';
import { expect, test } from 'vitest';
import { project, tree } from '../engine.js';

const LINES = 'one\ntwo\nthree\n';

function twoAgents(files = { 'a.txt': LINES, 'b.txt': LINES }, options) {
  const ws = project(files, options);
  return { ws, box: ws.box, ann: ws.agent('ann'), bob: ws.agent('bob') };
}

const reasons = ({ conflicts }) =>
  conflicts.map(({ path, reason, by = [] }) => [path, reason, ...by.map((change) => change?.agent)]);

test.each([true, false])('brings back exact bytes, modes, links and odd names (repository: %s)', (git) => {
  const ws = project(
    {
      '.gitattributes': '* text=auto ident\n',
      'crlf.txt': '$Id$\r\nb\r\n',
      'dir/x': 'x',
      'data.bin': Buffer.from([0, 13, 10, 255]),
      empty: '',
    },
    { git, snapshot: false },
  );
  const { box } = ws;
  fs.writeFileSync(
    Buffer.concat([Buffer.from(`${box.root}/latin-`), Buffer.from([0xe9])]),
    Buffer.from([0xe9, 10]),
  );
  ws.sh(
    `echo s > private; chmod 600 private; echo t > tool; chmod 755 tool; ln -s ../outside link; echo q > ':(glob) *"'`,
  );
  const before = tree(box.root);
  const [change] = ws
    .agent('ann')
    .run('rm -r ./*; echo file > dir; mkdir tool; echo inner > tool/inner; ln -s crlf.txt private');
  const wrecked = tree(box.root);
  const undone = ws.undoChange(change);
  expect(undone.conflicts).toEqual([]);
  expect(tree(box.root)).toEqual(before);
  ws.undoChange(undone);
  expect(tree(box.root)).toEqual(wrecked);
});

test('keeps later edits on the very next lines, recorded or not', () => {
  const { ws, box, ann, bob } = twoAgents();
  const [change] = ann.edit('a.txt', 'two', '2');
  bob.edit('a.txt', 'three', '3');
  box.write('a.txt', '1\n2\n3\nno newline');
  ws.undoChange(change);
  expect(box.read('a.txt')).toBe('1\ntwo\n3\nno newline');
  expect(ws.blame('a.txt')).toEqual(['1:-', 'two:-', '3:bob', 'no newline:-']);
});

test.each([
  ['a line put above', 'one\n2\nthree\n', 'one\nnew\n2\nthree\n', 'one\nnew\ntwo\nthree\n'],
  ['a line put below', 'one\n2\nthree\n', 'one\n2\nnew\nthree\n', 'one\ntwo\nnew\nthree\n'],
  ['a line put between', '1\n2\nthree\n', '1\nnew\n2\nthree\n', 'one\nnew\ntwo\nthree\n'],
  ['an edit beside a removal', 'one\nthree\n', '1\nthree\n', '1\ntwo\nthree\n'],
  ['a line added after a cut', 'one\n', 'one\nnew\n', 'one\ntwo\nthree\nnew\n'],
])('puts lines back in their order, with %s', (_, first, later, expected) => {
  const { ws, box, ann, bob } = twoAgents(undefined, { git: false });
  const [change] = ann.write('a.txt', first);
  bob.write('a.txt', later);
  ws.undoChange(change);
  expect(box.read('a.txt')).toBe(expected);
});

test('leaves a file where another changed the same line, says who, and does the rest', () => {
  const { ws, box, ann, bob } = twoAgents();
  const [change] = ann.run('sed -i s/two/2/ a.txt b.txt');
  bob.edit('a.txt', '2', 'II');
  expect(reasons(ws.undoChange(change))).toEqual([['a.txt', 'changed', 'bob']]);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['one\nII\nthree\n', LINES]);
});

test("a new file stays for the sake of another's lines in it", () => {
  const { ws, box, ann, bob } = twoAgents();
  ann.write('new.txt', 'mine\n');
  bob.edit('new.txt', 'mine\n', 'mine\ntheirs\n');
  ws.undoAgent('ann');
  expect(box.read('new.txt')).toBe('theirs\n');
});

test('a deleted file is not put over one that somebody has made since', () => {
  const { ws, box, ann, bob } = twoAgents();
  const [change] = ann.run('rm a.txt');
  bob.write('a.txt', 'fresh\n');
  expect(reasons(ws.undoChange(change))).toEqual([['a.txt', 'changed', 'bob']]);
  expect(box.read('a.txt')).toBe('fresh\n');
});

test('follows a rename, and takes one back with the edits made since', () => {
  const { ws, box, ann, bob } = twoAgents({ 'a.txt': LINES });
  const [edit] = ann.edit('a.txt', 'one', '1');
  const [move] = bob.run('mv a.txt z.txt');
  ann.edit('z.txt', 'three', '3');
  ws.undoChange(edit);
  expect(box.read('z.txt')).toBe('one\ntwo\n3\n');
  ws.undoChange(move);
  expect([box.exists('z.txt'), ws.blame('a.txt')]).toEqual([false, ['one:-', 'two:-', '3:ann']]);
});

test('a move over another file is taken back to both', () => {
  const { ws, box, ann } = twoAgents({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  ann.run('mv a.txt b.txt');
  ws.undoLast(['b.txt']);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['a\n', 'b\n']);
});

test('a second undo of the same change does nothing', () => {
  const { ws, ann, bob } = twoAgents();
  const [change] = ann.edit('a.txt', 'two', '2');
  ws.undoChange(change);
  bob.edit('a.txt', 'one', '1');
  expect(ws.undoChange(change)).toMatchObject({ restored: [], conflicts: [] });
});

test("by path it takes the last change that was on record, and keeps the person's unrecorded edit", () => {
  const { ws, box, ann } = twoAgents();
  ann.edit('a.txt', 'one', '1');
  ann.edit('a.txt', 'two', '2');
  fs.appendFileSync(box.path('a.txt'), 'by hand\n');
  fs.rmSync(box.path('b.txt'));
  ws.undoLast(['a.txt', 'b.txt']);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['1\ntwo\nthree\nby hand\n', LINES]);
  expect(() => ws.undoLast(['never.txt'])).toThrow('No change to never.txt is recorded');
});

test("by agent it takes its and its subagents' uncommitted work, and leaves what is shared", () => {
  const { ws, box, ann, bob } = twoAgents();
  ann.edit('a.txt', 'one', 'committed');
  ws.sh('git commit -qam One');
  ann.edit('a.txt', 'two', '2');
  bob.edit('a.txt', 'three', '3');
  ws.agent('helper', 'ann').write('new.txt', 'x\n');
  const end = bob.begin({ tool: 'Bash', command: 'npm test' });
  const [shared] = ann.run('echo who >> b.txt');
  end();
  expect(ws.undoAgent('ann').shared.map(({ id }) => id)).toEqual([shared.id]);
  expect([box.read('a.txt'), box.exists('new.txt'), box.read('b.txt')]).toEqual([
    'committed\ntwo\n3\n',
    false,
    `${LINES}who\n`,
  ]);
});

test('by agent it leaves the part of a change that was committed', () => {
  const { ws, box, ann } = twoAgents();
  ann.write('a.txt', '1\ntwo\n3\n');
  ws.sh(
    `git update-index --cacheinfo 100644,$(printf '1\ntwo\nthree\n' | git hash-object -w --stdin),a.txt; git commit -qm Part`,
  );
  ws.undoAgent('ann');
  expect(box.read('a.txt')).toBe('1\ntwo\nthree\n');
});

test("an agent may undo its subagent's change and nobody else's", () => {
  const { ws, box, ann, bob } = twoAgents();
  const [change] = ws.agent('helper', 'ann').edit('a.txt', 'two', '2');
  expect(() => ws.undoChange(change, { by: bob.identity })).toThrow('An agent may undo only its own');
  expect(box.read('a.txt')).toBe('one\n2\nthree\n');
  ws.undoChange(change, { by: ann.identity });
  expect(ws.summary().at(-1)).toBe('named ann modified:a.txt');
});

test('a dry run says the same and writes nothing', () => {
  const { ws, box, ann } = twoAgents();
  const [change] = ann.run('rm a.txt');
  const before = [tree(box.root), tree(ws.record.store)];
  const planned = ws.undoChange(change, { dryRun: true });
  expect([tree(box.root), tree(ws.record.store)]).toEqual(before);
  expect(ws.undoChange(change).restored).toEqual(planned.restored);
});

test('a file over 10 MB is listed, and is neither restored nor overwritten', () => {
  const { ws, box, ann } = twoAgents();
  const [grown] = ann.run('truncate -s 11M a.txt');
  expect(reasons(ws.undoChange(grown))).toEqual([['a.txt', 'cannot-store']]);
  const [removed] = ann.run('rm a.txt');
  expect(reasons(ws.undoChange(removed))).toEqual([['a.txt', 'not-kept']]);
  expect(box.exists('a.txt')).toBe(false);
});

test('never writes through a link that has replaced a folder', () => {
  const { ws, box, ann, bob } = twoAgents({ 'src/a.txt': LINES });
  const [change] = ann.run('rm -r src');
  bob.run('mkdir ../elsewhere; ln -s ../elsewhere src');
  expect(reasons(ws.undoChange(change))).toEqual([['src/a.txt', 'in-the-way']]);
  expect(fs.readdirSync(box.path('../elsewhere'))).toEqual([]);
});

test.each(['recorded', 'not recorded'])(
  'a change that was taken back is not taken back again over a later edit that is %s',
  (later) => {
    const ws = project({ 'a.txt': '1\n2\n3\n' });
    const [change] = ws.agent('ann').edit('a.txt', '2', 'two');
    ws.undoChange(change);
    if (later === 'recorded') ws.agent('bob').edit('a.txt', '2', 'deux');
    else ws.box.write('a.txt', '1\ndeux\n3\n');
    expect(ws.undoChange(change, { dryRun: true }).restored).toEqual([]);
    ws.undoAgent('ann');
    expect(ws.box.read('a.txt')).toBe('1\ndeux\n3\n');
  },
);

test('a file that is saved while its undo awaits approval is left as it is', () => {
  const { ws, box, ann } = twoAgents();
  const [change] = ann.edit('a.txt', 'one', '1');
  const outcome = ws.undoChange(change, { approve: () => box.write('a.txt', 'by hand\n') });
  expect([reasons(outcome), box.read('a.txt')]).toEqual([[['a.txt', 'changed', undefined]], 'by hand\n']);
});

test.each([
  ['deletes an untracked file', 'rm notes.txt data.bin'],
  ['puts back the committed text', `printf '${LINES}' > a.txt`],
  ['deletes a file, and later writes it anew', 'rm notes.txt', 'echo other > notes.txt'],
  ['puts back the committed text, and later adds to it', `printf '${LINES}' > a.txt`, 'echo four >> a.txt'],
  ['overwrites a binary file', 'printf "\\0new" > data.bin'],
])("the person's work comes back if an agent %s", (_, ...commands) => {
  // Without a first snapshot, that work is older than the record.
  for (const options of [{ snapshot: false }, { snapshot: true }, { snapshot: false, git: false }]) {
    const { ws, box, ann } = twoAgents(undefined, options);
    box.write('notes.txt', 'Call the bank\n');
    box.write('data.bin', Buffer.from([0, 1, 2]));
    box.write('a.txt', LINES.replace('two', 'two and a half'));
    const before = tree(box.root);
    for (const command of commands) ann.run(command);
    expect(ws.undoAgent('ann').conflicts).toEqual([]);
    expect([options, tree(box.root)]).toEqual([options, before]);
  }
});
