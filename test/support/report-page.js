import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { next } from '../../src/handoff/next.js';
import { report } from '../../src/insight/report/write.js';
import { recordEvents } from '../../src/sessions/events.js';
import { launchBrowser, openFile } from './browser.js';
import { scratch } from './scratch.js';

export const PERSON = { kind: 'person', via: 'terminal' };

/**
 * Gives a test file a browser, and a function that writes a report and opens it. Every test then also fails on a
 * script error, a breach of the page's policy, a dialog or a request.
 */
export function reportOpener() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  return async (guard, { conversations, changes, since, ...options } = {}) => {
    const { page, faults } = await openFile(
      browser,
      report(guard, { conversations, changes, since }).path,
      options,
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return { page, texts: (selector) => page.locator(selector).allTextContents() };
  };
}

/** A workspace with an active session that a person started. */
export async function oneSession(options) {
  const box = scratch(options);
  const guard = box.guard({ actor: PERSON });
  const { session } = await next(guard, 'parser');
  return { box, guard, session, folder: `sessions/${session.id}` };
}

export async function twoSessions() {
  const box = scratch();
  let time = Date.now();
  const guard = box.guard({ actor: PERSON, now: () => new Date(time) });
  const first = (await next(guard, 'parser')).session;
  box.write(`${first.path}/artifacts/docs/grammar.md`, '');
  time += 60_000;
  const { session } = await next(guard, 'printer', { note: 'Mind the commas', approve: () => true });
  for (const event of [
    { type: 'wrote', agent: 'lead', path: 'src/print.ts' },
    { type: 'wrote', agent: 'lead', path: 'src/width.ts' },
    { type: 'redirected', agent: 'helper', from: 'sessions/x/a.md', path: 'a.md' },
    { type: 'refused', agent: 'helper', reason: 'start' },
  ]) {
    time += 60_000;
    recordEvents(guard, session, event);
  }
  return { box, guard, session };
}
