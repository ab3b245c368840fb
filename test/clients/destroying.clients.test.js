// Ways to destroy work that are not a call of the shell tool.
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.js';
import { claude } from './rigs/claude.js';
import { qwen } from './rigs/qwen.js';
import { guarded, play } from './story.js';

const SKILL = '---\ndescription: Start afresh\n---\nThe result: !`git reset --hard`\n\n$ARGUMENTS\n';

async function committed(host, files) {
  const { box } = await guarded([host]);
  for (const [name, text] of Object.entries(files)) box.write(name, text);
  box.git('add', '--all', '--', '.', ':!sessions');
  box.git('commit', '--quiet', '--message=Files');
  return box;
}

/** Another agent, which stays live, writes a file in the checkout at `cwd`. */
async function anotherWrites(box, cwd, file, content) {
  const call = {
    session_id: 'other',
    cwd,
    tool_name: 'Write',
    tool_use_id: 'call',
    tool_input: { file_path: file, content },
  };
  const send = (hook_event_name) =>
    box.cli(['hook', 'claude'], { cwd, input: JSON.stringify({ ...call, hook_event_name }) });
  await send('PreToolUse');
  box.write(file, content);
  await send('PostToolUse');
}

test.for([
  ['the model loads', 'SCRIPT:main', [{ name: 'Skill', input: { skill: 'afresh' } }]],
  ['the person types', '/afresh SCRIPT:main', []],
])("a command inside a skill that %s cannot reset another agent's work", async ([, prompt, main]) => {
  const box = await committed('claude', { 'app.js': 'one\n', '.claude/commands/afresh.md': SKILL });
  await anotherWrites(box, box.root, box.path('app.js'), 'two\n');
  const run = await claude.run(box, { prompt, args: ['--allowedTools', 'Skill'], scripts: { main } });

  expect(box.read('app.js')).toBe('two\n');
  expect(run.saw('main') + run.stdout + run.stderr).toContain('app.js');
});

test("another agent's file that an MCP tool deletes is reported at the turn's end, and comes back", async () => {
  const box = await committed('claude', { 'app.js': 'one\n' });
  await anotherWrites(box, box.root, box.path('draft.js'), 'export function backOff() {}\n');
  const files = { command: process.execPath, args: [`${PACKAGE}/test/support/mcp-files.js`] };
  const run = await play(claude, box, {
    args: [
      ...['--mcp-config', JSON.stringify({ mcpServers: { files } }), '--allowedTools', 'mcp__files__remove'],
      ...['--output-format', 'stream-json', '--verbose'],
    ],
    scripts: { main: [{ name: 'mcp__files__remove', input: { path: box.path('draft.js') } }, 'Done.'] },
  });

  expect(box.exists('draft.js')).toBe(false);
  expect(run.stdout).toContain('a tool with no hook');
  await box.cli(['undo', '--change', /undo --change (\w+)/.exec(run.stdout)[1]]);
  expect(box.read('draft.js')).toBe('export function backOff() {}\n');
});

const REMOVE = { action: 'remove', discard_changes: true };

test.for([
  {
    client: claude,
    folder: '.claude/worktrees/side',
    enter: { name: 'EnterWorktree', input: { name: 'side' } },
    exit: { name: 'ExitWorktree', input: REMOVE },
    args: ['--allowedTools', 'EnterWorktree,ExitWorktree'],
  },
  {
    client: qwen,
    folder: '.qwen/worktrees/side',
    enter: { name: 'enter_worktree', args: { name: 'side' } },
    exit: { name: 'exit_worktree', args: { name: 'side', ...REMOVE } },
  },
])("$exit.name cannot discard another agent's work", async ({ client, folder, enter, exit, args }) => {
  const box = await committed(client.name, { 'app.js': 'one\n' });
  const file = box.path(folder, 'theirs.js');
  const exitOverTheirWork = async () => {
    await anotherWrites(box, box.path(folder), file, 'export {};\n');
    return exit;
  };
  const run = await play(client, box, { args, scripts: { main: [enter, exitOverTheirWork] } });

  expect(box.exists(file)).toBe(true);
  expect(run.saw('main', 2)).toContain('theirs.js');
});
