import { expect, test } from 'vitest';
import { reportOpener, twoSessions } from '../../support/report-page.js';

const open = reportOpener();

/** What the controls say, and what the page shows. */
function seen(page) {
  return page.evaluate(() => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
    return {
      controls: ['filter', 'state', 'theme'].map((id) => document.getElementById(id).value),
      scheme: getComputedStyle(document.documentElement).colorScheme,
      listed: texts('.session b'),
      selected: texts('.session[aria-current] b, .title h2'),
      pressed: texts('[aria-pressed=true]'),
      events: texts('.log .type'),
      opened: texts('details[open] .name'),
    };
  });
}

test('each view comes back on a reload, on Back and from a copy of the address', async () => {
  const { page } = await open((await twoSessions()).guard);
  const steps = [
    () => page.getByRole('button', { name: 'Redirects' }).click(),
    () => page.click('.agent:has-text("helper")'),
    () => page.locator('#filter').pressSequentially('er'),
    () => page.press('.session[aria-current]', 'ArrowDown'),
    () => page.selectOption('#theme', 'Dark'),
    () => page.click('.artifacts summary'),
    () => page.selectOption('#state', 'active'),
  ];
  const views = [{ url: page.url(), view: await seen(page) }];
  for (const step of steps) {
    await step();
    const view = await seen(page);
    expect(view).not.toEqual(views.at(-1).view);
    views.push({ url: page.url(), view });
  }
  expect(views.at(-2).view).toMatchObject({
    controls: ['er', '', 'dark'],
    scheme: 'dark',
    selected: ['parser', 'parser'],
    opened: ['docs/grammar.md'],
  });
  for (const { view } of views.toReversed()) {
    await expect.poll(() => seen(page), { timeout: 30_000 }).toEqual(view);
    await page.reload();
    expect(await seen(page)).toEqual(view);
    await page.goBack();
  }
  for (const { url, view } of views) {
    await page.goto('about:blank');
    await page.goto(url);
    expect(await seen(page)).toEqual(view);
  }
});

test('typing in the filter keeps the legend and the chosen agent, and a toggle keeps the focus', async () => {
  const { page, texts } = await open((await twoSessions()).guard);
  await page.click('.agent:has-text("helper")');
  await page.getByRole('button', { name: 'Refusals' }).press('Enter');
  expect(await texts(':focus')).toEqual(['Refusals1']);
  await page.locator('#filter').pressSequentially('printer');
  expect(await texts('.chip[aria-pressed=false]')).toEqual(['Refusals1']);
  expect(await texts('.log .type')).toEqual(['redirected']);
});

test('an address that does not fit the report says so, and the controls still work', async () => {
  const { page, texts } = await open((await twoSessions()).guard);
  await page.goto(`${page.url()}#session=session-gone&theme=plaid&state=paused`);
  await expect.poll(() => texts('#detail')).toEqual(['session-gone is not in this report.']);
  expect((await seen(page)).controls).toEqual(['', 'paused', '']);
  await page.selectOption('#state', '');
  expect(await texts('.title h2')).toEqual(['printer']);
});

test('a tap on a phone brings the session onto the screen, with a way back', async () => {
  const phone = { viewport: { width: 390, height: 600 }, hasTouch: true };
  const { page } = await open((await twoSessions()).guard, phone);
  const isOnTopHalf = async (selector) => {
    const { y } = await page.locator(selector).boundingBox();
    return y >= 0 && y < 300;
  };
  await page.tap('.session:has-text("parser")');
  expect(await isOnTopHalf('.title h2:text("parser")')).toBe(true);
  const heights = await page
    .locator('button:visible')
    .evaluateAll((all) => all.map((one) => one.offsetHeight));
  expect(Math.min(...heights)).toBeGreaterThanOrEqual(44);
  await page.getByRole('button', { name: 'All sessions' }).tap();
  expect(await isOnTopHalf('.session[aria-current]')).toBe(true);
});

test("an arrow key brings the next session's title onto the screen", async () => {
  const { page } = await open((await twoSessions()).guard, { viewport: { width: 1280, height: 300 } });
  await page.focus('.session[aria-current]');
  await page.locator('.log').evaluate((log) => log.scrollIntoView());
  await page.keyboard.press('ArrowDown');
  expect((await page.locator('.title h2:text("parser")').boundingBox()).y).toBeGreaterThanOrEqual(0);
});
