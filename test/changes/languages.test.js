// What a file's language, and the way that it was saved, mean for blame and undo.
import { expect, test } from 'vitest';
import { project } from './engine.js';

/** Ann's edit tool writes the second text, and then Bob's command the third. */
function worked(name, first, anns, bobs) {
  const ws = project({ [name]: first });
  const [change] = ws.agent('ann').write(name, anns);
  ws.agent('bob').around({ tool: 'Bash', command: './script' }, () => ws.box.write(name, bobs));
  const writers = ws.blame(name).map((line) => line.split(':').at(-1));
  return { box: ws.box, writers, undo: () => ws.undoChange(change).conflicts };
}

test.each([
  ['the JSON would no longer parse', 'p.json', '{\n}\n', '{\n  "b": 2\n}\n', '{\n  "a": 1,\n  "b": 2\n}\n'],
  ['the added YAML list went on', 'c.yml', 'a:\n- x\n', 'a:\n- x\nb:\n- y\n', 'a:\n- x\nb:\n- y\n- z\n'],
  [
    'the added TOML table got another key',
    'c.toml',
    '[a]\n',
    '[a]\n[b]\ny = 2\n',
    '[a]\n[b]\ny = 2\nz = 3\n',
  ],
])('an undo is a conflict where %s', (_, name, first, anns, bobs) => {
  const { box, undo } = worked(name, first, anns, bobs);
  expect(undo()).toMatchObject([{ reason: 'changed', by: [{ agent: 'bob' }] }]);
  expect(box.read(name)).toBe(bobs);
});

test.each([
  [
    'a TOML table below a key that the one above has gained',
    'c.toml',
    ['[a]\nx = 1\n[b]\ny = 2\n[c]\n', '[a]\nx = 1\n[c]\n', '[a]\nx = 1\nz = 3\n[c]\n'],
    '[a]\nx = 1\nz = 3\n[b]\ny = 2\n[c]\n',
  ],
  [
    'a BOM at the start of the file',
    'm.cs',
    ['\ufeffusing B;\nusing C;\n', 'using C;\n', 'using A;\nusing C;\n'],
    '\ufeffusing A;\nusing B;\nusing C;\n',
  ],
  [
    'CRLF after what was the last line',
    'c.yml',
    ['a: 1\r\nb: 2', 'a: 1\r\nb: 3', 'a: 1\r\nb: 3\r\nc: 4'],
    'a: 1\r\nb: 2\r\nc: 4',
  ],
  [
    'no line end after the new last line',
    'c.yml',
    ['a: 1\r\nb: 2', 'a: 1\r\nb: 2\r\nc: 3', 'a: 0\r\nb: 2\r\nc: 3'],
    'a: 0\r\nb: 2',
  ],
])('an undo leaves %s', (_, name, texts, expected) => {
  const { box, undo } = worked(name, ...texts);
  expect(undo()).toEqual([]);
  expect(box.read(name)).toBe(expected);
});

test.each([
  [
    'above the first line of a file with a BOM',
    '\ufeffone\ntwo\n',
    '\ufeffnew\none\ntwo\n',
    ['ann', '-', '-'],
  ],
  [
    'below the last line of a CRLF file with no final line end',
    'one\r\ntwo',
    'one\r\ntwo\r\nnew',
    ['-', '-', 'ann'],
  ],
])('a writer gets only the line that it adds %s', (_, first, written, expected) => {
  expect(worked('a.txt', first, written, written).writers).toEqual(expected);
});

test.each([
  ['a wrapped if', 'm.js', 'if (ready) start(a);\n', 'if (ready)\n  start(a)\n'],
  ['a wrapped chain', 'm.js', 'x = (a ?? b).map(f);\n', 'x = (a ?? b)\n  .map(f);\n'],
  ['a rule', 'm.css', 'a>.b{margin:0 -1px}\n', 'a > .b {\n  margin: 0 -1px;\n}\n'],
  ['a pipeline', 'm.sh', 'if a;then\nb|c >out\nfi\n', 'if a; then\n  b | c > out\nfi\n'],
  ['a wrapped signature', 'm.rs', 'fn f(a: u8) {\n  go(a);\n}\n', 'fn f(\n  a: u8,\n) {\n  go(a);\n}\n'],
  ['a joined signature', 'm.rs', 'fn f(\n  a: u8,\n) {\n  go(a);\n}\n', 'fn f(a: u8) {\n  go(a);\n}\n'],
  ['code in a template', 'm.js', 'say(`${all.join(", ")}`);\n', "say(`${all.join(', ')}`);\n"],
  ['a BOM', 'm.cs', 'using A;\n', '\ufeffusing A;\n'],
])('formatting takes no line from its writer: %s', (_, name, typed, formatted) => {
  expect(new Set(worked(name, '', typed, formatted).writers)).toEqual(new Set(['ann']));
});

test.each([
  ['quotes in a shell script', 'm.sh', "rm '$dir'\n", 'rm "$dir"\n'],
  ['the words of a shell command', 'm.sh', 'rm -r $dir /tmp\n', 'rm -r $dir/tmp\n'],
  ['quotes in a Makefile', 'Makefile', "ECHO = echo '$$x'\n", 'ECHO = echo "$$x"\n'],
  ['a selector', 'm.css', 'p .note {}\n', 'p.note {}\n'],
])('a change to %s is no formatting', (_, name, typed, changed) => {
  expect(worked(name, '', typed, changed).writers).toEqual(['bob']);
});
