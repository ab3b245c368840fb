import fs from 'node:fs';
import { expect, test } from 'vitest';
import { SUITES } from './support/runner/suites.js';
import { PACKAGE } from './support/scratch.js';

const read = (file) => fs.readFileSync(`${PACKAGE}/${file}`, 'utf8');

function testFilesIn(folder) {
  return fs.readdirSync(`${PACKAGE}/${folder}`, { withFileTypes: true }).flatMap((entry) => {
    const file = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testFilesIn(file);
    return file.endsWith('.test.js') ? file : [];
  });
}

const suiteOf = (file) => /\.(\w+)\.test\.js$/.exec(file)?.[1];

test.each([
  ['a terminal', /^import .*\/terminal\.js'/m, ['terminal', 'shells', 'root', 'clients']],
  ['a browser', /^import .*\/browser\.js'/m, ['browser', 'clients']],
  ['PowerShell', /^import .*\/support\/pwsh\.js'/m, ['windows', 'clients']],
  ['Wine', /^import .*\/support\/wine\.js'/m, ['windows']],
  ['a real client', /^import .*\/(clients|rigs\/\w+)\.js'/m, ['clients']],
])('a file that uses %s is named for a suite that has one', (_need, uses, suites) => {
  const users = testFilesIn('test').filter((file) => uses.test(read(file)));
  expect(users).not.toEqual([]);
  expect(users.filter((file) => !suites.includes(suiteOf(file)))).toEqual([]);
});

test.each(Object.keys(SUITES))('the %s suite has a script, which .ci/run runs', (suite) => {
  expect(JSON.parse(read('package.json')).scripts).toHaveProperty([`test:${suite}`]);
  expect(read('.ci/run')).toMatch(new RegExp(`^[^#\\n]*\\btest:${suite}\\b`, 'm'));
});
