import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { scratch } from '../support/scratch.js';
import { effectsOf } from './world.js';

const FILES = [
  'a.txt',
  'b.txt',
  'two words.md',
  '.hidden',
  'src/x.js',
  'src/y.pyc',
  'src/lib/z.js',
  'out/old.js',
];

/** Runs a command in a real shell, and checks that it changed the files just as the analysis predicted. */
export async function expectAsPredicted(command, { shell = 'bash', dialect, run } = {}) {
  const box = scratch();
  for (const file of FILES) box.write(file, `${file}\n`);
  fs.mkdirSync(box.path('empty'));
  const before = treeOf(box);

  const { changes } = effectsOf(
    command,
    {
      cwd: box.root,
      env: { ...box.env, SHELL: shell },
      kindOf: (file) =>
        fs.existsSync(file) ? (fs.statSync(file).isDirectory() ? 'directory' : 'file') : undefined,
      list: (folder) =>
        fs.existsSync(folder) && fs.statSync(folder).isDirectory() ? fs.readdirSync(folder) : [],
    },
    dialect,
  );
  await (run ? run(box, command) : box.run(shell, ['-c', command]));

  expect(treeOf(box)).toEqual(applied(changes, before, box.root));
}

const FOLDER = Symbol('folder');

function treeOf(box) {
  const folders = fs
    .readdirSync(box.root, { recursive: true })
    .filter((name) => fs.lstatSync(box.path(name)).isDirectory());
  return { ...box.snapshot(), ...Object.fromEntries(folders.map((name) => [name, FOLDER])) };
}

/** A file whose new content was not predicted must at least differ from what it was. */
function applied(changes, before, root) {
  const tree = { ...before };
  for (const change of changes) {
    const name = path.relative(root, change.path);
    if (change.action === 'remove') {
      for (const other of Object.keys(tree)) if (`${other}/`.startsWith(`${name}/`)) delete tree[other];
      continue;
    }
    for (let above = path.dirname(name); above !== '.'; above = path.dirname(above)) tree[above] = FOLDER;
    const differs = { asymmetricMatch: (now) => typeof now === 'string' && now !== before[name] };
    tree[name] = change.action === 'mkdir' ? FOLDER : (change.content ?? differs);
  }
  return tree;
}
