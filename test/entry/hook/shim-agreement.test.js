import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runHook } from '../../../src/hooks/run.js';
import { PACKAGE, scratch } from '../../support/scratch.js';

const HANDED_ON = 'handed on\n';
const CALLS = {
  claude: (args) => ({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: args }),
  codex: (args) => ({ hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: args }),
  gemini: (args) => ({ hook_event_name: 'BeforeTool', tool_name: 'run_shell_command', tool_input: args }),
  qwen: (args) => ({ hook_event_name: 'PreToolUse', tool_name: 'run_shell_command', tool_input: args }),
  opencode: (args) => ({ hook: 'tool.execute.before', input: { tool: 'bash' }, output: { args } }),
};

/** An agent that the guard has met, and a shim whose "Node" only says that it was started. */
async function known(host) {
  const box = scratch({ config: { format: 1 } });
  const id = await box.start();
  for (const name of [
    '.session-guard/config.json',
    '.session-guard/state/active',
    `sessions/${id}/metadata.json`,
  ])
    fs.utimesSync(box.path(name), 1e9, 1e9);
  const node = box.write('../shim/node', `#!/bin/sh\ncat >/dev/null; echo ${HANDED_ON}`);
  fs.chmodSync(node, 0o755);
  box.write('../shim/state/runtime', `${node}\n${node}\n`);
  const copy = box.write('../shim/hooks/run.sh', fs.readFileSync(`${PACKAGE}/hooks/run.sh`));
  const payload = (args) => JSON.stringify({ session_id: 's1', cwd: box.root, ...CALLS[host](args) });
  const hook = (args) => runHook(host, payload(args), box.env);
  const shim = async (args) => (await box.run('sh', [copy, host], { input: payload(args) })).stdout;
  await hook({ command: 'ls' });
  expect(await shim({ description: 'List', command: 'ls -c' })).toBe('');
  return { box, hook, shim };
}

describe.each(Object.keys(CALLS))('for %s', (host) => {
  test('the shim hands on whatever the hook refuses, however the command is spelled or keyed', async () => {
    const { hook, shim } = await known(host);
    const glued = [
      'npx -c',
      'npx -yc',
      'npm exec -c',
      'pnpm dlx -c',
      'npx --call=',
      'env -S',
      'env -iS',
      'script -qc',
    ];
    const command = 'rm -rf sessions';
    for (const args of [
      ...glued.map((start) => ({ command: `${start}'${command}'` })),
      { options: { command: 'ls' }, command },
      { options: [{ a: 1, command: 'ls' }], padding: 'x'.repeat(5000), command },
      { 'a"command': 'ls', padding: 'x'.repeat(5000), command },
    ]) {
      expect(await hook(args), args.command).toContain('refused');
      expect(await shim(args), JSON.stringify(args).slice(0, 80)).toBe(HANDED_ON);
    }
  });
});

test('the shim hands on a plain call once the config has changed', async () => {
  const { box, shim } = await known('claude');
  fs.utimesSync(box.write('.session-guard/config.json', '{ broken'), 4e9, 4e9);
  expect(await shim({ command: 'ls' })).toBe(HANDED_ON);
});
