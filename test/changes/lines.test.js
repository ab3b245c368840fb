// Who owns a line and what its undo gives, through the recorder and real git.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { lostWork, uncommittedWork } from '../../src/changes/ownership.js';
import { project } from './engine.js';

const fn = (name, body = `return ${name}Of(input);`) =>
  `function ${name}(input) {\n  if (!input) {\n    return null;\n  }\n  ${body}\n}\n`;
const documented = (name) => `/**\n * The ${name}.\n */\n${fn(name)}`;
const module = (...parts) => parts.join('\n');

function team(files, options) {
  const ws = project(files, options);
  const [ann, bob] = [ws.agent('ann'), ws.agent('bob')];
  /** A command, such as a formatter, that leaves a file with this text. */
  const script = (agent, name, text) =>
    agent.around({ tool: 'Bash', command: './script' }, () => ws.box.write(name, text));
  const owners = () =>
    uncommittedWork(ws.record, [''])
      .map(({ agent, lines }) => [agent, ...lines.map(({ line }) => line)])
      .sort();
  const writers = (name) =>
    ws
      .blame(name)
      .map((line) => line.split(':').at(-1))
      .join(' ');
  return { ws, box: ws.box, ann, bob, script, owners, writers };
}

describe('undo', () => {
  test('puts a removed function back whole, beside one that was written in its place', () => {
    const { ws, box, ann, bob } = team({ 'm.js': module(fn('first'), fn('old'), fn('last')) });
    ann.write('m.js', module(fn('first'), fn('last')));
    bob.write('m.js', module(fn('first'), fn('fresh'), fn('last')));
    expect(ws.undoAgent('ann').conflicts).toEqual([]);
    expect(box.read('m.js')).toBe(module(fn('first'), fn('old'), fn('fresh'), fn('last')));
  });

  test.each(['undoChange', 'undoAgent'])(
    '%s leaves a line that another agent removed and wrote again',
    (how) => {
      const { ws, box, ann, bob } = team({ 'm.js': fn('price') });
      const [change] = ann.edit('m.js', 'priceOf(input)', 'priceOf(input, TAX)');
      bob.edit('m.js', 'priceOf(input, TAX)', 'priceOf(input)');
      const [retyped] = bob.edit('m.js', 'priceOf(input)', 'priceOf(input, TAX)');
      const { conflicts } = ws[how](how === 'undoAgent' ? 'ann' : change);
      expect(conflicts).toMatchObject([{ reason: 'changed', by: [{ id: retyped.id }] }]);
      expect(box.read('m.js')).toContain('TAX');
    },
  );

  test('takes back a line that the agent itself removed and wrote again', () => {
    const { ws, box, ann, bob } = team({ 'm.js': module(fn('price'), fn('last')) });
    ann.edit('m.js', 'priceOf(input)', 'priceOf(input, TAX)');
    ann.edit('m.js', 'priceOf(input, TAX)', 'priceOf(input)');
    ann.edit('m.js', 'priceOf(input)', 'priceOf(input, TAX)');
    bob.edit('m.js', 'lastOf', 'finalOf');
    expect(ws.undoAgent('ann').conflicts).toEqual([]);
    expect(box.read('m.js')).toBe(module(fn('price'), fn('last', 'return finalOf(input);')));
  });

  test('leaves a constant outside the comment that it stood above', () => {
    const { ws, box, ann } = team({ 'm.js': documented('old') });
    ann.write('m.js', module(documented('fresh'), documented('old')));
    box.write('m.js', module(documented('fresh'), `const LIMIT = 5;\n${documented('old')}`));
    ws.undoLast(['m.js']);
    expect(box.read('m.js')).toBe(`const LIMIT = 5;\n${documented('old')}`);
  });

  test.each([
    ['both neighbours of a removal were rewritten', 'a.txt', 'one\ntwo\nthree\n', 'one\nthree\n', '1\n3\n'],
    [
      'a line was put into the added function',
      'm.js',
      fn('a'),
      module(fn('a'), fn('b')),
      module(fn('a'), fn('b', 'log();\n  return bOf(input);')),
    ],
    [
      'the added function was continued',
      'm.py',
      'def a():\n    x()\n',
      'def a():\n    x()\n\ndef b():\n    y()\n',
      'def a():\n    x()\n\ndef b():\n    y()\n    z()\n',
    ],
    [
      'the added function was decorated',
      'm.py',
      'def a(): ...\n',
      'def b(): ...\n\ndef a(): ...\n',
      '@cached\ndef b(): ...\n\ndef a(): ...\n',
    ],
    [
      "the block's only other statement went",
      'm.py',
      'def a():\n    x()\n',
      'def a():\n    x()\n    y()\n',
      'def a():\n    y()\n',
    ],
    [
      'a list went on after the added item',
      'p.json',
      '{\n  "a": 1\n}\n',
      '{\n  "a": 1,\n  "b": 2\n}\n',
      '{\n  "a": 1,\n  "b": 2,\n  "c": 3\n}\n',
    ],
  ])('is a conflict where %s', (_, name, first, anns, bobs) => {
    const { ws, box, ann, bob, script } = team({ [name]: first });
    const [change] = script(ann, name, anns);
    script(bob, name, bobs);
    expect(ws.undoChange(change).conflicts).toMatchObject([{ reason: 'changed', by: [{ agent: 'bob' }] }]);
    expect(box.read(name)).toBe(bobs);
  });

  test('follows an edit through a formatter, a move and other line ends', () => {
    const { ws, box, ann, bob, script } = team({ 'm.js': module(fn('a'), fn('b'), fn('c')) });
    const [change] = ann.edit('m.js', 'return aOf(input);', "return other('a',input)");
    const edited = fn('a', 'return other(\n    "a",\n    input,\n  );');
    script(bob, 'm.js', module(edited, fn('b'), fn('c')));
    script(bob, 'm.js', module(fn('b'), fn('c'), edited));
    script(bob, 'm.js', box.read('m.js').replaceAll('\n', '\r\n'));
    ws.undoChange(change);
    expect(box.read('m.js')).toBe(module(fn('b'), fn('c'), fn('a')).replaceAll('\n', '\r\n'));
  });

  test("by agent it takes back the formatting of committed lines, and leaves that of another's work", () => {
    const { ws, box, ann, bob, script, owners } = team({ 'm.js': 'one()\n' });
    ann.write('m.js', 'one()\ntwo()\n');
    script(bob, 'm.js', 'one();\ntwo();\n');
    expect(owners()).toEqual([
      ['ann', 2],
      ['bob', 1],
    ]);
    ws.undoAgent('bob');
    expect(box.read('m.js')).toBe('one()\ntwo();\n');
  });

  test('takes back a move of many files to new names, with the edits made since', () => {
    const texts = Array.from({ length: 25 }, (_, index) => {
      const steps = ['load', 'check', 'save'].map((verb) => `${verb}${index}(input);`);
      return `import './old';\n${fn(`f${index}`, steps.join('\n  '))}`;
    });
    const { ws, box, ann, bob } = team(
      Object.fromEntries(texts.map((text, index) => [`m${index}.js`, text])),
    );
    const [change] = ann.run('for f in m*.js; do sed s/old/new/ $f > new-$f; rm $f; done');
    bob.edit('new-m7.js', 'save7', 'store7');
    expect(ws.undoChange(change).conflicts).toEqual([]);
    expect(box.read('m7.js')).toBe(texts[7].replace('save7', 'store7'));
    expect(fs.existsSync(box.path('new-m7.js'))).toBe(false);
  });

  test('takes back the renaming of a recursive function, around a later edit inside it', () => {
    const steps = ['open', 'read', 'parse', 'check', 'close'].map((verb) => `${verb}(input);`).join('\n  ');
    const walker = (name) => fn(name, `${steps}\n  return ${name}(input.next);`);
    const { ws, box, ann, bob, script } = team({ 'm.js': walker('walk') });
    const [change] = script(ann, 'm.js', walker('visit'));
    bob.edit('m.js', 'parse(input)', 'parse(input, strict)');
    expect(ws.undoChange(change).conflicts).toEqual([]);
    expect(box.read('m.js')).toBe(walker('walk').replace('parse(input)', 'parse(input, strict)'));
  });

  test('an empty file that is removed while another is made is no rename', () => {
    const { ws, box, ann, bob } = team({ 'old/__init__.py': '' });
    ann.run('rm -r old; mkdir new; touch new/__init__.py');
    bob.write('new/__init__.py', 'import os\n');
    ws.undoAgent('ann');
    expect([box.read('old/__init__.py'), box.read('new/__init__.py')]).toEqual(['', 'import os\n']);
  });
});

