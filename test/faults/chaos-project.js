// The project that chaos edits, records and undoes in, and what must hold of it.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const PROJECT_FILES = ['app/a.txt', 'app/b.txt', 'app/deep/c.txt', 'app/deep/d.txt'];
/** The person's uncommitted work, which nothing in the run has a reason to touch. */
const BY_HAND = 'by-hand.txt';
const LINES = 500;
const STORE = '.git/session-guard/.changes';

/** Every version of a file is one line many times over, so a torn or mixed one shows. */
export const textOf = (name) => `${name}\n`.repeat(LINES);
const isWhole = (text) => text === textOf(text.slice(0, text.indexOf('\n')));
const gitOptions = (root) => ({ cwd: root, env: { HOME: root, PATH: '/usr/bin:/bin' }, encoding: 'utf8' });

function readIfPresent(file) {
  try {
    return fs.readFileSync(file, 'latin1');
  } catch (error) {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  }
}

/** By a rename, so that a file which is not whole is never the writer's own doing. */
export function save(root, file, name) {
  const draft = path.join(root, `../draft-${process.pid}`);
  fs.writeFileSync(draft, textOf(name));
  for (;;) {
    try {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      return fs.renameSync(draft, path.join(root, file));
    } catch (error) {
      // An undo removes the folders that it leaves empty.
      if (error.code !== 'ENOENT') throw error;
    }
  }
}

/** A repository with a commit, a stash, and staged and unstaged work. Returns its git state. */
export function makeProject(root) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  const git = (...args) => execFileSync('git', [...identity, ...args], gitOptions(root));
  fs.mkdirSync(path.join(root, '.session-guard'), { recursive: true });
  fs.writeFileSync(path.join(root, '.session-guard/config.json'), '{}\n');
  for (const file of [...PROJECT_FILES, BY_HAND]) save(root, file, 'committed');
  git('init', '--quiet', '--initial-branch=main');
  git('add', '--all');
  git('commit', '--quiet', '--message=Files');
  save(root, BY_HAND, 'stashed');
  git('stash', '--quiet');
  save(root, BY_HAND, 'staged');
  git('add', BY_HAND);
  save(root, BY_HAND, 'unstaged');
  return gitFiles(root);
}

function gitFiles(root) {
  const folder = path.join(root, '.git');
  const names = fs.readdirSync(folder, { recursive: true });
  const files = names.filter(
    (name) => !name.startsWith('session-guard') && fs.statSync(path.join(folder, name)).isFile(),
  );
  return new Map(files.map((name) => [name, readIfPresent(path.join(folder, name))]));
}

/** Holds at every moment. */
export function* tornFiles(root) {
  for (const file of PROJECT_FILES) {
    const text = readIfPresent(path.join(root, file));
    if (text !== undefined && !isWhole(text)) yield `${file} is not whole`;
  }
  if (readIfPresent(path.join(root, BY_HAND)) !== textOf('unstaged')) yield `${BY_HAND} was changed`;
}

export function projectTexts(root) {
  return JSON.stringify(PROJECT_FILES.map((file) => readIfPresent(path.join(root, file))));
}

/** Once every process has stopped and one more call has been recorded. */
export function* projectFaults(root, gitBefore, promised = { noted: [], writers: new Map() }) {
  yield* tornFiles(root);
  const gitNow = gitFiles(root);
  for (const name of new Set([...gitBefore.keys(), ...gitNow.keys()]))
    if (gitBefore.get(name) !== gitNow.get(name)) yield `.git/${name} was changed`;
  const app = path.join(root, 'app');
  for (const name of fs.existsSync(app) ? fs.readdirSync(app, { recursive: true }) : [])
    if (name !== 'deep' && !PROJECT_FILES.includes(`app/${name}`)) yield `app/${name} was left behind`;
  yield* storeFaults(root, promised);
}

function* storeFaults(root, promised) {
  const log = path.join(root, STORE, 'log');
  const lines = fs.readdirSync(log).flatMap((day) => readIfPresent(path.join(log, day)).split('\n'));
  const changes = lines.flatMap((line) => (/^\{.*\}$/.test(line) ? JSON.parse(line) : []));
  yield* ownerFaults(changes, promised);
  const files = changes.flatMap((change) => change.files);
  const versions = files.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const input = versions.map((version) => `${version.split(':')[1]}\n`).join('');
  const git = (...args) => spawnSync('git', ['--git-dir', STORE, ...args], { ...gitOptions(root), input });
  for (const line of git('cat-file', '--batch-check').stdout.split('\n'))
    if (line.endsWith('missing')) yield `a recorded version is not in the store: ${line}`;
  const check = git('fsck', '--no-dangling');
  if (check.status !== 0) yield `git finds the store damaged: ${check.stderr}`;
}

/** The git blob id of the file that an operation of this name writes. */
export function blobOf(name) {
  return createHash('sha1')
    .update(`blob ${textOf(name).length}\0${textOf(name)}`)
    .digest('hex');
}

/** `writers` gives the agent that was ordered to write each blob with an edit tool, and `noted` the calls that ended. */
function* ownerFaults(changes, { noted, writers }) {
  for (const { id, agent, certainty, tool, files } of changes) {
    if (certainty !== 'named' || tool !== 'Write') continue;
    for (const { path: name, after = '' } of files)
      if (writers.get(after.split(':')[1]) !== agent) yield `change ${id} wrongly names ${agent} for ${name}`;
  }
  for (const { file, agent } of noted) {
    const found = changes.filter(({ files }) => files.some((entry) => entry.path === file));
    if (found.length !== 1 || found[0].agent !== agent)
      yield `${file} by ${agent} is in the log as [${found.map((change) => change.agent ?? change.certainty)}]`;
  }
}
