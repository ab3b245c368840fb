// Run by the build in an empty folder, so that the bundles' code caches hold the functions that most calls need.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { loadBundle } from '../dist/launcher.cjs';

/** With no PATH, since `init` and `status` would ask the builder's own clients for their versions. */
async function runCommands(bundle, ...commands) {
  const [{ main }, { PATH }] = [loadBundle(bundle), process.env];
  process.env.PATH = '';
  for (const command of commands) await main(command.split(' '));
  process.env.PATH = PATH;
}

spawnSync('git', ['init']);
await runCommands('cli', '--help', 'init --host claude', 'start build');
await runCommands('recall', 'recall build');

fs.writeFileSync('.session-guard/config.json', '{ "routing": "default" }');
const { runHook } = loadBundle('handler');
const send = (hook_event_name, fields) => {
  const payload = { session_id: 'build', cwd: process.cwd(), hook_event_name, ...fields };
  return runHook('claude', JSON.stringify(payload), process.env);
};
const file_path = path.resolve('a.txt');
const calls = [
  ['Write', { file_path, content: 'one\n' }, 'one\n'],
  ['Edit', { file_path, old_string: 'one', new_string: 'two' }, 'two\n'],
  ['Read', { file_path }, 'two\n'],
  ['Bash', { command: 'cd . && grep -n "a b" *.txt 2>&1 | head -5; git status' }, 'two\n'],
  ['Bash', { command: 'npm test && echo "$PWD" > a.txt' }, 'three\n'],
];
await send('UserPromptSubmit', { prompt: 'Write a file' });
for (const [index, [tool_name, tool_input, content]] of calls.entries()) {
  const call = { tool_name, tool_input, tool_use_id: `call-${index}` };
  await send('PreToolUse', call);
  fs.writeFileSync(file_path, content);
  await send('PostToolUse', { ...call, tool_response: {} });
}
// A redirect and two refusals.
for (const [tool_name, tool_input] of [
  ['Write', { file_path: path.resolve('sessions/other/artifacts/a.md'), content: 'one\n' }],
  ['Write', { file_path: path.resolve('sessions/other/metadata.json'), content: '{}' }],
  ['Bash', { command: 'mkdir -p sessions/other/{a,b}' }],
])
  await send('PreToolUse', { tool_name, tool_input, tool_use_id: 'call' });

// The second `status` finds the first one's check of the wiring.
await runCommands('glance', 'status', 'status', 'statusline');
