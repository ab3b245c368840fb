import { expect, test } from 'vitest';
import { pwsh } from '../support/pwsh.js';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';

test("PowerShell takes in the session's variables, whatever the folder's name", async () => {
  const box = scratch({ name: AWKWARD_NAME });
  const id = await box.start();
  const script = 'session-guard env --shell powershell | Invoke-Expression; Get-ChildItem env: | % Value';
  const { stdout, stderr } = await pwsh(box, script);
  expect(stderr).toBe('');
  expect(stdout.split('\n')).toEqual(expect.arrayContaining([id, box.root]));
});
