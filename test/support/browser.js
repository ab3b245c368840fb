import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const OFFLINE = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** The path in `variable`, or the first of these programs on the PATH. */
export function findBrowser(names, variable) {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = process.env[variable] || candidates.find((file) => fs.existsSync(file));
  if (!found) throw new Error(`${names[0]} was not found. Install it, or set ${variable}.`);
  return found;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: findBrowser(NAMES, 'CHROMIUM_PATH'), args: OFFLINE });
}

/** Opens a local file. `faults` collects errors, dialogs, and requests for anything but that file. */
export async function openFile(browser, file, options = {}) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 900 },
    locale: 'en-GB',
    timezoneId: 'UTC',
    offline: true,
    ...options,
  });
  const url = pathToFileURL(file).href;
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));
  page.on('dialog', (dialog) => dialog.dismiss(faults.push(`dialog: ${dialog.message()}`)));
  await page.goto(url);
  return { page, faults };
}
