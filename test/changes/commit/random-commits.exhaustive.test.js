// Three agents and the person work and commit in a random order, with real git, and each commit is compared with a model.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { effort } from '../../support/effort.js';
import { scratch } from '../../support/scratch.js';
import { engineIn, tree } from '../engine.js';
import { Model } from './model.js';
import { teamIn } from './team.js';

const AGENTS = ['ann', 'bob', 'cy'];
const SETTINGS = ['plain', 'unborn', 'submodule', 'signed', 'hooked'];
const SEEDS = Array.from({ length: effort({ brief: 2, full: 60 }) }, (_, seed) => [
  seed,
  SETTINGS[seed % SETTINGS.length],
]);
const ROUNDS = effort({ brief: 2, full: 4 });

/** The filter has no inverse, as those that strip a notebook's output have none. */
const onDisk = ({ kind, text }) => (kind === 'crlf' ? text.replaceAll('\n', '\r\n') : text);
const inGit = ({ kind, text }) => (kind === 'filtered' ? text.replaceAll('order', 'ORDER') : text);

function prepare(setting) {
  const box = scratch({ git: setting !== 'unborn' });
  if (setting === 'unborn') box.git('init', '--quiet');
  if (setting === 'submodule') {
    box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', box.root, 'inner');
    box.root = box.path('inner');
  }
  const ws = engineIn(box);
  const { gitDir } = ws.record.repository;
  box.write(`${gitDir}/info/attributes`, '*.crlf text eol=crlf\n*.filtered filter=upper\n');
  box.write(`${gitDir}/info/exclude`, '.session-guard\n');
  box.git('config', 'filter.upper.clean', 'sed s/order/ORDER/g');
  const all = teamIn(ws);
  if (setting === 'submodule' || setting === 'hooked')
    all.hook(`${gitDir}/hooks/pre-commit`, 'git diff --quiet');
  if (setting === 'signed') {
    const signature = '-----BEGIN PGP SIGNATURE-----\\n\\nc2lnbmVk\\n-----END PGP SIGNATURE-----\\n';
    all.hook(
      `${box.home}/sign`,
      `cat > /dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '${signature}'`,
    );
    ws.sh(`git config gpg.program ${box.home}/sign; git config commit.gpgSign true`);
  }
  return all;
}

/** Brings the disk from one state of the model to the next, and returns the tool call that says so. */
function callFor(box, before, after) {
  const changed = [...after].filter(
    ([path, file]) => JSON.stringify(before.get(path)) !== JSON.stringify(file),
  );
  const removed = [...before.keys()].filter((path) => !after.has(path));
  const changes = [
    ...removed.map((path) => ({ action: 'remove', path })),
    ...changed.map(([path]) => ({ action: 'write', path, movedFrom: removed[0] && box.path(removed[0]) })),
  ];
  const work = () => {
    for (const path of removed) fs.rmSync(box.path(path));
    for (const [path, file] of changed)
      fs.chmodSync(box.write(path, Buffer.from(onDisk(file), 'latin1')), file.mode);
  };
  return [{ tool: 'Write', changes }, work];
}

test.each(SEEDS)(
  'seed %i (%s): each commit holds exactly its own work, and all add up',
  async (seed, setting) => {
    const { ws, box, member, status } = prepare(setting);
    const model = new Model(seed, { isUnborn: setting === 'unborn' });
    callFor(box, new Map(), model.render())[1]();
    if (setting !== 'unborn') ws.sh('git add --all; git commit --quiet --message=Files');
    ws.look();
    const inHead = () => {
      const folder = fs.mkdtempSync(`${box.base}/head-`);
      const entries = box
        .git('ls-tree', '-r', 'HEAD')
        .trim()
        .split('\n')
        .map((line) => line.split(/\s/));
      ws.sh(entries.map(([, , id]) => `git cat-file blob ${id} > ${folder}/${id}`).join('\n'));
      return Object.fromEntries(
        entries.map(([mode, , id, path]) => [
          path,
          `${mode} ${fs.readFileSync(`${folder}/${id}`, 'latin1')}`,
        ]),
      );
    };
    const expected = () =>
      Object.fromEntries(
        [...model.render((op) => op.isCommitted)].map(([path, file]) => [
          path,
          `100${file.mode.toString(8)} ${inGit(file)}`,
        ]),
      );

    /** Returns whether anything was committed. */
    const tryCommit = async (agent) => {
      const own = model.ops.filter((op) => op.author === agent && !op.isCommitted);
      const waitsFor = own
        .flatMap(({ needs }) => needs)
        .filter((op) => !op.isCommitted && op.author !== agent);
      const [before, { patch, files }] = [tree(box.root), member(agent).diff()];
      const { commit, conflicts, ...result } = await member(agent).commit({ yes: true });
      expect(tree(box.root)).toEqual(before);
      expect(conflicts.length > 0, JSON.stringify(conflicts)).toBe(waitsFor.length > 0);
      expect(Boolean(commit)).toBe(own.length > 0 && waitsFor.length === 0);
      if (!commit) return false;
      for (const op of own) op.isCommitted = true;
      expect([inHead(), result.files]).toEqual([expected(), files]);
      box.write('../patch', patch);
      const applied = ws.sh(
        'export GIT_INDEX_FILE=../applied; git read-tree HEAD~ || git read-tree --empty; git apply --cached ../patch; git write-tree'.replaceAll(
          '../',
          `${box.path('..')}/`,
        ),
      );
      expect(applied).toBe(box.git('rev-parse', 'HEAD^{tree}'));
      expect(box.git('diff', '--cached')).toBe('');
      expect(box.git('cat-file', 'commit', 'HEAD').includes('gpgsig')).toBe(setting === 'signed');
      return true;
    };

    for (let round = 0; round < ROUNDS; round++) {
      for (let step = 0; step < 5; step++) {
        const author = model.pick(round === ROUNDS - 1 ? [...AGENTS, 'person'] : AGENTS);
        const before = model.render();
        model.act(author);
        const [call, work] = callFor(box, before, model.render());
        if (author !== 'person') ws.agent(author).around(call, work);
        else {
          work();
          ws.look();
        }
      }
      await tryCommit(model.pick(AGENTS));
      await tryCommit(model.pick(AGENTS));
    }
    for (let isMoving = true; isMoving; ) {
      isMoving = false;
      for (const agent of AGENTS) if (await tryCommit(agent)) isMoving = true;
    }
    ws.sh('git add --all; git commit --quiet --allow-empty --message=Rest');
    for (const op of model.ops) op.isCommitted = true;
    expect([inHead(), status()]).toEqual([expected(), '']);
  },
  120_000,
);
