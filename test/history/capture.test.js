import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { captureHistory } from '../../src/history/capture.js';
import { excludeProxiedTurn } from '../../src/history/exclusions.js';
import { closeout, history, start } from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import {
  appendLines,
  claudeLine,
  contentOf,
  jsonl,
  messagesOf,
  STORY,
  samples,
  storyOf,
  textsOf,
  textsOnDisk,
} from '../support/transcripts.js';

async function conversation(options) {
  const box = scratch(options);
  // The fixtures' clock runs a little ahead, and a reply is never reported before it is said.
  const guard = box.guard({ now: () => new Date(claudeLine().timestamp) });
  await start(guard, 'talk');
  const file = `${box.home}/projects/main.jsonl`;
  const agent = { id: 'claude-main', host: 'claude', subagent: false };
  const hook = (kind, more) =>
    captureHistory(guard, { kind, agent, cwd: box.root, transcriptPath: file, ...more });
  return { box, guard, file, hook };
}

afterEach(() => vi.restoreAllMocks());

// How many of a turn's two lines the host has yet to write when the turn ends, for three turns.
const LAGS = ['000', '111', '222', '012', '120', '201', '102', '021'];

test.each(
  LAGS.flatMap((lags) => [
    [lags, false],
    [lags, true],
  ]),
)(
  'the same reply three times arrives three times, in order (lines late: %s, state lost: %s)',
  async (lags, forgets) => {
    const { box, guard, file, hook } = await conversation();
    for (const [turn, lag] of [...lags].entries()) {
      await hook('prompt');
      const lines = [claudeLine('user', 'again'), claudeLine('assistant', 'Done.\n')];
      const late = lines.splice(2 - lag);
      if (lines.length > 0) appendLines(file, ...lines);
      await hook('turn-end', { lastReply: 'Done.' });
      await hook('turn-end', { lastReply: 'Done.' });
      expect(textsOf(guard).filter((text) => text.startsWith('Done'))).toHaveLength(turn + 1);
      if (forgets) fs.rmSync(box.path('.session-guard/state'), { recursive: true });
      appendLines(file, ...late);
    }
    await hook('agent-end');
    history.import(guard, [file]);
    expect(textsOf(guard).map((text) => text.trim())).toEqual(Array(3).fill(['again', 'Done.']).flat());
    expect(textsOnDisk(box)).toHaveLength(6);
  },
);

test('a late reply in several blocks is one reply, also when a watcher brings it after a closeout', async () => {
  const { guard, file, hook } = await conversation();
  appendLines(file, claudeLine('user', 'go'));
  const blocks = [claudeLine('assistant', 'First.'), claudeLine('assistant', 'Second.')];
  await hook('turn-end', { lastReply: 'First.\nSecond.' });
  await closeout(guard);
  appendLines(file, ...blocks);
  await history.sync(guard, [file]);
  expect(textsOf(guard)).toEqual(['go', 'First.\nSecond.']);
});

test('a reply that a tool call followed is not taken for a late one', async () => {
  const { guard, file, hook } = await conversation();
  const call = { type: 'tool_use', name: 'Report', input: {} };
  appendLines(
    file,
    claudeLine('user', 'go'),
    claudeLine('assistant', 'Done.'),
    claudeLine('assistant', [call]),
  );
  await hook('turn-end', { lastReply: 'Done.' });
  expect(textsOf(guard)).toEqual(['go', 'Done.', '{}']);
});

test('a reply that the host never writes does not swallow a later one', async () => {
  const { guard, file, hook } = await conversation();
  appendLines(file, claudeLine('user', 'one'));
  await hook('turn-end', { lastReply: 'Done.' });
  appendLines(file, claudeLine('user', 'two'), claudeLine('assistant', 'Done.'));
  await hook('agent-end');
  expect(textsOf(guard)).toEqual(['one', 'Done.', 'two', 'Done.']);
});

test("a subagent's last lines are picked up at its parent's next event", async () => {
  const { guard, file, hook } = await conversation();
  const own = file.replace('.jsonl', '/subagents/agent-a1.jsonl');
  const lines = [
    claudeLine('user', 'dig', { agentId: 'a1' }),
    claudeLine('assistant', 'Dug.', { agentId: 'a1' }),
  ];
  const agent = { id: 'claude-a1', host: 'claude', label: 'Explore', parent: 'claude-main', subagent: true };
  await hook('agent-end', { agent, transcriptPath: own, lastReply: 'Dug.' });
  appendLines(own, ...lines);
  await hook('compaction');
  expect(messagesOf(guard)).toMatchObject(
    ['dig', 'Dug.'].map((text) => ({ text, agent: 'claude/Explore', parent: 'claude-main' })),
  );
});

