import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { report } from '../../../src/index.js';
import { conversation, workspace } from '../../continuity/support.js';
import { findBrowser } from '../../support/browser.js';

const WIDE = 'wide'.repeat(100);

test('in Firefox the page opens, filters, shows a diff, copies, turns dark and fits a phone', async () => {
  const { box } = await workspace();
  const ann = await conversation(box, 'ann', 'Add retries', 'Added **three** retries.');
  await ann.write('README.md', `${WIDE}\n`);
  await ann.write('src/retry.js');
  // Playwright needs a Firefox of its own making. Puppeteer drives the system's, over WebDriver BiDi.
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findBrowser(['firefox-esr', 'firefox'], 'FIREFOX_PATH'),
    env: box.env,
    extraPrefsFirefox: { 'network.dns.disabled': true },
    defaultViewport: { width: 390, height: 800 },
    timeout: 90_000,
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  await page.goto(pathToFileURL(report(box.guard(), { changes: true }).path).href);
  const texts = (selector) => page.$$eval(selector, (found) => found.map(({ textContent }) => textContent));
  expect(await texts('.said')).toEqual(['Add retries', 'Added three retries.']);

  await page.type('#filter', 'readme');
  expect(await texts('.file .path code')).toEqual(['README.md']);
  await page.click('.file summary');
  await page.select('#theme', 'dark');
  await page.reload();
  expect(await texts('.diff .added')).toEqual([WIDE]);
  await page.click('.file button');
  await page.waitForFunction(() => document.querySelector('.file button').textContent === 'Copied');
  const look = () => [
    getComputedStyle(document.body).backgroundColor,
    document.documentElement.scrollWidth <= 390,
  ];
  expect([await page.evaluate(look), faults]).toEqual([['rgb(16, 18, 22)', true], []]);
}, 180_000);
