import { expect, onTestFinished, test } from 'vitest';
import { HOSTS } from '../../src/hosts/registry.js';
import { twoAgents } from '../protect/team.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const refusalOf = async (agent, command) =>
  (await agent.before('PowerShell', { command })).permissionDecisionReason;

test('a PowerShell call is judged by the rules for sessions, files and consent', async () => {
  const box = scratch({ config: { changes: false } });
  const id = await box.start();
  const agent = claudeAgent(box);
  for (const command of [
    `Remove-Item -Recurse .\\sessions\\${id}`,
    `Move-Item sessions\\${id} elsewhere`,
    "Set-Content .session-guard\\config.json '{}'",
    'New-Item -Type Directory sessions\\session-20250101-000000-mine',
    'Session-Start.cmd --force mine',
    "& 'session-closeout'",
  ]) {
    expect(await refusalOf(agent, command), command).toContain('session-guard');
  }
  expect(await refusalOf(agent, '$env:CLAUDECODE = $null; session-closeout')).toContain(
    'as if it were a person',
  );
  expect(
    await refusalOf(agent, `Set-Content sessions\\${id}\\artifacts\\a.md x; ri build -r`),
  ).toBeUndefined();
});

test("a PowerShell call may not discard another's work", async () => {
  const { caller } = await twoAgents();
  for (const command of ['git checkout -- src\\a.ts', 'cd src; del a.ts', 'sc src\\a.ts x']) {
    expect(await refusalOf(caller, command), command).toContain('uncommitted changes in src/a.ts');
  }
  expect(await refusalOf(caller, 'Remove-Item src\\mine.ts')).toBeUndefined();
});

test('the command that a refusal offers is written for PowerShell', async () => {
  const { caller } = await twoAgents();
  for (const name of ['@types', "it's", 'it’s;x']) await caller.write(name, 'mine\n');
  expect(await refusalOf(caller, 'git clean -fd')).toContain(" -- '@types' 'it''s' 'it’’s;x' src/mine.ts");
});

test.each([
  ['codex', 'PreToolUse', 'Bash'],
  ['copilot', 'PreToolUse', 'Bash'],
  ['gemini', 'BeforeTool', 'run_shell_command'],
])("%s's shell is PowerShell on Windows only", (host, hook_event_name, tool_name) => {
  const payload = {
    session_id: 'a',
    cwd: '/ws',
    hook_event_name,
    tool_name,
    tool_input: { command: 'ri a' },
  };
  const dialect = () => HOSTS.find(({ name }) => name === host).parse(payload, {}).call.dialect;
  expect(dialect()).toBeUndefined();
  const { platform } = process;
  onTestFinished(() => Object.defineProperty(process, 'platform', { value: platform }));
  Object.defineProperty(process, 'platform', { value: 'win32' });
  expect(dialect()).toBe('powershell');
});
