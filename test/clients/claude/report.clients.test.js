import { expect, onTestFinished, test } from 'vitest';
import { shortName } from '../../../src/agents/identity.js';
import { launchBrowser, openFile } from '../../support/browser.js';
import { claude } from '../rigs/claude.js';
import { play, ROGUE, wired } from './support.js';

const APP = 'one\ntwo\nthree\n';

test('the report shows what Claude Code did, as the CLI does, and the commands copied from it work', async () => {
  const box = await wired();
  box.write('src/app.js', APP);
  box.write('stamp.sh', 'echo 2.0 > VERSION\n');
  box.write('tidy.sh', 'git checkout -q -- NOTES\n');
  box.write('NOTES', 'Ideas\n');
  box.git('config', 'user.name', 'Test');
  box.git('config', 'user.email', 'test@example.invalid');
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
    stamp: [
      claude.shell('sh stamp.sh'),
      claude.shell('sh tidy.sh'),
      claude.shell(`mkdir -p ${ROGUE}`),
      'Stamped **2.0**.',
    ],
  };
  await play(box, scripts, { prompt: 'Add a greeting SCRIPT:greet' });
  box.write('NOTES', 'Ideas\nGreet by name\n');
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
  expect([await texts('.workers b'), await texts('.lane b')]).toEqual([tasks, tasks]);
  expect(await texts('.chip')).toContain('Refusals1');
  expect(await texts('.loss :is(pre, ul code)')).toEqual(['sh tidy.sh', 'NOTES']);

  const rows = (state) =>
    page.locator(`[data-state=${state}] .file`).evaluateAll((files) =>
      files.map((file) => ({
        path: file.querySelector('.path code').textContent,
        added: Number(file.querySelector('ins')?.textContent.slice(1) ?? 0),
        removed: Number(file.querySelector('del')?.textContent.slice(1) ?? 0),
        agents: [...file.querySelectorAll('.authors .author')].map(({ title }) => title.split('\n')[0]),
      })),
    );
  const copied = (words) => page.locator('.command', { hasText: words }).first();
  const runCopied = async (words, flags = '') => {
    await copied(words).getByRole('button').click();
    await copied(words).getByRole('button', { name: 'Copied' }).waitFor();
    const ran = await box.sh(
      `cd src && ${await page.evaluate(() => navigator.clipboard.readText())} ${flags}`,
    );
    expect(ran.code, ran.stderr).toBe(0);
    return ran.stdout;
  };
  const choose = (list, text) => page.locator(`${list} .worker`, { hasText: text }).click();
  const [greeting, stamping] = [() => choose('.turns', 'Add a greeting'), () => choose('.turns', 'Stamp')];
  for (const [chooseReview, paths] of [
    [() => {}, ['VERSION', 'app.test.js', 'src/app.js']],
    [() => choose('.workers', tasks[1]), ['app.test.js']],
    [() => choose('.workers', tasks[0]), ['VERSION', 'app.test.js', 'src/app.js']],
    [stamping, ['VERSION']],
    [greeting, ['app.test.js', 'src/app.js']],
  ]) {
    await chooseReview();
    const { files } = JSON.parse(await runCopied('session-guard diff', '--json'));
    expect(files.map(({ path }) => path)).toEqual(paths);
    expect(await rows('uncommitted')).toEqual(
      files.map(({ path, added, removed, agents }) => ({
        path,
        added,
        removed,
        agents: agents.map(shortName),
      })),
    );
  }
  expect([await texts('.diff .removed'), await texts('.diff .added')]).toEqual([
    ['two'],
    ['check();', 'hello'],
  ]);

  await runCopied('session-guard commit');
  await runCopied('session-guard undo --change');
  await stamping();
  await runCopied('session-guard undo --turn', '--yes');
  expect(box.git('status', '--porcelain', '--', ':!sessions').trim()).toBe('M NOTES');

  await box.cli(['report', '--changes']);
  await page.reload();
  await page.getByRole('button', { name: "Show everybody's" }).click();
  expect((await rows('committed')).map(({ path }) => path)).toEqual(['app.test.js', 'src/app.js']);
  expect([await texts('.loss'), await texts('[data-state=gone] .path code')]).toEqual([[], ['VERSION']]);
  expect(faults).toEqual([]);
});
