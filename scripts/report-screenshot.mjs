// Makes docs/report.png from invented sessions. Run `npm run build` first.
// Given a folder, it also puts the page there, with pictures of it in the dark and at a phone's width.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { closeout, next, openGuard, report } from '../dist/lib/index.js';
import { launchBrowser, openFile } from '../test/support/browser.js';
import { AGENTS, inventWork } from './report-sample-work.mjs';

process.env.TZ = 'UTC';
const MINUTE = 60_000;

/** Day of the month, hour, length in minutes, agents, topic. */
const SESSIONS = [
  [2, 9, 310, 2, 'Sketch the cart API'],
  [2, 15, 170, 1, 'Seed the product catalogue'],
  [3, 8, 520, 4, 'Move prices to integer cents'],
  [4, 10, 140, 1, 'Fix the flaky tax test'],
  [4, 13, 400, 3, 'Add discount codes'],
  [5, 9, 260, 2, 'Upgrade the database driver'],
  [5, 15, 210, 3, 'Audit the checkout forms'],
  [6, 9, 110, 2, 'Trace the double charge'],
  [6, 11, 290, 3, 'Make payment retries idempotent'],
];
const FILES = [
  'src/payments/retry.ts',
  'src/payments/ledger.ts',
  'test/retry.test.ts',
  'src/orders/checkout.ts',
];
const ARTIFACTS = {
  'docs/retry-design.md': '# Retries\n',
  'notes/plan.md': '- [x] Key each charge\n- [ ] Expire old idempotency keys\n',
  'scripts/replay-webhooks.sh': '#!/bin/sh\n',
  'tests/double-charge.test.ts': '\n',
};
const NOTE =
  'A timeout makes the client retry after the charge has gone through. Key each charge by order id.';

let seed = 11;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

function eventsOf(session, began, minutes, agentCount) {
  const docs = `sessions/${session.id}/artifacts/docs/retry-design.md`;
  const events = AGENTS.slice(0, agentCount).flatMap((who, index) => {
    const [joined, share] = [index * 0.11, index === 0 ? 1 : 0.35 + random() * 0.2];
    const at = (fraction) => new Date(began + (joined + fraction * share) * minutes * MINUTE).toISOString();
    const work = Array.from({ length: Math.round((minutes * share) / 7) }, () => {
      const [roll, file] = [random(), FILES[Math.floor(random() ** 2 * FILES.length)]];
      const event = { at: at(random()), agent: who.agent };
      if (index === 0 || roll > 0.2) return { ...event, type: 'wrote', path: file };
      if (roll > 0.09)
        return {
          ...event,
          type: 'redirected',
          from: 'sessions/current/design.md',
          path: docs,
          reason: 'other-session',
        };
      return { ...event, type: 'refused', path: file, reason: 'claimed' };
    });
    return [{ at: at(0), type: 'joined', ...who }, ...work];
  });
  const at = new Date(began + minutes * 0.4 * MINUTE).toISOString();
  if (agentCount > 2) events.push({ at, type: 'refused', agent: AGENTS[1].agent, reason: 'start' });
  return events.sort((a, b) => a.at.localeCompare(b.at));
}

async function inventWorkspace(root) {
  let time = 0;
  const actor = { kind: 'person', via: 'terminal' };
  const env = { PATH: process.env.PATH, HOME: path.dirname(root) };
  fs.writeFileSync(
    path.join(env.HOME, '.gitconfig'),
    '[user]\nname = Sample\nemail = sample@example.invalid\n',
  );
  execFileSync('git', ['init', '--quiet'], { cwd: root, env });
  fs.writeFileSync(path.join(root, '.git/info/exclude'), '/sessions\n');
  const guard = openGuard({
    directory: root,
    env,
    actor,
    now: () => new Date(time),
  });
  for (const [index, [day, hour, minutes, agents, topic]] of SESSIONS.entries()) {
    time = Date.UTC(2026, 2, day, hour);
    const note = index === SESSIONS.length - 1 ? NOTE : undefined;
    const { session } = await next(guard, topic, { note, approve: () => true });
    const lines = eventsOf(session, time, minutes, agents).map((event) => `${JSON.stringify(event)}\n`);
    fs.appendFileSync(`${session.path}/events.jsonl`, lines.join(''));
    for (const [name, text] of Object.entries(ARTIFACTS))
      fs.writeFileSync(`${session.path}/artifacts/${name}`, text);
    const began = time;
    if (index === SESSIONS.length - 1)
      await inventWork(guard, session, (minute) => {
        time = began + minute * MINUTE;
      });
    time = began + minutes * MINUTE;
    if (index !== SESSIONS.length - 2) await closeout(guard);
  }
  return guard;
}

const [extras] = process.argv.slice(2);
const base = fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-'));
const browser = await launchBrowser();
try {
  const root = path.join(base, 'storefront');
  fs.mkdirSync(root);
  const out = path.join(extras ?? base, 'report.html');
  const page = report(await inventWorkspace(root), { out, changes: true }).path;
  const shoot = async (file, options, fullPage) => {
    const opened = await openFile(browser, page, { viewport: { width: 1280, height: 1900 }, ...options });
    await opened.page.locator('.workers .worker').first().click();
    await opened.page.mouse.move(0, 0);
    await opened.page.screenshot({ path: file, fullPage });
    if (opened.faults.length > 0) throw new Error(opened.faults.join('\n'));
  };
  await shoot(path.join(import.meta.dirname, '../docs/report.png'), { deviceScaleFactor: 1.5 }, false);
  if (extras) {
    await shoot(path.join(extras, 'dark.png'), { colorScheme: 'dark' }, true);
    await shoot(path.join(extras, 'phone.png'), { viewport: { width: 390, height: 800 } }, true);
  }
} finally {
  await browser.close();
  fs.rmSync(base, { recursive: true, force: true });
}
