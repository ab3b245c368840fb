import { expect, test } from 'vitest';
import { history } from '../../src/index.js';
import { INDEX } from '../recall/support.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { qwen } from './rigs/qwen.js';
import { guarded, play } from './story.js';

const DECISION = 'We retry three times, with jitter.';
const question = 'What did we decide about retries?';

test.for([
  ['workspace-write', true],
  ['read-only', false],
])("in Codex's %s sandbox, an agent recalls what Claude Code said", async ([sandbox, writes]) => {
  const { box } = await guarded(['claude', 'codex']);
  await box.cli(['init', '--share-conversations']);
  await play(claude, box, { scripts: { main: [DECISION] } });
  const main = [codex.shell(`session-guard recall '${question}'`), codex.shell('touch "$HOME/outside"')];
  const { saw } = await play(codex, box, { args: ['--sandbox', sandbox], scripts: { main } });

  expect(saw('main', 1)).toMatch(new RegExp(`assistant +claude-\\S+ +session-\\S+\\n> ${DECISION}`));
  expect(box.exists(INDEX)).toBe(writes);
  expect(box.exists(`${box.home}/outside`), 'the sandbox is on').toBe(false);
});

test.for([
  [
    'claude',
    claude,
    { name: 'mcp__session-guard__recall', input: { question } },
    ['--allowedTools', 'mcp__session-guard'],
  ],
  ['codex', codex, { name: 'recall', namespace: 'mcp__session_guard', args: { question } }, []],
  ['gemini', gemini, { name: 'mcp_session-guard_recall', args: { question } }, []],
  ['opencode', opencode, { name: 'session-guard_recall', args: { question } }, []],
  [
    'qwen',
    qwen,
    { name: 'tool_call', args: { name: 'mcp__session-guard__recall', arguments: { question } } },
    [],
  ],
])('%s calls the MCP server that init --mcp registered', async ([name, client, call, args]) => {
  const { box } = await guarded([name]);
  expect((await box.cli(['init', '--host', name, '--mcp'])).code).toBe(0);
  history.append(box.guard(), `${name}-earlier`, { role: 'assistant', text: DECISION });
  history.append(box.guard(), 'elsewhere', { role: 'assistant', text: 'We decided against retries.' });
  const { saw } = await play(client, box, { args, scripts: { main: [call] } });

  expect(saw('main', 1)).toContain(`"excerpt":"${DECISION}"`);
  expect(saw('main', 1)).not.toContain('decided against');
});
