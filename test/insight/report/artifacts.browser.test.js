import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claudeAgent } from '../../support/hook.js';
import { oneSession, reportOpener } from '../../support/report-page.js';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

const open = reportOpener();

test('an artifact opens to its author, time, path and masked text, the text only on request', async () => {
  const { box, guard, folder } = await oneSession();
  const { file } = await claudeAgent(box).write(
    `${folder}/artifacts/docs/plan.md`,
    `# Steps\n\nuse ${TOKEN}`,
  );
  fs.utimesSync(file, new Date(), new Date('2020-03-02T12:00:00Z'));

  const plain = await open(guard);
  await plain.page.click('.artifacts summary');
  expect(await plain.texts('.artifacts summary .facts > *')).toEqual([
    'claude-main',
    expect.not.stringContaining('2020'),
  ]);
  expect(await plain.texts('.artifacts .opened code')).toEqual([
    `${folder}/artifacts/docs/plan.md`,
    'session-guard report --changes',
  ]);
  expect(box.read('session-report.html')).not.toContain('Steps');

  const { page, texts } = await open(guard, { conversations: true });
  await page.press('.artifacts summary', 'Enter');
  expect(await texts('.artifacts :is(h4, .markdown p)')).toEqual(['Steps', 'use [masked]']);
  expect(box.read('session-report.html')).not.toContain('a1B2');
});

test('an artifact whose text is cut or left out says why, and a link is not followed', async () => {
  const { box, guard, folder } = await oneSession();
  box.write(`${folder}/artifacts/1-long.txt`, 'word '.repeat(5000));
  box.write(`${folder}/artifacts/2-large.txt`, 'word '.repeat(300_000));
  box.write(`${folder}/artifacts/3.png`, Buffer.from('89504e470d0a1a0a0000000d', 'hex'));
  fs.symlinkSync(box.write('../outside.txt', 'not for the page'), box.path(`${folder}/artifacts/4-link`));
  const { page, texts } = await open(guard, { conversations: true });
  const endings = [];
  for (const row of await page.locator('.artifacts summary').all()) {
    await row.click();
    endings.push((await texts('.artifacts .opened > :last-child')).at(-1).slice(-50));
  }
  expect(endings).toEqual([
    expect.stringMatching(/… \(cut short\)$/),
    'It is too large to show.',
    'It is not text.',
    'It is a link, which a report does not follow.',
  ]);
  expect(box.read('session-report.html')).not.toContain('not for the page');
});

test('what a script or a program under exec wrote has its author, in the lanes and the summary too', async () => {
  const { box, guard, session, folder } = await oneSession({ git: true });
  const writing = (name) => `require("fs").writeFileSync("${folder}/artifacts/${name}", "x")`;
  await box.cli(['exec', '--agent', 'builder', '--', 'node', '-e', writing('a.md')]);
  await claudeAgent(box).bash(`node -e '${writing('b.md')}'`);
  box.write(`${folder}/artifacts/c.md`, 'by hand');
  await box.cli(['closeout', session.id]);
  const { page, texts } = await open(guard);
  expect(await texts('.artifacts .authors')).toEqual(['builderlikely', 'claude-mainlikely', 'unknown']);
  const lanes = await page.locator('.track').evaluateAll((all) => all.map((track) => track.ariaLabel));
  expect(lanes).toEqual(Array(2).fill('1 write, 0 redirects, 0 refusals'));
  expect(await texts('.summary li')).toEqual(
    expect.arrayContaining(['builder (exec): 1 file written', 'claude-main (claude): 1 file written']),
  );
  await page.fill('#filter', 'builder');
  expect(await texts('.artifacts .name')).toEqual(['a.md']);
  await page.fill('#filter', '');
  await page.click('.agent:has-text("claude-main")');
  expect(await texts('.artifacts .name')).toEqual(['b.md']);
});

test('with no record of changes, what no hook saw has an unknown author', async () => {
  const { box, guard, folder } = await oneSession({ config: { changes: false } });
  box.write(`${folder}/artifacts/a.md`, 'by hand');
  const { file } = await claudeAgent(box).write(`${folder}/artifacts/b.md`);
  fs.utimesSync(file, new Date(), new Date(Date.now() + 60_000));
  expect(await (await open(guard)).texts('.artifacts .author')).toEqual([
    'unknown',
    'claude-main',
    'unknown',
  ]);
});
