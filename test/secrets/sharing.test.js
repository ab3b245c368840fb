import fs from 'node:fs';
import { expect, test } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { init } from '../../src/index.js';
import { conversation, workspace } from '../continuity/support.js';
import { mcpClient } from './support.js';

const [PROMPT, REPLY] = ['Add retries to the uploader', 'The backoff is written'];
const CODEX = { CODEX_THREAD_ID: 'next' };
const CLAUDE = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'next' };
const SHARE = ['init', '--host', 'claude', '--share-conversations'];
const READERS = [
  ['status'],
  ['show'],
  ['changes'],
  ['blame', 'src/upload.js'],
  ['recall', 'retries', 'uploader'],
  ['history', 'list'],
  ['history', 'show'],
  ['history', 'show', 'first'],
  ['history', 'search', 'retries'],
  ['history', 'export'],
];

async function afterClaude() {
  const { box } = await workspace();
  const first = await conversation(box, 'first', PROMPT, REPLY);
  await first.write('src/upload.js', 'backoff\n');
  await first.event('SessionEnd');
  return box;
}

async function codexStarts(box, session_id) {
  const payload = { hook_event_name: 'SessionStart', source: 'startup', session_id, cwd: box.root };
  const { systemMessage, hookSpecificOutput } = JSON.parse(
    await runHook('codex', JSON.stringify(payload), box.env),
  );
  return { notice: systemMessage, briefing: hookSpecificOutput.additionalContext };
}

test('another client is briefed on the files, and on the words only once the person has agreed', async () => {
  const box = await afterClaude();
  const before = await codexStarts(box, 'one');
  expect(before.briefing).toContain('src/upload.js');
  expect(before.briefing).toContain('The last conversation is left out');
  expect(before.briefing).not.toMatch(/uploader|backoff/);
  expect(before.notice).toContain('session-guard init --share-conversations');

  expect((await box.cli(SHARE)).code).toBe(0);
  const after = await codexStarts(box, 'two');
  expect(after.briefing).toContain(PROMPT);
  expect(after.briefing).toContain(REPLY);
  await box.cli(['uninstall']);
  box.write('.session-guard/config.json', {});
  expect((await codexStarts(box, 'three')).briefing).not.toContain(PROMPT);
});

test("commands give an agent its own client's words, and say when they leave another's out", async () => {
  const box = await afterClaude();
  const printed = async (args, env) => {
    const { stdout, stderr } = await box.cli([...args, '--json'], { env });
    return stdout + stderr;
  };
  for (const args of READERS) {
    expect(await printed(args, CLAUDE), args.join(' ')).toContain(PROMPT);
    const seen = await printed(args, CODEX);
    expect(seen, args.join(' ')).not.toMatch(/Add retries|backoff is/);
    expect(seen, args.join(' ')).toContain('other clients is left out');
  }
  await box.cli(['report', '--conversations', '--changes'], { env: CODEX });
  expect(box.read('session-report.html')).not.toContain(PROMPT);
  await box.cli(SHARE);
  for (const args of READERS) expect(await printed(args, CODEX), args.join(' ')).toContain(PROMPT);
});

test('the MCP server goes by the name that its client gives', async () => {
  const box = await afterClaude();
  const answers = async (name) => {
    const { call } = await mcpClient(box, name);
    return [
      await call('recall', { question: 'retries' }),
      await call('conversation'),
      await call('changes'),
      await call('status'),
    ];
  };
  for (const text of await answers('claude-code')) expect(text).toContain(PROMPT);
  for (const text of await answers('codex-mcp-client')) {
    expect(text).not.toContain(PROMPT);
    expect(text).toContain('other clients is left out');
  }
});

test('an agent cannot agree, and the agreement holds for one workspace of one user', async () => {
  const box = await afterClaude();
  expect((await box.cli([...SHARE, '--json'], { env: CODEX })).json.error.code).toBe('not-allowed');
  const other = await afterClaude();
  await other.cli(SHARE, { env: { HOME: box.home } });
  for (const place of [box, other]) expect((await codexStarts(place, 'one')).briefing).not.toContain(PROMPT);
});

test('init asks when a second client is wired, and keeps a No', async () => {
  const box = await afterClaude();
  const asked = [];
  for (const host of ['claude', 'codex', 'gemini'])
    await init(box.guard(), { hosts: [host], shareConversations: async () => !asked.push(host) });
  expect(asked).toEqual(['codex']);
  const { briefing, notice } = await codexStarts(box, 'one');
  expect(briefing).not.toContain(PROMPT);
  expect(notice).toBeUndefined();
});

test('an answer of format 1 for all workspaces still counts', async () => {
  const box = await afterClaude();
  const answer = fs.readFileSync(`${import.meta.dirname}/../fixtures/sharing-1.json`);
  box.write(`${box.home}/.local/state/session-guard/sharing/user.json`, answer);
  expect((await codexStarts(box, 'one')).briefing).toContain(PROMPT);
});
