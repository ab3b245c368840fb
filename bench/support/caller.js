import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { CLI, execute } from './measure.js';

/** Starts a conversation of Claude Code. `call` makes a case that runs the hook's line from these settings. */
export function caller({ env }, root, settings) {
  const line = JSON.parse(fs.readFileSync(settings, 'utf8')).hooks.PreToolUse[0].hooks[0].command;
  const options = { cwd: root, env: { ...env, CLAUDE_PROJECT_DIR: root } };
  const payload = (hook_event_name, tool_name, tool_input, tool_use_id = 'toolu_1') =>
    Buffer.from(
      JSON.stringify({
        session_id: 'f9efe67e-c03e-4a75-8806-ae1a60201e53',
        transcript_path: `${env.HOME}/.claude/projects/ws/f9efe67e-c03e-4a75-8806-ae1a60201e53.jsonl`,
        cwd: root,
        prompt_id: '201d8259-3883-400f-a5ab-5dc72f81cbf5',
        permission_mode: 'acceptEdits',
        hook_event_name,
        tool_name,
        tool_input,
        tool_use_id,
      }),
    );
  const call = (event, tool, input, expect, command = line) => ({
    prepare: (round) => payload(event, tool, typeof input === 'function' ? input(round) : input),
    run: (bytes) => execute('sh', ['-c', command], { ...options, input: bytes }),
    expect,
  });
  const start = call('SessionStart');
  const began = performance.now();
  const output = start.run(start.prepare());
  if (output.includes('too large to scan')) throw new Error(output);
  const startMs = performance.now() - began;
  return { root, call, payload, send: start.run, startMs };
}

function serverOf(options) {
  return JSON.parse(
    execFileSync(process.execPath, [CLI, 'status', '--json'], { ...options, maxBuffer: Infinity }),
  ).server;
}

/** The process id of the workspace's hook server, once the hook before has started it. */
export function serverPid(options) {
  for (let tries = 0; tries < 100; tries++) {
    const server = serverOf(options);
    if (server) return server.pid;
  }
  throw new Error('No hook server started.');
}
