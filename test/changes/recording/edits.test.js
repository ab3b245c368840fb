import { expect, test } from 'vitest';
import { fingerprint, splitByEdits } from '../../../src/changes/rules/edits.js';

const edit = (from, to, more) => ({ replacements: [{ from, to }], ran: false, ...more });
const authors = (stages) => stages.map(({ by, text }) => [by?.name, text]);
const linesOf = (text) => text.match(/[^\n]*\n|[^\n]+$/g) ?? [];

test('a hunk lies where the strings say, though a diff could slide it', () => {
  const before = '/**\n * Old.\n */\nfunction old() {}\n';
  const added = edit('/**\n * Old.', '/**\n * New.\n */\nfunction fresh() {}\n/**\n * Old.');
  const after = before.replace(added.replacements[0].from, added.replacements[0].to);
  expect(splitByEdits(before, after, [added])[0].hunks).toEqual([[0, 2, 0, 6]]);
});

test('hunks are in order, and all lines outside them are equal', () => {
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const textOf = (count) =>
    Array.from({ length: count }, () => ['\n', '}\n', 'a', 'b;', '  '][below(5)]).join('');
  let checked = 0;
  for (let run = 0; run < 3000; run++) {
    const before = textOf(2 + below(20));
    let after = before;
    const replacements = Array.from({ length: 1 + below(3) }, () => {
      const start = below(after.length || 1);
      const [from, to, all] = [after.slice(start, start + 1 + below(6)), textOf(below(4)), below(4) === 0];
      after = all ? after.replaceAll(from, to) : after.replace(from, to);
      return { from, to, all };
    });
    const hunks = splitByEdits(before, after, [{ replacements, ran: true }])[0]?.hunks;
    if (!hunks) continue;
    const [old, fresh] = [linesOf(before), linesOf(after)];
    let [from, to] = [0, 0];
    for (const [oldStart, oldCount, newStart, newCount] of [...hunks, [old.length, 0, fresh.length, 0]]) {
      const facts = JSON.stringify({ before, replacements, hunks });
      expect(oldStart >= from && oldStart - from === newStart - to, facts).toBe(true);
      expect(old.slice(from, oldStart), facts).toEqual(fresh.slice(to, newStart));
      [from, to] = [oldStart + oldCount, newStart + newCount];
    }
    checked++;
  }
  expect(checked).toBeGreaterThan(2500);
});

test("a deletion is found by the lines around it, beside somebody else's change", () => {
  const stages = splitByEdits('a\nb\nc\nd\ne\n', 'a\nc\nd\nE\n', [edit('b\n', '', { name: 'ann' })]);
  expect(authors(stages)).toEqual([
    [undefined, 'a\nb\nc\nd\nE\n'],
    ['ann', 'a\nc\nd\nE\n'],
  ]);
});

test('an edit made after a whole write is told from it, and so is one that the write includes', () => {
  const bob = edit('two', '2', { name: 'bob' });
  const ann = (text) => ({ name: 'ann', expected: fingerprint(text), ran: false });
  expect(authors(splitByEdits('one\ntwo\n', '1\n2\n', [ann('1\ntwo\n'), bob]))).toEqual([
    ['ann', '1\ntwo\n'],
    ['bob', '1\n2\n'],
  ]);
  expect(authors(splitByEdits('one\ntwo\n', '1\n2\n', [ann('1\n2\n'), bob]))).toEqual([
    ['bob', 'one\n2\n'],
    ['ann', '1\n2\n'],
  ]);
});

test('of two edits with the same strings, only one that reported success is believed', () => {
  const [ann, bob] = ['ann', 'bob'].map((name) => edit('one', '1', { name }));
  expect(authors(splitByEdits('one\n', '1\n', [ann, bob]))).toEqual([[undefined, '1\n']]);
  expect(authors(splitByEdits('one\n', '1\n', [ann, { ...bob, ran: true }]))).toEqual([['bob', '1\n']]);
});

test('strings are found in a file with CRLF and text that is not ASCII', () => {
  const [before, after] = ['é\r\nb\r\n', 'é\r\nü\r\nb\r\n'].map((text) =>
    Buffer.from(text).toString('latin1'),
  );
  expect(splitByEdits(before, after, [edit('é\nb', 'é\nü\nb')])[0].hunks).toEqual([[0, 2, 0, 3]]);
});
