import { expect, test } from 'vitest';
import { init, uninstall } from '../../src/install/operations.js';
import { scratch } from '../support/scratch.js';

const FILES = ['CLAUDE.md', 'GEMINI.md', 'AGENTS.md'];
const holders = (box) =>
  FILES.filter((name) => box.exists(name) && box.read(name).includes('## Work sessions'));

function project(files) {
  const box = scratch();
  for (const [name, text] of Object.entries({ 'AGENTS.md': '# Ours\n', ...files })) box.write(name, text);
  return box;
}

test.each([
  ['on a line of its own', { 'CLAUDE.md': '@AGENTS.md\n' }],
  ['in a sentence, with a BOM and CRLF', { 'CLAUDE.md': '\ufeffSee @./AGENTS.md for more.\r\n' }],
  ['through another file', { 'CLAUDE.md': '@docs/all.md', 'docs/all.md': '@../AGENTS.md\n' }],
])('a CLAUDE.md that imports AGENTS.md %s gets no second section', async (_, files) => {
  const box = project(files);
  await init(box.guard(), { hosts: ['claude', 'codex'] });
  expect(holders(box)).toEqual(['AGENTS.md']);
  expect(box.read('CLAUDE.md')).toBe(files['CLAUDE.md']);
  const again = await init(box.guard(), { dryRun: true });
  expect(JSON.stringify(again.changes)).not.toContain('.md');
});

test.each([
  '`@AGENTS.md`\n',
  '```\n@AGENTS.md\n```\n',
  '<!-- @AGENTS.md -->\n',
  'me@AGENTS.md\n',
  '@CLAUDE.md\n',
])('%j imports nothing, so CLAUDE.md keeps its section', async (text) => {
  const box = project({ 'CLAUDE.md': text });
  await init(box.guard(), { hosts: ['claude', 'codex'] });
  expect(holders(box)).toEqual(['CLAUDE.md', 'AGENTS.md']);
});

test('the section moves to AGENTS.md once a client needs it there, and uninstall restores every byte', async () => {
  const box = project({ 'GEMINI.md': '@./AGENTS.md\n' });
  const before = box.snapshot();
  await init(box.guard(), { hosts: ['claude', 'gemini'] });
  expect(holders(box)).toEqual(['CLAUDE.md', 'GEMINI.md']);
  await init(box.guard(), { hosts: ['codex'] });
  expect(holders(box)).toEqual(['AGENTS.md']);
  expect(box.read('CLAUDE.md')).toContain('\n@AGENTS.md\n');
  uninstall(box.guard());
  expect(box.snapshot()).toEqual(before);
});
