import fs from 'node:fs';
import { expect, test } from 'vitest';
import { next } from '../../../src/handoff/next.js';
import { recordEvents } from '../../../src/sessions/events.js';
import { claudeAgent } from '../../support/hook.js';
import { oneSession, PERSON, reportOpener } from '../../support/report-page.js';
import { scratch } from '../../support/scratch.js';

const open = reportOpener();

test('a refusal reads as the agent read it, with the holder of a claim and the reason', async () => {
  const { box, guard, folder } = await oneSession();
  const [lead, helper] = [claudeAgent(box), claudeAgent(box, { id: 'helper' })];
  await lead.bash('session-guard claim src/a.ts --reason "renaming its exports"');
  const told = [
    await helper.write('src/a.ts'),
    await helper.write(`${folder}/events.jsonl`),
    await helper.write('.session-guard/config.json'),
    await helper.bash('session-start another'),
  ].map(({ refused }) => refused.replaceAll(`${box.root}/`, ''));
  const { page, texts } = await open(guard);
  expect(await texts('.explanation.refusal')).toEqual(told);
  expect(told[0]).toContain('claimed by claude-main. Reason: "renaming its exports".');
  expect(await page.content()).not.toContain(box.base);
});

test('an event from before refusals kept their words gives its rule in words, and says so', async () => {
  const { guard, session } = await oneSession();
  recordEvents(
    guard,
    session,
    { type: 'refused', agent: 'a', reason: 'record' },
    { type: 'refused', agent: 'a', reason: 'constructor' },
    { type: 'folded', agent: 'a', from: 'session-x', count: 2 },
  );
  expect(await (await open(guard)).texts('.explanation')).toEqual([
    "It is part of a session's record, which only session-guard writes. (The refusal's own words were not recorded.)",
    'It broke the rule "constructor". (The refusal\'s own words were not recorded.)',
    'That session was merged into this one, with its 2 files.\n(Their paths were not recorded.)',
  ]);
});

test.each([false, true])(
  'a redirect and a fold give the path that each file has (archived: %s)',
  async (archived) => {
    const { box, guard, session, folder } = await oneSession();
    const agent = claudeAgent(box);
    box.write(`${folder}/artifacts/notes.md`, 'first');
    await agent.write('sessions/session-mine/plan.md', 'plan');
    box.write(
      'make.sh',
      'mkdir -p sessions/session-x/artifacts; echo second > sessions/session-x/artifacts/notes.md',
    );
    await agent.bash(`'${process.execPath}' -e 'require("child_process").execSync("sh make.sh")'`);
    if (archived) {
      await box.cli(['closeout', session.id]);
      expect((await box.cli(['archive', session.id])).code).toBe(0);
    }
    const { texts } = await open(guard);
    const lines = (await texts('.subject, .explanation')).flatMap((text) => text.split('\n'));
    const moves = lines.filter((line) => line.includes(' → ')).map((line) => line.split(' → '));
    expect(moves.map(([from, to]) => [from, fs.readFileSync(box.path(to), 'utf8')])).toEqual([
      ['sessions/session-mine/plan.md', 'plan'],
      ['sessions/session-x/artifacts/notes.md', 'second\n'],
    ]);
  },
);

test("a session of three days has a break at each of the reader's midnights", async () => {
  let time = Date.parse('2026-03-02T12:00:00Z');
  const guard = scratch().guard({ actor: PERSON, now: () => new Date(time) });
  const { session } = await next(guard, 'long');
  for (const hours of [1, 3, 24]) {
    time += hours * 3_600_000;
    recordEvents(guard, session, { type: 'wrote', agent: 'a', path: 'a.ts' });
  }
  const { texts } = await open(guard, { timezoneId: 'Asia/Tokyo' });
  expect((await texts('.log :is(.day, time)')).map((text) => text.replace(',', ''))).toEqual([
    'Mon 2 Mar 2026',
    '21:00:00',
    '22:00:00',
    'Tue 3 Mar 2026',
    '01:00:00',
    'Wed 4 Mar 2026',
    '01:00:00',
  ]);
});
