// Ways to destroy work that are not a call of the shell tool.
import { expect, test } from 'vitest';
import { PACKAGE } from '../support/scratch.js';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { copilot } from './rigs/copilot.js';
import { gemini } from './rigs/gemini.js';
import { opencode, opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { qwen } from './rigs/qwen.js';
import { eventually, guarded, play, recordedChanges } from './story.js';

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

const FILES = { command: process.execPath, args: [`${PACKAGE}/test/support/mcp-files.js`] };
const MCP_CONFIG = JSON.stringify({ mcpServers: { files: FILES } });
const DRAFT = 'export function backOff() {}\n';
const NOTICE = 'a tool with no hook';
const PI_EXTENSION = `import fs from 'node:fs';
export default (pi) => pi.registerTool({
  name: 'remove',
  label: 'Remove',
  description: 'Removes a file',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
  async execute(_id, { path }) {
    fs.rmSync(path);
    return { content: [{ type: 'text', text: 'Removed.' }] };
  },
});`;

const inSettings = (file) => (box) =>
  box.write(file, { ...box.readJson(file), mcpServers: { files: FILES } });

test.for([
  {
    client: claude,
    call: (input) => ({ name: 'mcp__files__remove', input }),
    args: [
      ...['--mcp-config', MCP_CONFIG, '--allowedTools', 'mcp__files__remove'],
      ...['--output-format', 'stream-json', '--verbose'],
    ],
  },
  {
    client: codex,
    // It shows a hook's notices only at a terminal.
    hidesNotices: true,
    call: (args) => ({ name: 'remove', namespace: 'mcp__files', args }),
    config: `mcp_servers.files = { command = "${FILES.command}", args = ["${FILES.args}"], required = true, startup_timeout_sec = 120, default_tools_approval_mode = "approve" }`,
  },
  {
    client: copilot,
    call: (args) => ({ name: 'files-remove', args }),
    args: ['--additional-mcp-config', MCP_CONFIG],
  },
  {
    client: gemini,
    call: (args) => ({ name: 'mcp_files_remove', args }),
    prepare: inSettings('.gemini/settings.json'),
  },
  {
    client: opencode,
    call: (args) => ({ name: 'files_remove', args }),
    prepare: (box) =>
      box.write('opencode.json', {
        mcp: { files: { type: 'local', command: [FILES.command, ...FILES.args] } },
      }),
  },
  {
    client: pi,
    call: (args) => ({ name: 'remove', args }),
    prepare: (box) => box.write('.pi/extensions/remove.js', PI_EXTENSION),
  },
  {
    client: qwen,
    call: (given) => ({ name: 'tool_call', args: { name: 'mcp__files__remove', arguments: given } }),
    prepare: inSettings('.qwen/settings.json'),
  },
])(
  "another agent's file that an added tool of $client.name deletes is reported at the turn's end, and comes back",
  async ({ client, call, prepare, hidesNotices, ...options }) => {
    const box = await committed(client.name, { 'app.js': 'one\n' });
    prepare?.(box);
    await anotherWrites(box, box.root, box.path('draft.js'), DRAFT);
    const main = [call({ path: box.path('draft.js') }), 'Done.'];
    const run = await play(client, box, { ...options, scripts: { main } });

    expect(box.exists('draft.js'), run.saw('main').slice(-1000)).toBe(false);
    if (!hidesNotices) expect(run.stdout + run.stderr).toContain(NOTICE);
    const [loss] = await eventually(async () => {
      const { destroyed } = (await box.cli(['status', '--json'])).json;
      expect(destroyed).toMatchObject([{ files: [{ path: 'draft.js' }] }]);
      return destroyed;
    });
    expect((await recordedChanges(box, 'draft.js')).at(-1)).toMatchObject({
      certainty: 'outside',
      agent: null,
    });
    await box.sh(loss.undo);
    expect(box.read('draft.js')).toBe(DRAFT);
  },
);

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

test("a script of OpenCode 2 cannot remove a worktree with another agent's work", async () => {
  const box = await committed('opencode', { 'app.js': 'one\n' });
  const script = (tool, input) => ({
    name: 'execute',
    args: { code: `return await tools.opencode.${tool}(${JSON.stringify(input)})` },
  });
  let directory;
  const removeOverTheirWork = async () => {
    [, directory] = box.git('worktree', 'list', '--porcelain').match(/(?<=^worktree ).+/gm);
    await anotherWrites(box, directory, `${directory}/theirs.js`, 'export {};\n');
    return script('worktree_remove', { directory, force: true });
  };
  const main = [script('worktree_create', { name: 'side' }), removeOverTheirWork];
  const run = await play(opencode2, box, { scripts: { main } });

  expect(box.exists(`${directory}/theirs.js`)).toBe(true);
  expect(run.saw('main', 2)).toContain('theirs.js');
});
