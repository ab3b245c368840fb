// Blame and undo against a model of ordinary code. SEED and SEEDS choose the runs, and the rates are printed.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { effort } from '../support/effort.js';
import { scratch } from '../support/scratch.js';
import { isRight } from './model/oracle.js';
import { Work } from './model/work.js';

const FIRST = Number(process.env.SEED ?? 0);
const RUNS = Number(process.env.SEEDS ?? effort({ brief: 200, full: 10_000 }));
const WITH_GIT = Math.min(RUNS, effort({ brief: 12, full: 200 }));
/** Runs that need a rare order of events: like lines in two functions, with a stash or a rewrite between. */
const HARD_SEEDS = [
  265, 1142, 1646, 4350, 5187, 7019, 13_585, 16_397, 18_522, 28_419, 30_672, 32_355, 32_837, 34_883, 37_014,
  67_066, 120_219,
];
/** The same among runs of ten actions. */
const LONG_SEEDS = [206_157];
const TIMEOUT_MS = 3_600_000;

test(
  'no undo is silently wrong, and no line has the wrong writer',
  async () => {
    const wrong = [];
    let [undos, conflicts] = [0, 0];
    const seeds = new Set([...Array.from({ length: RUNS }, (_, n) => FIRST + n), ...HARD_SEEDS]);
    for (const [seed, actions] of [
      ...[...seeds].map((one) => [one]),
      ...LONG_SEEDS.map((one) => [one, 10]),
    ]) {
      const work = new Work(seed, actions);
      for (const { text } of work.wrongWriters()) wrong.push(`seed ${seed}: the writer of ${text}`);
      for (const undo of work.undos()) {
        const text = work.undo(undo);
        undos++;
        if (text === undefined) conflicts++;
        else if (!isRight(work, undo.entries, text))
          wrong.push(`seed ${seed}: the undo of ${undo.entries.map(({ change }) => change.id)}`);
      }
      // The test runner gives up on a worker that never answers.
      if (seed % 100 === 0) await new Promise(setImmediate);
    }
    console.info(`${RUNS} runs: ${undos} undos, ${conflicts} conflicts, ${wrong.length} wrong`);
    expect(wrong).toEqual([]);
    expect(conflicts / undos).toBeLessThan(1 / 3);
  },
  TIMEOUT_MS,
);

test(
  'there are fewer conflicts than `git revert` has',
  async () => {
    const box = scratch({ git: true });
    box.git('commit', '--quiet', '--allow-empty', '--message=Begin');
    const counts = { undos: 0, ours: 0, git: 0, onlyOurs: 0, gitWrong: 0, otherBytes: 0 };
    for (let seed = FIRST; seed < FIRST + WITH_GIT; seed++) {
      const work = new Work(seed);
      const revertInGit = commitAll(box, work, `run-${seed}`);
      for (const { entries, committed } of work.undos()) {
        if (committed) continue;
        const [ours, theirs] = [work.undo({ entries }), revertInGit(entries[0])];
        const isGitRight = theirs !== undefined && isRight(work, entries, theirs);
        counts.undos++;
        if (ours === undefined) counts.ours++;
        if (theirs === undefined) counts.git++;
        else if (!isGitRight) counts.gitWrong++;
        else if (ours === undefined) counts.onlyOurs++;
        else if (ours !== theirs) counts.otherBytes++;
      }
      await new Promise(setImmediate);
    }
    console.info(`${WITH_GIT} runs beside git: ${JSON.stringify(counts)}`);
    expect(counts.ours).toBeLessThan(counts.git);
  },
  TIMEOUT_MS,
);

/** Makes a commit of each change. The function returned reverts one, and gives the text or undefined for a conflict. */
function commitAll(box, { log, language, read }, branch) {
  const git = (args, input) => spawnSync('git', args, { cwd: box.root, env: box.env, input }).status === 0;
  const versions = log.flatMap(
    (
      {
        change: {
          files: [file],
        },
      },
      index,
    ) => (index === 0 ? [file.before, file.after] : file.after),
  );
  const commitOf = (version) =>
    `commit refs/heads/${branch}\ncommitter Test <test@example.com> 0 +0000\ndata 0\n` +
    `M 100644 inline ${language.path}\ndata ${read(version).length}\n${read(version)}\n`;
  expect(git(['fast-import', '--quiet'], versions.map(commitOf).join(''))).toBe(true);
  return (entry) => {
    expect(git(['reset', '--quiet', '--hard', branch])).toBe(true);
    const isClean = git(['revert', '--no-commit', `${branch}~${log.length - 1 - log.indexOf(entry)}`]);
    return isClean ? box.read(language.path) : undefined;
  };
}
