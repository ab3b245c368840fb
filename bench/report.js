// Whether `stats` and the report stay usable with 1,000 sessions and 100,000 events. Build first.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { launchBrowser, openFile } from '../test/support/browser.js';
import { writeBulkHistory } from '../test/support/bulk-history.js';
import { CLI, inScratch, peakMegabytes, scaled } from './support/measure.js';

const ROUNDS = scaled(5);

async function row(work, targetMs, measure) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await measure());
  const median = Math.round(times.sort((a, b) => a - b)[ROUNDS >> 1]);
  return { work, figure: `${median} ms`, target: `≤ ${targetMs} ms`, met: median <= targetMs };
}

async function timed(action) {
  const began = performance.now();
  await action();
  return performance.now() - began;
}

/** Until the frame after the change is drawn, which is when a person sees it. */
const painted = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));

/** Five times the events must not take more memory, whether they are in many sessions or in one. */
function memoryRows({ base, env }) {
  const shapes = [
    [1000, 100],
    [1000, 500],
    [1, 500_000],
  ];
  const folders = shapes.map(([sessions, each]) => {
    writeBulkHistory(`${base}/${sessions}-${each}`, sessions, scaled(each));
    return `${base}/${sessions}-${each}`;
  });
  return ['stats', 'report'].map((command) => {
    const [few, ...many] = folders.map((cwd) => peakMegabytes([command], { cwd, env }));
    return {
      work: `${command}, peak memory: 100,000 events; 500,000; 500,000 in one session`,
      figure: `${few} MB; ${many.join(' MB; ')} MB`,
      target: 'flat (≤ 1.25 ×)',
      met: Math.max(...many) <= 1.25 * few,
    };
  });
}

export async function run() {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-bench-'));
  const file = path.join(root, 'report.html');
  const cli = (...args) =>
    execFileSync(process.execPath, [CLI, '-C', root, ...args], { env: { HOME: root } });
  const browser = await launchBrowser();
  const inPage = (action) => async () => {
    const { page } = await openFile(browser, file);
    await painted(page);
    const loaded = await page.evaluate(() => performance.now());
    const time = action ? await timed(() => action(page).then(() => painted(page))) : loaded;
    await page.close();
    return time;
  };
  try {
    writeBulkHistory(root, 1000, scaled(100));
    const size = '1,000 sessions, 100,000 events';
    return [
      await row(`stats: ${size}`, 2000, () => timed(() => cli('stats'))),
      await row(`report: ${size}`, 5000, () => timed(() => cli('report', '--out', file))),
      await row('open that report in Chromium', 2000, inPage()),
      await row(
        'filter it, the first time',
        500,
        inPage((page) => page.fill('#filter', 'part-17/')),
      ),
      await row(
        'select another session',
        200,
        inPage((page) => page.locator('.session').nth(5).dispatchEvent('click')),
      ),
      ...(await inScratch(memoryRows)),
    ];
  } finally {
    await browser.close();
    fs.rmSync(root, { recursive: true, force: true });
  }
}