test.each(['codex', 'gemini', 'opencode'])('takes what %s has said, once', async (host) => {
  const { box, guard, hook } = await conversation();
  const sample = samples()[host];
  const where = sample.lines
    ? { transcriptPath: box.write('t.jsonl', contentOf(sample)) }
    : { transcriptPath: undefined, transcript: sample.document };
  const agent = { id: `${host}-c1`, host, subagent: false };
  await hook('turn-end', { agent, ...where, lastReply: 'It says otters.' });
  await hook('agent-end', { agent, ...where });
  expect(storyOf(guard)).toEqual(STORY);
});

test('a turn reads neither what was read before nor the other sessions', async () => {
  const { box, guard, file, hook } = await conversation();
  box.write(file, jsonl(Array.from({ length: 2000 }, () => claudeLine('user', 'x'.repeat(1000)))));
  await hook('turn-end');
  appendLines(file, claudeLine('user', 'more'));
  const [reads, listings] = [vi.spyOn(fs, 'readSync'), vi.spyOn(fs, 'readdirSync')];
  await hook('turn-end', { lastReply: 'Done.' });
  await hook('turn-end', {
    transcriptPath: appendLines(box.path('new.jsonl'), claudeLine('user', 'hi', { sessionId: 'new' })),
  });

  expect(reads.mock.results.reduce((sum, { value }) => sum + value, 0)).toBeLessThan(250_000);
  expect(listings.mock.calls.map(([folder]) => folder)).not.toContain(guard.workspace.sessions);
  expect(textsOf(guard).slice(-3)).toEqual(['more', 'Done.', 'hi']);
});

test('an unknown transcript is reported, and the last reply is still kept', async () => {
  const { box, guard, file, hook } = await conversation();
  box.write(file, '{"format":"of next year"}\n');
  await expect(hook('turn-end', { lastReply: 'Done.' })).rejects.toThrow(/no known format/);
  expect(textsOf(guard)).toEqual(['Done.']);
});

test('turns said while history was off stay out when it is turned on, until they are imported', async () => {
  const { box, guard, file, hook } = await conversation({ config: { history: false } });
  appendLines(file, claudeLine('user', 'private'), claudeLine('assistant', 'Noted.'));
  appendLines(
    `${box.home}/projects/main/subagents/agent-a1.jsonl`,
    claudeLine('user', 'private too', { agentId: 'a1' }),
  );
  await hook('turn-end', { lastReply: 'Noted.' });
  guard.config.history = true;
  appendLines(file, claudeLine('user', 'public'), claudeLine('assistant', 'Done.'));
  await hook('turn-end', { lastReply: 'Done.' });
  await history.sync(guard, [`${box.home}/projects`]);
  expect(textsOf(guard)).toEqual(['public', 'Done.']);
  history.import(guard, [file]);
  expect(textsOf(guard)).toContain('private');
});

test.each([
  ['that the ACP proxy records leave the turns to it', 'acp-main', ['hello']],
  ["that the proxy's agent started record their own turns", 'acp-other', ['hello', 'hello', 'Hi.']],
])('the hooks of a conversation %s', async (_, journal, expected) => {
  const { guard, file, hook } = await conversation();
  guard.env = { ...guard.env, SESSION_GUARD_PROXY_RECORDS: '1' };
  excludeProxiedTurn(guard, journal.slice(4), journal);
  history.append(guard, journal, [{ role: 'user', text: 'hello' }]);
  appendLines(file, claudeLine('user', 'hello'), claudeLine('assistant', 'Hi.'));
  await hook('turn-end', { lastReply: 'Hi.' });
  expect(textsOf(guard).sort()).toEqual(expected.sort());
});

test("a folder import passes over the clients' lists of prompts", async () => {
  const { box, guard, file } = await conversation();
  appendLines(file, claudeLine('user', 'hello'));
  appendLines(`${box.home}/projects/codex/history.jsonl`, {
    session_id: 'c1',
    ts: 1760000000,
    text: 'hello',
  });
  appendLines(`${box.home}/projects/history.jsonl`, { display: 'hello', pastedContents: {}, project: '/ws' });
  history.import(guard, [`${box.home}/projects`]);
  expect(textsOf(guard)).toEqual(['hello']);
});

test('OpenCode exports whose ids were all replaced by one word keep every prompt, once', async () => {
  const { box, guard } = await conversation();
  const exportOf = (texts, began) => ({
    info: { id: 'redacted' },
    messages: texts.map((text, index) => ({
      info: { id: 'redacted', role: 'user', time: { created: began + index } },
      parts: [{ id: 'redacted', type: 'text', text }],
    })),
  });
  const files = [
    box.write('a.json', exportOf(['a', 'b'], 1.7e12)),
    box.write('b.json', exportOf(['c', 'd'], 1.71e12)),
  ];
  for (let round = 0; round < 2; round++) history.import(guard, files);
  expect(textsOf(guard)).toEqual([...'abcd']);
});

test('"history": false records nothing', async () => {
  const { box, file, hook } = await conversation({ config: { history: false } });
  appendLines(file, claudeLine('user', 'private'));
  await hook('turn-end', { lastReply: 'private' });
  expect(JSON.stringify(box.snapshot())).not.toContain('private');
});
