import { expect, test } from 'vitest';
import { next } from '../../../src/handoff/next.js';
import { project } from '../../changes/engine.js';
import { conversation, workspace } from '../../continuity/support.js';
import { oneSession, reportOpener, twoSessions } from '../../support/report-page.js';

const MARKUP = '</script><img src=x onerror=alert(1)>';
const open = reportOpener();

async function twoAgents() {
  const { box } = await workspace();
  const ann = await conversation(box, 'ann', 'Add retries', 'Added **three** retries.');
  await ann.write('src/retry.js', `one\n${MARKUP}\n`);
  await ann.event('SessionEnd');
  const bob = await conversation(box, 'bob', 'Rename the counter');
  await bob.write('src/retry.js', `uno\n${MARKUP}\n`);
  await bob.write('README.md', `${'wide'.repeat(100)}\n`);
  return box;
}

const fileNamed = (page, name) => page.locator('.file > .row > summary', { hasText: name });

test('a session opens with its words and its agents, and a file with its changes in order', async () => {
  const { page, texts } = await open((await twoAgents()).guard(), { changes: true });
  expect(await texts('.said')).toEqual(['Add retries', 'Added three retries.']);
  expect(await texts('.lane b')).toEqual(['Add retries', 'Rename the counter']);
  await fileNamed(page, 'retry.js').click();
  await page.reload();
  expect(await texts('.diff .added')).toEqual(['uno', MARKUP]);
  await page.click('.history summary');
  expect(await texts('.edit .prompt')).toEqual(['Add retries', 'Rename the counter']);
  expect(await texts('.edit .added')).toEqual(['one', MARKUP, 'uno']);
  expect(await texts('.edit .undo')).toEqual([
    expect.stringMatching(/^Cannot be undone: claude-bob has since changed the same lines/),
    expect.stringMatching(/^session-guard undo --change \w+Copy$/),
  ]);

  await page.locator('.workers .worker', { hasText: 'Add retries' }).click();
  expect(await texts('.file .path code')).toEqual(['src/retry.js']);
  expect(await texts('.diff .added')).toEqual(['one', MARKUP]);
  await page.goBack();
  await page.fill('#filter', 'widewide');
  expect(await texts('.file .path code')).toEqual(['README.md']);
});

test('a plain report has the files, their authors and undo, and says how to get the rest', async () => {
  const { page, texts } = await open((await twoAgents()).guard());
  expect(await texts('.opening .command code')).toEqual(['session-guard report --changes']);
  expect(await texts('.file .author')).toEqual(['claude-bob', 'claude-ann', 'claude-bob']);
  await fileNamed(page, 'README.md').click();
  expect(await texts('.diff, .prompt')).toEqual([]);

  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new Error('refused'));
  });
  await page.locator('.edit').getByRole('button').click();
  expect(await page.evaluate(() => String(getSelection()))).toMatch(/^session-guard undo --change \w+$/);
});

test('changes made outside any session are listed, with an unknown author said to be so', async () => {
  const { box, look } = project();
  for (let index = 0; index < 12; index++) box.write(`file-${index}`, `${index}\n`);
  look();
  const { page, texts } = await open(box.guard());
  await page.locator('#unfiled-changes').getByRole('button', { name: 'Show more (2 left)' }).click();
  expect(await texts('#unfiled-changes .author')).toEqual(Array(12).fill('unknown'));
});

test('a link to a file far down a list opens it in a tab that is open, and a reload keeps a list extended', async () => {
  const { box, look } = project();
  for (let index = 10; index < 40; index++) box.write(`file-${index}`, `${index}\n`);
  look();
  const { page, texts } = await open(box.guard(), { changes: true });
  await page.getByRole('button', { name: 'Show more' }).click();
  await page.reload();
  expect(await page.locator('.file').count()).toBe(30);
  await page.goto(`${page.url()}#file=unfiled:file-37`);
  await expect.poll(() => texts('.diff .added'), { timeout: 30_000 }).toEqual(['37']);
  expect((await page.locator('.diff').boundingBox()).y).toBeLessThan(900);
});

test('the session with the very topic or file that is typed comes first', async () => {
  const { box, guard } = await oneSession();
  for (const topic of ['lexer', 'port the parser and the lexer']) {
    const { session } = await next(guard, topic, { approve: () => true });
    box.write(`${session.path}/artifacts/${topic === 'lexer' ? '' : 'old-'}plan.md`, '');
  }
  const { page, texts } = await open(guard);
  for (const [filter, topic] of [
    ['parser', 'parser'],
    ['plan.md', 'lexer'],
  ]) {
    await page.fill('#filter', filter);
    expect(await texts('.session b, .title h2')).toEqual([topic, 'port the parser and the lexer', topic]);
  }
});

test('a session with no recorded changes lists the files that its events name', async () => {
  const { texts } = await open((await twoSessions()).guard);
  expect(await texts('.file .path code')).toEqual(['src/width.ts', 'src/print.ts']);
  expect(await texts('.file .author')).toEqual(['lead', 'lead']);
  expect(await texts('.result b')).toEqual(['2 files changed']);
});