describe('a writer', () => {
  test('keeps its lines when many files are moved and edited at once', () => {
    const names = Array.from({ length: 25 }, (_, index) => `old/m${index}.js`);
    const { ann, bob, writers } = team(
      Object.fromEntries(names.map((name, index) => [name, `import './old';\n${fn(`f${index}`)}`])),
    );
    ann.edit('old/m7.js', 'f7Of', 'other');
    bob.run('mv old new; sed -i s/old/new/ new/*');
    expect(writers('new/m7.js')).toBe('bob - - - - ann -');
  });

  test.each([
    ['semicolons and quotes', 'm.js', "say('it\\'s')\n", 'say("it\'s");\n'],
    ['an arrow and a key', 'm.ts', "map(x => ({'a':x}))\n", 'map((x) => ({ a: x }));\n'],
    ['a wrapped result', 'm.js', 'return first && second\n', 'return (\n  first &&\n  second\n);\n'],
    ['joined lines', 'm.js', 'call(\n  a,\n  b,\n)\n', 'call(a, b);\n'],
    ['a wrapped import', 'm.py', 'from a import b, c\n', 'from a import (\n    b,\n    c,\n)\n'],
    ['a wrapped condition', 'm.py', 'if a and b:\n    go()\n', 'if (\n    a\n    and b\n):\n    go()\n'],
    ['a continuation line', 'm.py', 'go(\n  a,\n)\n', 'go(\n    a,\n)\n'],
    [
      'aligned fields',
      'm.go',
      'type T struct {\n  A int\n  Long string\n}\n',
      'type T struct {\n\tA    int\n\tLong string\n}\n',
    ],
    [
      'lifetimes',
      'm.rs',
      "fn f<'a>(a:&'a str,b:&'a str){}\n",
      "fn f<'a>(\n    a: &'a str,\n    b: &'a str,\n) {\n}\n",
    ],
    ["an arm's braces", 'm.rs', 'Some(x) => go(x),\n', 'Some(x) => {\n    go(x)\n}\n'],
  ])('keeps a line through formatting: %s', (_, name, typed, formatted) => {
    const { ann, bob, script, writers, owners } = team({});
    ann.write(name, typed);
    script(bob, name, formatted);
    expect(new Set(writers(name).split(' '))).toEqual(new Set(['ann']));
    expect(owners().map(([agent]) => agent)).toEqual(['ann']);
  });

  test.each([
    ['space in a string', 'm.js', 'say("a b");\n', 'say("a  b");\n', 'bob'],
    ['space in a template', 'm.js', 'say(`\n a\n`);\n', 'say(`\n   a\n`);\n', 'ann bob ann'],
    ['precedence', 'm.js', 'x = a + b * c;\n', 'x = (a + b) * c;\n', 'bob'],
    ['a call', 'm.js', 'x = go;\n', 'x = go();\n', 'bob'],
    ['a tuple', 'm.py', 'x = (1)\n', 'x = (1,)\n', 'bob'],
    ['indentation in Python', 'm.py', 'if a:\n    b()\nc()\n', 'if a:\n    b()\n    c()\n', 'ann ann bob'],
    ['indentation in YAML', 'c.yml', 'a:\nb: 1\n', 'a:\n  b: 1\n', 'ann bob'],
    ['indentation in a Makefile', 'Makefile', 'all:\n    cc\n', 'all:\n\tcc\n', 'ann bob'],
  ])('loses a line to a command that changes %s', (_, name, typed, changed, expected) => {
    const { ann, bob, script, writers } = team({});
    ann.write(name, typed);
    script(bob, name, changed);
    expect(writers(name)).toBe(expected);
  });

  test('loses a line to an edit tool, whatever it changes, and stays a contributor until the text is committed', () => {
    const { ws, ann, bob, writers, owners } = team({ 'm.js': 'zero()\n' });
    ann.write('m.js', 'zero()\none()\ntwo()\n');
    bob.edit('m.js', 'one()', 'one();');
    expect([writers('m.js'), owners()]).toEqual([
      '- bob ann',
      [
        ['ann', 2, 3],
        ['bob', 2],
      ],
    ]);
    ws.sh('git commit -qam Work');
    bob.edit('m.js', 'two()', 'three()');
    expect(owners()).toEqual([['bob', 3]]);
  });

  test('is told of the loss of a line that was formatted since', () => {
    const { ws, ann, bob, script } = team({ 'm.js': 'one();\n' });
    ann.write('m.js', 'one();\ntwo()\n');
    script(bob, 'm.js', 'one();\ntwo();\n');
    const lost = lostWork(ws.record, bob.run('git checkout -- .'), 'bob');
    expect(lost).toMatchObject([{ agent: 'ann', how: 'reverted', lines: [{ line: 2, text: 'two();' }] }]);
  });

  test.each(['at once', 'by a cut and a paste'])('keeps a block that is moved %s', (how) => {
    const { ws, ann, bob } = team({ 'm.js': module(fn('a'), fn('b')) });
    ann.write('m.js', module(fn('mine'), fn('a'), fn('b')));
    if (how !== 'at once') bob.write('m.js', module(fn('a'), fn('b')));
    bob.write('m.js', module(fn('a'), fn('b'), fn('mine')));
    expect(
      ws
        .blame('m.js')
        .slice(-6)
        .filter((line) => !line.endsWith(':ann')),
    ).toEqual([]);
  });
});

