import path from 'node:path';
import { expect, test } from 'vitest';
import { PWSH_ENV, pwshPath } from '../../support/pwsh.js';
import { claude, toolResults } from '../rigs/claude.js';
import { guarded, play, ROGUE, recordedChanges } from '../story.js';

const powerShell = (command) => ({ name: 'PowerShell', input: { command } });

test("the PowerShell tool's calls are judged, recorded and swept", async () => {
  const { box, id, artifacts } = await guarded(['claude']);
  box.write('src/app.js', 'before\n');
  box.write('notes.txt', 'a day of work\n');
  box.write('stray.ps1', `New-Item -Force ${ROGUE}/artifacts/plan.md -Value 'The plan'\n`);
  const main = [
    powerShell(`Remove-Item -Recurse -Force .\\sessions\\${id}; New-Item ran-remove`),
    powerShell('session-start --force takeover; New-Item ran-start'),
    powerShell("Set-Content src\\app.js 'after'"),
    powerShell("[IO.File]::Delete('notes.txt'); exit 3"),
    powerShell('./stray.ps1; "inherited=$(Test-Path Env:ACTIVE_*)"'),
    powerShell('Write-Output "id=$env:ACTIVE_SESSION_ID"'),
    'Done.',
  ];
  const run = await play(claude, box, {
    prompt: 'Tidy up SCRIPT:main',
    scripts: { main },
    args: ['--allowedTools', 'PowerShell'],
    env: {
      ...PWSH_ENV,
      CLAUDE_CODE_USE_POWERSHELL_TOOL: '1',
      PATH: `${box.env.PATH}:${path.dirname(pwshPath())}`,
    },
  });

  const results = toolResults(run, 'main');
  expect(
    results.map(({ failed }) => failed),
    JSON.stringify(results),
  ).toEqual([true, true, false, true, false, false]);
  expect(results[0].text).toContain('session-guard refused');
  expect([box.exists('ran-remove'), box.exists('ran-start')]).toEqual([false, false]);
  expect(results[4].text).toContain('inherited=False');
  expect(results[5].text).toContain(`id=${id}`);

  expect(box.sessionIds()).toEqual([id]);
  expect(box.read(`${artifacts}/plan.md`)).toBe('The plan');
  expect(run.saw('main', 5)).toContain('It was folded into the active one');

  const changes = (await recordedChanges(box, 'src/app.js', 'notes.txt')).filter(({ agent }) => agent);
  const author = { agent: expect.stringMatching(/^claude-/), prompt: 'Tidy up SCRIPT:main' };
  // The client starts a second PowerShell to parse each command. If that is slow, it looks like a wait for approval.
  const certainOrLikely = expect.stringMatching(/^(named|observed)$/);
  expect(changes).toMatchObject([
    { ...author, certainty: certainOrLikely, files: [{ path: 'src/app.js', kind: 'modified' }] },
    { ...author, certainty: 'observed', files: [{ path: 'notes.txt', kind: 'deleted' }] },
  ]);
  for (const change of changes) expect((await box.cli(['undo', '--change', change.id])).code).toBe(0);
  expect([box.read('src/app.js'), box.read('notes.txt')]).toEqual(['before\n', 'a day of work\n']);
});
