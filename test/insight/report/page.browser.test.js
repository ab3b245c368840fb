import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { next } from '../../../src/handoff/next.js';
import { LiveJournal } from '../../../src/history/journal/live.js';
import { recordEvents } from '../../../src/sessions/events.js';
import { writeBulkHistory } from '../../support/bulk-history.js';
import { reportOpener, twoSessions } from '../../support/report-page.js';
import { scratch } from '../../support/scratch.js';

const MARKUP = '</script><!--<script><img src=x onerror=alert(1)>';
const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

const open = reportOpener();

function say(guard, text) {
  const journal = new LiveJournal(guard, { conversation: 'c1', source: 'acp' });
  journal.append({ role: 'user', text });
  journal.close();
}

describe('the page', () => {
  test('has a lane for each agent, which the legend and the names narrow', async () => {
    const { page, texts } = await open((await twoSessions()).guard);
    expect(await texts('dd')).toEqual(['2', '2m', '1', '1', '1', '1']);
    expect(await page.locator('.bar').count()).toBe(2);
    expect(await texts('.agent b')).toEqual(['lead', 'helper']);
    const lanes = await page.locator('.track').evaluateAll((all) => all.map((track) => track.ariaLabel));
    expect(lanes).toEqual(['2 writes, 0 redirects, 0 refusals', '0 writes, 1 redirect, 1 refusal']);
    await page.locator('.agent', { hasText: 'helper' }).click();
    expect(await texts('.log .type')).toEqual(['redirected', 'refused']);
    await page.getByRole('button', { name: 'Refusals' }).click();
    expect(await texts('.log .type')).toEqual(['redirected']);
    expect(await page.locator('.track .mark').count()).toBe(3);
  });

  test('follows a handoff to the summary and artifacts, and Back returns', async () => {
    const { page, texts } = await open((await twoSessions()).guard);
    await page.getByRole('button', { name: 'Follows' }).click();
    expect(await texts('.artifacts .name')).toEqual(['docs/grammar.md']);
    expect(await texts('.summary p')).toEqual(['Mind the commas']);
    await page.reload();
    expect(await texts('.title h2')).toEqual(['parser']);
    await page.goBack();
    await expect.poll(() => texts('.title h2'), { timeout: 30_000 }).toEqual(['printer']);
  });

  test('is filtered and walked by keyboard alone', async () => {
    const { page, texts } = await open((await twoSessions()).guard);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('/', 'Tab', 'Tab', 'ArrowDown');
    expect(await texts('.title h2')).toEqual(['parser']);
    await press('/', ...'WIDTH');
    expect(await texts('.session b')).toEqual(['printer']);
    expect(await texts('.log .subject')).toEqual(['src/width.ts']);
    await press('z');
    expect(await texts('#matches, #detail')).toEqual(['0 of 2 sessions', 'No session matches the filter.']);
  });

  test('keeps markup as text, and fits a phone whatever the text', async () => {
    const box = scratch({ name: '<img src=x>' });
    const guard = box.guard();
    const long = `${MARKUP}${'w'.repeat(200)}`;
    const { session } = await next(guard, long, { note: long });
    box.write(`${session.path}/session-summary.md`, `${long}\n\n[a](javascript:alert(1))`);
    box.write(`${session.path}/artifacts/<img src=x onerror=alert(1)>`, '');
    recordEvents(guard, session, { type: 'refused', agent: long, path: long, reason: 'claimed' });
    say(guard, long);
    const { page, texts } = await open(guard, { conversations: true, viewport: { width: 320, height: 600 } });
    await page.click('.conversations summary');
    for (const place of ['.title h2', '.handoff', '.agent b', '.log', '.summary', '.messages', '.rank code'])
      expect((await texts(place))[0]).toContain(long);
    expect(await page.locator('img, a').count()).toBe(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
  });

  test('follows the dark scheme until told otherwise, and copes with no sessions', async () => {
    const { page, texts } = await open(scratch().guard(), { colorScheme: 'dark' });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe('rgb(16, 18, 22)');
    await page.selectOption('#theme', 'Light');
    expect(await background()).toBe('rgb(245, 245, 242)');
    expect(await texts('#detail')).toEqual([
      expect.stringMatching(/^There are no sessions yet.*session-guard start/),
    ]);
  });

  test('draws a page at a time of 1,000 sessions and 100,000 events, and searches them all', async () => {
    const box = scratch();
    writeBulkHistory(box.root, 1000, 100);
    box.write('sessions/by-hand/artifacts/a.md', '');
    const { page, texts } = await open(box.guard());
    expect(await page.locator('*').count()).toBeLessThan(5000);
    await page.fill('#filter', 'part-17/');
    expect(await texts('.session b')).toEqual(['task 17']);
    await page.fill('#filter', 'by-hand');
    expect((await texts('.detail header'))[0]).toContain('date unknown · length unknown · agents unknown');
  });
});

describe('the file', () => {
  test('holds conversations only on request, masked and private', async () => {
    const { box, guard, session } = await twoSessions();
    say(guard, `my words and ${TOKEN}`);
    box.write(`${session.path}/session-summary.md`, TOKEN);
    await box.cli(['report']);
    expect(box.read('session-report.html')).not.toMatch(/my words|a1B2/);
    expect(box.read('session-report.html')).not.toContain(box.base);
    expect((await box.cli(['report', '--conversations'])).code).toBe(0);
    expect(box.read('session-report.html')).toContain('my words and [masked]');
    expect(box.read('session-report.html')).not.toContain('a1B2');
    expect(fs.statSync(box.path('session-report.html')).mode & 0o777).toBe(0o600);
  });

  test.each([
    ['index.html', 1],
    ['link.html', 1],
    ['.', 1],
    ['reports/', 2],
    ['index.html/report.html', 2],
    ['sessions/session-new/metadata.json', 2],
    ['.session-guard/config.json', 2],
  ])('is not written to %s', async (out, code) => {
    const box = scratch();
    fs.symlinkSync(box.write('index.html', '<!doctype html>\n<p>mine'), box.path('link.html'));
    const before = box.snapshot();
    expect((await box.cli(['report', '--out', out])).code).toBe(code);
    expect(box.snapshot()).toEqual(before);
  });
});
