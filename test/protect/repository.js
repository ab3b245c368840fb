import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { locateRecord } from '../../src/changes/store/location.js';
import { gitWorld } from '../../src/protect/repository-facts.js';
import { analyseShell } from '../../src/shell/analyse.js';
import { readGit } from '../../src/shell/git/read.js';

/** What the guard reads in a command line, asking the repository at `root`. */
export function readLine(root, env, line) {
  const stats = (file) => fs.statSync(file, { throwIfNoEntry: false });
  const { git = [] } = analyseShell(line, {
    cwd: root,
    env,
    kindOf: (file) => stats(file) && (stats(file).isDirectory() ? 'directory' : 'file'),
    list: (folder) => (stats(folder)?.isDirectory() ? fs.readdirSync(folder) : []),
    gitConfig: (cwd, key) =>
      execFileSync('git', ['config', '--default=', '--get', key], { cwd, env, encoding: 'utf8' }).trim() ||
      undefined,
  });
  return readGit(git, gitWorld(locateRecord({ root, checkout: root }, env)));
}

/** The text of each file in the working tree. */
export function workingFiles(root, folder = '', files = {}) {
  for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const name = path.posix.join(folder, entry.name);
    if (entry.name === '.git') continue;
    if (entry.isDirectory()) workingFiles(root, name, files);
    else files[name] = fs.readFileSync(path.join(root, name), 'utf8');
  }
  return files;
}
