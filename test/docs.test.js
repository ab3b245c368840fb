import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../src/index.js';
import { parseConfig } from '../src/workspace/config/parse.js';
import { PACKAGE, scratch } from './support/scratch.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...fs
    .readdirSync(`${PACKAGE}/docs`, { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const textOf = (page) => fs.readFileSync(`${PACKAGE}/${page}`, 'utf8');
const blocksOf = (page, tag) =>
  [...textOf(page).matchAll(new RegExp(`^\`\`\`${tag}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
const pagesWith = (tag) => PAGES.filter((page) => blocksOf(page, tag).length > 0);

test.each(pagesWith('sh run'))('the shell examples of %s run, in order', async (page) => {
  const box = scratch();
  const ran = await box.run('sh', ['-ec', blocksOf(page, 'sh run').join('\n')]);
  expect(ran.code, ran.stderr).toBe(0);
});

test.each(pagesWith('js run'))('the library examples of %s run', async (page) => {
  for (const code of blocksOf(page, 'js run')) {
    const box = scratch();
    fs.mkdirSync(box.path('node_modules'));
    fs.symlinkSync(PACKAGE, box.path('node_modules/session-guard'));
    const ran = await box.run('node', [box.write('example.mjs', code)]);
    expect(ran.code, ran.stderr).toBe(0);
  }
});

test.each(pagesWith('json config'))('the configs in %s are valid', (page) => {
  for (const text of blocksOf(page, 'json config')) expect(parseConfig(text, page)).toHaveProperty('routing');
});

const anchorsOf = (page) =>
  [...textOf(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('the links of %s lead to a file, and to a heading in it', (page) => {
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return !fs.existsSync(`${PACKAGE}/${target}`) || (anchor && !anchorsOf(target).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the architecture page lists the folders of src/, and names only paths that exist', () => {
  const text = textOf('docs/architecture.md');
  const folders = fs.readdirSync(`${PACKAGE}/src`).filter((name) => !name.includes('.'));
  expect([...text.matchAll(/^\| `(\w+)` \|/gm)].map(([, name]) => name).sort()).toEqual(folders.sort());
  const files = [...text.matchAll(/`([\w/-]+\.ts)`/g)].map(([, file]) => file);
  expect(files.filter((file) => !fs.existsSync(`${PACKAGE}/src/${file}`))).toEqual([]);
});

test('the README lists every page', () => {
  expect(PAGES.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});

test('the library page names every export', () => {
  expect(
    Object.keys(library).filter((name) => !textOf('docs/reference/library.md').includes(`\`${name}`)),
  ).toEqual([]);
});
