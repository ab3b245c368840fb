import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE, scratch } from '../../support/scratch.js';

/** Prints, for each script that is compiled, whether V8 turned its cache down. */
const SPY = `
  const vm = require('node:vm');
  vm.Script = class extends vm.Script {
    constructor(...args) {
      super(...args);
      console.error('rejected:', this.cachedDataRejected);
    }
  };`;

test.each(['list', 'status', 'recall otters'])('%s starts from the cache of its bundle', async (line) => {
  const box = scratch();
  await box.start();
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(box.write('../spy.cjs', SPY))}` };
  expect((await box.cli(line.split(' '), { env })).stderr).toContain('rejected: false');
});

test.each([
  ['missing', (file) => fs.rmSync(file)],
  ['cut short', (file) => fs.truncateSync(file, 1000)],
])('a command works with a cache that is %s', async (_, damage) => {
  const box = scratch();
  const id = await box.start();
  const copy = `${box.base}/package`;
  const wanted = /^(bin|dist|package\.json|bin\/.*|dist\/(launcher|cli)\..*)?$/;
  fs.cpSync(PACKAGE, copy, { recursive: true, filter: (file) => wanted.test(path.relative(PACKAGE, file)) });
  const cache = fs.readdirSync(`${copy}/dist`).find((name) => name.endsWith('.cache'));
  damage(`${copy}/dist/${cache}`);
  const { stdout } = await box.run('node', [`${copy}/bin/session-guard.cjs`, 'list']);
  expect(stdout).toContain(id);
});
