import { expect, test } from 'vitest';
import { runHook } from '../../../src/hooks/run.js';
import { changes } from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';

const pair = (events, tool_name, tool_input) =>
  events.map((hook_event_name) => ({ hook_event_name, tool_name, tool_input }));
const PRE_POST = ['PreToolUse', 'PostToolUse'];
const GEMINI = ['BeforeTool', 'AfterTool'];
const CURSOR = ['preToolUse', 'postToolUse'];
const opencode = (tool, args) => [
  { hook: 'tool.execute.before', input: { tool }, output: { args } },
  { hook: 'tool.execute.after', input: { tool, args } },
];
const command = { command: 'make' };

const CLIENTS = {
  codex: {
    prompt: { hook_event_name: 'UserPromptSubmit', prompt: 'Go' },
    write: pair(PRE_POST, 'apply_patch', {
      command: '*** Begin Patch\n*** Add File: a.js\n+a\n*** End Patch',
    }),
    run: pair(PRE_POST, 'Bash', command),
    tools: ['apply_patch', 'Bash'],
  },
  gemini: {
    prompt: { hook_event_name: 'BeforeAgent', prompt: 'Go' },
    write: pair(GEMINI, 'write_file', { file_path: 'a.js', content: 'a\n' }),
    run: pair(GEMINI, 'run_shell_command', command),
    tools: ['write_file', 'run_shell_command'],
  },
  opencode: {
    prompt: { hook: 'experimental.chat.system.transform', prompt: 'Go' },
    write: opencode('write', { filePath: 'a.js', content: 'a\n' }),
    run: opencode('bash', command),
    tools: ['write', 'bash'],
  },
  cursor: {
    common: { conversation_id: 's1', cursor_version: '2' },
    write: pair(CURSOR, 'Write', { file_path: 'a.js', content: 'a\n' }),
    run: pair(CURSOR, 'Shell', command),
    tools: ['Write', 'Shell'],
  },
  copilot: {
    common: { timestamp: '2026-01-01T00:00:00Z' },
    write: pair(PRE_POST, 'Write', { path: 'a.js', file_text: 'a\n' }),
    run: pair(PRE_POST, 'Bash', command),
    tools: ['Write', 'Bash'],
  },
};

test.each(Object.entries(CLIENTS))(
  "%s's edits and commands are recorded",
  async (host, { common, prompt, write, run, tools }) => {
    const box = scratch({ config: {} });
    const send = (fields) =>
      runHook(host, JSON.stringify({ session_id: 's1', cwd: box.root, ...common, ...fields }), box.env);
    if (prompt) await send(prompt);
    for (const [[before, after], file] of [
      [write, 'a.js'],
      [run, 'b.js'],
    ]) {
      await send(before);
      box.write(file, 'a\n');
      await send(after);
    }
    const own = { agent: `${host}-s1`, prompt: prompt ? 'Go' : null };
    expect(changes(box.guard())).toMatchObject([
      { ...own, certainty: 'named', tool: tools[0], files: [{ path: 'a.js' }] },
      { ...own, certainty: 'observed', tool: tools[1], files: [{ path: 'b.js' }] },
    ]);
  },
);