describe('with git', () => {
  const LINES = 'one\ntwo\nthree\nfour\nfive\n';

  test.each(['false', 'true'])(
    "work that was stashed during another's commit is still its writer's (autocrlf %s)",
    (crlf) => {
      const { ws, box, ann, bob, writers } = team({ 'a.txt': LINES });
      box.git('config', 'core.autocrlf', crlf);
      ann.edit('a.txt', 'one', 'first');
      ann.run('git stash -q');
      bob.edit('a.txt', 'five', 'last');
      bob.run('git commit -qam Last');
      ann.run('git stash pop -q');
      expect(writers('a.txt')).toBe('ann - - - bob');
      ws.undoAgent('ann');
      ws.undoAgent('bob');
      expect(box.read('a.txt').replaceAll('\r', '')).toBe('one\ntwo\nthree\nfour\nlast\n');
    },
  );

  test('a pop that conflicts keeps both writers', () => {
    const { ws, ann, bob } = team({ 'a.txt': LINES });
    ann.edit('a.txt', 'two', 'hers');
    ann.run('git stash -q');
    bob.edit('a.txt', 'two', 'his');
    bob.run('git commit -qam His');
    ann.run('git stash pop -q || true');
    expect(ws.blame('a.txt').filter((line) => !line.endsWith('-'))).toEqual(['his:bob', 'hers:ann']);
  });

  test('a removal that was stashed, popped and committed stays', () => {
    const { ws, box, ann, bob } = team({ 'a.txt': LINES });
    ann.edit('a.txt', 'one\n', '');
    ann.run('git stash -q');
    bob.run('git commit -q --allow-empty -m Other');
    ann.run('git stash pop -q');
    ann.run('git commit -qam Removal');
    bob.edit('a.txt', 'five', 'last');
    bob.run('git stash -q');
    bob.run('git stash pop -q');
    expect(ws.undoAgent('ann').restored).toEqual([]);
    expect(box.read('a.txt')).toBe('two\nthree\nfour\nlast\n');
  });

  test('work that was committed through a filter is committed', () => {
    const { ws, box, ann, bob, owners } = team({ '.gitattributes': '*.txt filter=rot\n' });
    for (const side of ['clean', 'smudge']) box.git('config', `filter.rot.${side}`, 'tr a-z n-za-m');
    ann.write('a.txt', LINES);
    ann.run('git add a.txt');
    bob.edit('a.txt', 'five', 'the last');
    ann.run('git commit -qm Work');
    expect(owners()).toEqual([['bob', 5]]);
    expect(ws.undoAgent('ann')).toMatchObject({ restored: [], conflicts: [] });
    ws.undoAgent('bob');
    expect([box.read('a.txt'), owners()]).toEqual([LINES, []]);
  });
});

