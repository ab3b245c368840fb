import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openFile } from '../../support/browser.js';
import { claude } from '../rigs/claude.js';
import { play, ROGUE, wired } from './support.js';

const APP = 'one\ntwo\nthree\n';

test('the report shows what Claude Code did, and the command copied from it takes an edit back', async () => {
  const box = await wired();
  box.write('src/app.js', APP);
  box.write('stamp.sh', 'echo 2.0 > VERSION\n');
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Files');
  await box.start('greeting');
  const scripts = {
    greet: [
      claude.read(box.path('src/app.js')),
      claude.edit(box.path('src/app.js'), 'two', 'hello'),
      claude.delegate('Test the greeting SCRIPT:helper'),
      'The app greets.',
    ],
    helper: [claude.write(box.path('app.test.js'), 'check();\n'), 'Tested.'],
    stamp: [claude.shell('sh stamp.sh'), claude.shell(`mkdir -p ${ROGUE}`), 'Stamped **2.0**.'],
  };
  await play(box, scripts, { prompt: 'Add a greeting SCRIPT:greet' });
  await play(box, scripts, { prompt: 'Stamp the version SCRIPT:stamp', args: ['--continue'] });
  const { json } = await box.cli(['report', '--changes', '--json']);
  expect(box.git('status', '--porcelain')).not.toContain('session-report');

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, faults } = await openFile(browser, json.path, {
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const texts = (selector) => page.locator(selector).allTextContents();
  const tasks = ['Add a greeting SCRIPT:greet', 'Test the greeting SCRIPT:helper'];
  expect(await texts('.said')).toEqual([tasks[0], 'Stamped 2.0.']);
  expect(await texts('.result > *')).toEqual(['3 files changed', '+3 −1', '2 prompts']);
  expect([await texts('.worker b'), await texts('.lane b')]).toEqual([tasks, tasks]);
  expect(await texts('.chip')).toContain('Refusals1');
  expect(await texts('.file .path code')).toEqual(['VERSION', 'app.test.js', 'src/app.js']);
  expect(await texts('.file .author')).toEqual([`${tasks[0]}likely`, tasks[1], tasks[0]]);

  const open = (name) => page.locator('.file summary', { hasText: name }).click();
  await open('VERSION');
  expect(await texts('.edit .prompt')).toEqual(['Stamp the version SCRIPT:stamp']);
  await open('src/app.js');
  expect([await texts('.diff .removed'), await texts('.diff .added')]).toEqual([['two'], ['hello']]);
  await page.locator('.edit').getByRole('button', { name: 'Copy' }).click();
  await page.getByRole('button', { name: 'Copied' }).waitFor();
  const undone = await box.sh(await page.evaluate(() => navigator.clipboard.readText()));
  expect([undone.code, box.read('src/app.js'), box.read('VERSION')]).toEqual([0, APP, '2.0\n']);

  await box.cli(['report', '--changes']);
  await page.reload();
  expect((await texts('.edit .undo'))[0]).toMatch(/^Already undone, by change \w+\.$/);
  expect(await texts('.edit .author')).toEqual([
    expect.stringMatching(/^claude-\w{8}$/),
    'a person or script',
  ]);
  expect(faults).toEqual([]);
});
