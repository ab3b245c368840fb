// Applies a repository's commits as the uncommitted work of three agents, and compares blame and undo with git's.
// The repository is the folder given to `npm run bench`, if that is one, or else this project.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { transformSync } from 'esbuild';
import { writersOf } from '../dist/lib/changes/blame.js';
import { DEFAULT_LIMITS } from '../dist/lib/changes/capture/recording.js';
import { beginCall, endCall } from '../dist/lib/changes/recorder.js';
import { namesOf as pathsOf } from '../dist/lib/changes/rules/file-history.js';
import { locateRecord } from '../dist/lib/changes/store/location.js';
import { choose } from '../dist/lib/changes/undo/choose.js';
import { planUndo } from '../dist/lib/changes/undo/plan.js';
import { inScratch, PACKAGE } from './support/measure.js';

const MAX_COMMITS = Number(process.env.BENCH_COMMITS ?? 400);
/** After each so many commits, every one of them is undone on its own. */
const BATCH = 40;
const MAX_BLAMED = 200;
/** A revert would otherwise guess new folders for files, and call each guess a conflict. */
const GIT_SETTINGS = [
  'user.name=bench',
  'user.email=bench@example.com',
  'merge.directoryRenames=false',
].flatMap((setting) => ['-c', setting]);
const LOADERS = { js: 'jsx', jsx: 'jsx', cjs: 'js', mjs: 'js', ts: 'ts', tsx: 'tsx', json: 'json' };

/** Undefined for a kind of file that there is no parser for. */
function parses(name, bytes) {
  const loader = LOADERS[path.extname(name).slice(1)];
  if (!loader) return undefined;
  try {
    transformSync(bytes.toString(), { loader, logLevel: 'silent' });
    return true;
  } catch {
    return false;
  }
}

class Replay {
  /** How often each outcome was seen. */
  counts = new Proxy({}, { get: (counts, name) => counts[name] ?? 0 });
  /** For each commit, the changes that it was recorded as. */
  changes = new Map();

  constructor({ base, env }, source) {
    Object.assign(this, { env, root: `${base}/workspace`, clone: `${base}/clone` });
    this.git(base, 'clone', '--quiet', '--shared', source, this.clone);
    const listed = this.git(
      this.clone,
      'rev-list',
      '--first-parent',
      '--reverse',
      `-${MAX_COMMITS + 1}`,
      'HEAD',
    );
    [this.first, ...this.commits] = listed.trim().split('\n');
    this.git(base, 'init', '--quiet', this.root);
    this.place(this.first);
    this.git(this.root, 'add', '--all');
    this.git(this.root, 'commit', '--quiet', '--allow-empty', '--message=Begin');
    this.record = locateRecord({ root: this.root, checkout: this.root }, env);
    const limits = { ...DEFAULT_LIMITS, slowListing: 30_000, mostReading: 120_000 };
    this.recording = { record: this.record, limits, now: () => new Date(), warn: console.error };
  }

  git(cwd, ...args) {
    const ran = spawnSync('git', [...GIT_SETTINGS, ...args], { cwd, env: this.env, maxBuffer: 1 << 28 });
    if (ran.status !== 0 && args[0] !== 'revert')
      throw new Error(`git ${args.join(' ')} failed: ${ran.stderr}`);
    return ran.stdout.toString();
  }

  /** Gives the workspace a commit's files, through an index of its own. */
  place(commit) {
    const env = { ...this.env, GIT_DIR: `${this.clone}/.git`, GIT_INDEX_FILE: `${this.root}.index` };
    spawnSync('git', ['--work-tree=.', 'read-tree', '-u', '--reset', commit], { cwd: this.root, env });
  }

  apply(commit) {
    const agent = { id: `agent-${this.changes.size % 3}`, host: 'bench' };
    const call = { id: commit, tool: 'Bash', command: './work', changes: [] };
    beginCall(this.recording, agent, call);
    this.place(commit);
    this.changes.set(commit, endCall(this.recording, agent, call));
  }

  note(outcome, commit, name) {
    this.counts[outcome]++;
    if (process.env.BENCH_VERBOSE) console.error(outcome, commit, this.tip, name);
  }

