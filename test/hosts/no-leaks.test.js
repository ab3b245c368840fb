import fs from 'node:fs';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/hosts/registry.js';

const SRC = new URL('../../src/', import.meta.url);
const ALLOWED = /^(hosts\/(registry\.ts$|[^/]+\/)|entry\/agent-sdk\/|workspace\/git\/client-worktrees\.ts$)/;
/** These names are also ordinary words, so only a string that is exactly the name counts. */
const ORDINARY_WORDS = ['cursor', 'pi'];

const NAMES = CLIENTS.flatMap(({ name, markers = [] }) => [
  ORDINARY_WORDS.includes(name) ? `^['"]${name}['"]$` : `(?<![a-z])${name}`,
  ...markers,
]);
const CLIENT_NAME = new RegExp(NAMES.join('|'), 'i');
/** Parsing is slow, so a file that has none of the words is passed over. */
const MENTION = new RegExp(NAMES.join('|').replace(/[\^$]|\(\?<!\[a-z\]\)/g, ''), 'i');

/** The names, strings and patterns that name a client. A comment or an example in the help may. */
function leaksIn(source) {
  const leaks = [];
  if (!MENTION.test(source)) return leaks;
  const visit = (node) => {
    if (ts.isPropertyAssignment(node) && node.name.getText() === 'examples') return;
    if (ts.isIdentifier(node) || ts.isLiteralExpression(node) || ts.isTemplateLiteralToken(node)) {
      const spaced = node.getText().replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
      if (CLIENT_NAME.test(node.getText()) || CLIENT_NAME.test(spaced)) leaks.push(node.getText());
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile('file.ts', source, ts.ScriptTarget.Latest, true));
  return leaks;
}

test('no code outside its own folder names a client', () => {
  const files = fs.readdirSync(SRC, { recursive: true }).filter((file) => file.endsWith('.ts'));
  const leaks = files
    .filter((file) => !ALLOWED.test(file))
    .flatMap((file) =>
      leaksIn(fs.readFileSync(new URL(file, SRC), 'utf8')).map((leak) => `${file}: ${leak}`),
    );
  expect(files.length).toBeGreaterThan(100);
  expect(leaks).toEqual([]);
});

test.each([
  "host === 'cursor'",
  'const hasClaude = true',
  'env.PI_CODING_AGENT',
  String.raw`/\.codex/`,
  "'for OpenCode'",
])('the check sees %s', (code) => expect(leaksIn(code)).toHaveLength(1));

test('every folder of src/hosts is in the registry, under its own name', () => {
  const entries = fs.readdirSync(new URL('hosts/', SRC), { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  expect(CLIENTS.map(({ name }) => name).sort()).toEqual(folders.sort());
});
