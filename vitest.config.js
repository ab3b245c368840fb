import os from 'node:os';
import { defaultExclude, defineConfig } from 'vitest/config';
import { memoryFolder } from './test/support/runner/memory-folder.js';
import { SUITES } from './test/support/runner/suites.js';

const filesOf = (suite) => `test/**/*.${suite}.test.js`;
const apart = Object.keys(SUITES).filter((suite) => suite !== 'exhaustive');
const SETUP = 'test/support/runner/setup.js';
const scratchFolder = process.env.TMPDIR ?? memoryFolder() ?? os.tmpdir();
const PLAIN = {
  exclude: [...defaultExclude, ...apart.map(filesOf)],
  setupFiles: [SETUP, 'test/support/runner/no-flush.js'],
  env: { TMPDIR: scratchFolder },
};
/** These replace modules or patch `fs` for good, so each needs a process of its own. */
const FAULT_TESTS = ['test/faults/**/*.test.js', filesOf('exhaustive')];
/** The one exhaustive file of which `npm test` makes a brief pass. */
const UNDO_MODEL = 'test/changes/model.exhaustive.test.js';

// The timeouts only end a hang. Nothing here measures speed: that is the job of bench/.
const project = (name, settings) => ({
  test: {
    name,
    include: [filesOf(name)],
    setupFiles: [SETUP],
    provide: { suite: name },
    testTimeout: 180_000,
    hookTimeout: 180_000,
    ...settings,
  },
});

export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores means one file at a time.
    maxWorkers: os.availableParallelism() + 1,
    projects: [
      // Loading the source again for each file would take a third of the run, so these files share their workers.
      project('unit', {
        ...PLAIN,
        include: ['test/**/*.test.js'],
        exclude: [...PLAIN.exclude, ...FAULT_TESTS],
        isolate: false,
      }),
      project('unit-faults', { ...PLAIN, include: ['test/faults/!(*.exhaustive).test.js', UNDO_MODEL] }),
      project('unit-brief', {
        ...PLAIN,
        include: [filesOf('exhaustive')],
        exclude: [...PLAIN.exclude, UNDO_MODEL],
      }),
      ...Object.entries(SUITES).map(([name, settings]) => project(name, settings)),
    ],
  },
});
