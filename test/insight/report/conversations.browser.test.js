import { expect, test } from 'vitest';
import { LiveJournal } from '../../../src/history/journal/live.js';
import { recordEvents } from '../../../src/sessions/events.js';
import { oneSession, reportOpener } from '../../support/report-page.js';

const open = reportOpener();

test('conversations of one client go by their agents, and the filter finds their text', async () => {
  const { guard, session } = await oneSession();
  for (const [info, agent, answer] of [
    [{ conversation: 'claude-0b9f6a52-1c1e-4d3a-9f00-11111111aaaa' }, undefined, 'The **lexer** is done.'],
    [
      { conversation: 'claude-7d2e41c0-55b7-4e8c-8a00-22222222bbbb', agent: 'tester' },
      'tester',
      'Flaky on Tuesdays.',
    ],
  ]) {
    recordEvents(guard, session, { type: 'joined', agent: agent ?? info.conversation, host: 'claude' });
    const journal = new LiveJournal(guard, { ...info, source: 'claude' });
    journal.append({ role: 'user', text: 'continue' });
    journal.append({ role: 'assistant', text: answer });
    journal.close();
  }
  const { page, texts } = await open(guard, { conversations: true });
  expect((await texts('.conversations .name')).sort()).toEqual([
    'claude-1111aaaa: continue',
    'tester: continue',
  ]);

  await page.click('.agent:has-text("claude-1111aaaa")');
  await page.click('.conversations summary');
  expect(await texts('.messages strong')).toEqual(['lexer']);
  await page.click('.agent:has-text("claude-1111aaaa")');

  await page.fill('#filter', 'tuesdays');
  expect(await texts('.session b, .conversations .name')).toEqual(['parser', 'tester: continue']);
  await page.click('.conversations summary');
  expect(await texts('.conversations summary .facts')).toEqual([
    expect.stringContaining('1 of 2 messages match'),
  ]);
  expect(await texts('.messages .markdown')).toEqual(['Flaky on Tuesdays.']);
});

test("choosing an agent keeps its subagent's events, and hides the others'", async () => {
  const { guard, session } = await oneSession();
  for (const [agent, parent] of [['lead'], ['other'], ['helper', 'lead']])
    recordEvents(guard, session, { type: 'wrote', agent, parent, path: `${agent}.ts` });
  const { page, texts } = await open(guard);
  await page.locator('.workers .worker').first().click();
  expect(await texts('.log .subject')).toEqual(['lead.ts', 'helper.ts']);
  expect(await texts('.file .path code')).toEqual(['helper.ts', 'lead.ts']);
});