  compareUndo(commit) {
    const changes = this.changes.get(commit);
    const paths = changes.flatMap(({ files }) => files.map((file) => file.path));
    if (paths.length === 0) return;
    const request = { kind: 'change', ids: changes.map(({ id }) => id), paths };
    const choice = choose(this.record, request, () => false);
    const plan = planUndo(this.record, choice);
    const ours = new Map(
      plan.restorations.flatMap(({ entries }) =>
        entries.map(({ path: name, after }) => [name, after && plan.read(after)]),
      ),
    );
    const left = new Set(plan.conflicts.map((conflict) => conflict.path));

    this.git(this.clone, 'reset', '--quiet', '--hard', this.tip);
    this.git(this.clone, 'revert', '--no-commit', '--mainline=1', commit);
    const namesOf = (...filter) =>
      this.git(this.clone, 'diff', '--name-only', '--no-renames', '-z', ...filter)
        .split('\0')
        .filter(Boolean);
    const unmerged = new Set(namesOf('--diff-filter=U'));
    const bytesIn = (folder, name) =>
      fs.lstatSync(`${folder}/${name}`, { throwIfNoEntry: false })?.isFile()
        ? fs.readFileSync(`${folder}/${name}`)
        : undefined;
    const same = (a, b) => (a && b ? a.equals(b) : a === b);
    const resultAt = (name) => (ours.has(name) ? ours.get(name) : bytesIn(this.root, name));
    // The two can report one conflict under different names of a renamed file, so a file is judged by all its names.
    const files = choice.chosen.map(({ file }) => pathsOf(file));
    const known = new Set(files.flat());
    const others = [...unmerged, ...namesOf('--cached')].filter((name) => !known.has(name));
    for (const names of [...files, ...[...new Set(others)].map((name) => [name])]) {
      const [name] = names;
      const isLeft = names.some((one) => left.has(one));
      if (!names.some((one) => unmerged.has(one))) {
        const isSame = names.every((one) => same(resultAt(one), bytesIn(this.clone, one)));
        this.note(isSame ? 'same' : isLeft ? 'refused' : 'different', commit, name);
        continue;
      }
      const [present, written] = [bytesIn(this.root, name), names.filter((one) => ours.has(one))];
      const result = written.map(resultAt).find(Boolean);
      if (written.length === 0) this.note('bothConflict', commit, name);
      else if (!result || !present || !parses(name, present)) this.note('unparsed', commit, name);
      else this.note(parses(name, result) ? 'parses' : 'broken', commit, name);
    }
  }

  /** Only lines with a letter or a digit count, since either writer of a blank line or a brace can be defended. */
  compareBlame() {
    const commitOf = new Map(
      [...this.changes].flatMap(([commit, changes]) => changes.map(({ id }) => [id, commit])),
    );
    const changed = this.git(
      this.clone,
      'diff',
      '--numstat',
      '--no-renames',
      '--diff-filter=AM',
      '-z',
      this.first,
      this.tip,
    );
    const names = [...changed.matchAll(/\d+\t\d+\t([^\0]+)/g)].map(([, name]) => name);
    const every = Math.ceil(names.length / MAX_BLAMED);
    for (const name of names.filter((_, index) => index % every === 0)) {
      if (!fs.lstatSync(`${this.root}/${name}`).isFile()) continue;
      const blameWith = (...options) =>
        this.git(
          this.clone,
          'blame',
          '-l',
          '-s',
          '--first-parent',
          ...options,
          `${this.first}..${this.tip}`,
          '--',
          name,
        )
          .split('\n')
          .map((line) => (line.startsWith('^') ? undefined : line.split(' ')[0]));
      const [plain, lenient] = [blameWith(), blameWith('-w', '-M')];
      for (const [index, { text, writer }] of writersOf(this.record, name).entries()) {
        if (!/\w/.test(text)) continue;
        const commit = commitOf.get(writer?.id);
        this.counts.lines++;
        if (commit === plain[index]) this.counts.asGit++;
        else if (commit === lenient[index]) this.counts.asLenientGit++;
      }
    }
  }
}

export function run({ folder }) {
  const source = folder && fs.existsSync(`${folder}/.git`) ? path.resolve(folder) : PACKAGE;
  return inScratch((scratch) => {
    const replay = new Replay(scratch, source);
    const { commits, counts } = replay;
    for (let start = 0; start < commits.length; start += BATCH) {
      const batch = commits.slice(start, start + BATCH);
      for (const commit of batch) replay.apply(commit);
      replay.tip = batch.at(-1);
      for (const commit of batch) replay.compareUndo(commit);
    }
    replay.compareBlame();
    const share = (count, all) => `${count} of ${all} (${((100 * count) / all).toFixed(1)}%)`;
    const clean = counts.same + counts.refused + counts.different;
    const conflicted = counts.bothConflict + counts.parses + counts.unparsed + counts.broken;
    const row = (work, count, all, mustBeNone) => ({
      work,
      figure: share(count, all),
      target: mustBeNone ? '0' : '',
      met: mustBeNone ? count === 0 : undefined,
    });
    return [
      row(`${commits.length} commits, files that git reverts cleanly: the same bytes`, counts.same, clean),
      row('… a conflict', counts.refused, clean, true),
      row('… other bytes', counts.different, clean, true),
      row('files where git conflicts: a conflict, or no change', counts.bothConflict, conflicted),
      row('… a file that parses', counts.parses, conflicted),
      row('… a file with no parser here', counts.unparsed, conflicted),
      row('… a file that no longer parses', counts.broken, conflicted, true),
      row('lines with the writer that `git blame` gives', counts.asGit, counts.lines),
      row('… or `git blame -w -M`', counts.asGit + counts.asLenientGit, counts.lines),
    ];
  });
}