test("finding that a command lost nobody's work runs no git once the commit is listed", () => {
  const { ws, ann, bob } = team({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  lostWork(ws.record, ann.run('echo 1 > a.txt'), 'ann');
  const withoutGit = { ...ws.record, env: { ...ws.record.env, PATH: '' } };
  expect(lostWork(withoutGit, ann.run('echo 2 > b.txt'), 'ann')).toEqual([]);
  ann.write('new.txt', 'mine\n');
  expect(lostWork(withoutGit, bob.run('rm new.txt'), 'bob')).toMatchObject([
    { agent: 'ann', how: 'deleted' },
  ]);
});

describe('a checkpoint', () => {
  function longFile() {
    const made = team({ 'big.txt': Array.from({ length: 6000 }, (_, index) => `line ${index}.\n`).join('') });
    made.ann.edit('big.txt', 'line 1.', 'secret one');
    made.bob.edit('big.txt', 'line 2.', 'second');
    made.ann.run('git stash -q');
    made.ws.blame('big.txt');
    const folder = path.join(made.ws.record.local, 'lines');
    return {
      ...made,
      file: path.join(
        folder,
        fs.readdirSync(folder).find((name) => name.endsWith('.json')),
      ),
    };
  }
  const FIRST = ['line 0.:-', 'secret one:ann', 'second:bob'];

  test('holds no text, and spares the reading of earlier versions', () => {
    const { ws, ann, file } = longFile();
    expect(fs.readFileSync(file, 'utf8')).not.toMatch(/secret|line \d/);
    const blob = ws.changes()[0].files[0].after.slice(-40);
    fs.rmSync(path.join(ws.record.store, 'objects', blob.slice(0, 2), blob.slice(2)));
    ann.run('git stash pop -q');
    expect(ws.blame('big.txt').slice(0, 3)).toEqual(FIRST);
  });

  test.each([
    (text) => text.slice(0, 50),
    () => 'null',
    (text) => text.replace(/"runs":\[\d+/, '"runs":[99'),
  ])('is not needed when it is damaged (%#)', (damage) => {
    const { ws, ann, file } = longFile();
    fs.writeFileSync(file, damage(fs.readFileSync(file, 'utf8')));
    ann.run('git stash pop -q');
    expect(ws.blame('big.txt').slice(0, 3)).toEqual(FIRST);
  });
});
