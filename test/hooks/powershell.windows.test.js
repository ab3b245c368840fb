import { expect, test } from 'vitest';
import { claudeAgent } from '../support/hook.js';
import { pwsh } from '../support/pwsh.js';
import { scratch } from '../support/scratch.js';

const AGENT = { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'main' };

test('the command that a dialog approves runs in PowerShell, with the variables of its session', async () => {
  const box = scratch({ name: 'it\'s ’ $x "é"', config: {} });
  const id = await box.start();
  const agent = claudeAgent(box, { env: { CLAUDE_CODE_SESSION_ATTENDED: '1' } });
  const command = 'Set-Content $env:SESSION_ARTIFACTS_DIR\\last.md $env:ACTIVE_SESSION_ID; session-closeout';
  const { permissionDecision, updatedInput } = await agent.before('PowerShell', { command });
  expect(permissionDecision).toBe('ask');
  expect((await pwsh(box, 'session-closeout', { env: AGENT })).code).toBe(1);

  // Checked first, since without its variables the command would write at the top of the file system.
  expect(updatedInput.command).toContain('$env:SESSION_ARTIFACTS_DIR = ');
  const ran = await pwsh(box, updatedInput.command, { env: AGENT });
  expect(ran.code, ran.stderr).toBe(0);
  expect(box.read(`sessions/${id}/artifacts/last.md`)).toBe(`${id}\n`);
  expect(box.events(id, 'approved')).toMatchObject([{ agent: 'person', reason: 'dialog' }]);
});
