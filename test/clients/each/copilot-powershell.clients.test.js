// On Windows, Copilot CLI runs its own entries and Claude Code's in PowerShell. Here each entry starts `pwsh` on the
// line that Windows would get.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { pathWithOnly } from '../../install/windows-support.js';
import { PWSH_ENV, pwshPath } from '../../support/pwsh.js';
import { copilot } from '../rigs/copilot.js';
import { guarded, play, ROGUE } from '../story.js';

const OWN = '.github/hooks/session-guard.json';
const CLAUDES = '.claude/settings.json';

/** `programs` are all that the lines find on the PATH. */
function runHooksInPowerShell(box, programs) {
  const variables = Object.entries({ ...PWSH_ENV, PATH: pathWithOnly(box, programs) });
  const inPwsh = (name, line) =>
    `env ${variables.map((pair) => pair.join('=')).join(' ')} '${pwshPath()}' -NoProfile -Command "$(cat '${box.write(`../${name}.ps1`, line)}')"`;
  const [own, claudes] = [box.readJson(OWN), box.readJson(CLAUDES)];
  for (const entry of Object.values(own.hooks).flat()) entry.bash = inPwsh('own', entry.powershell);
  for (const { hooks } of Object.values(claudes.hooks).flat())
    for (const entry of hooks) entry.command = inPwsh('claude', entry.command);
  box.write(OWN, own);
  box.write(CLAUDES, claudes);
  fs.rmSync(box.path('.claude/settings.local.json'));
}

test('Copilot CLI is briefed, redirected and refused through PowerShell', async () => {
  const { box, id, artifacts } = await guarded(['claude', 'copilot']);
  runHooksInPowerShell(box, ['node', 'git']);
  const main = [
    copilot.write(box.path(`${ROGUE}/artifacts/docs/größe.md`), '日本\n'),
    copilot.shell(`rm -r sessions/${id}`),
  ];
  const run = await play(copilot, box, { scripts: { main } });
  expect(run.saw('main', 0)).toContain(id);
  expect(box.read(`${artifacts}/docs/größe.md`)).toBe('日本\n');
  expect(box.events(id, 'refused')).toHaveLength(1);
});

test('Copilot CLI is not locked out of a clone on a machine with neither sh nor Node', async () => {
  const { box } = await guarded(['claude', 'copilot']);
  fs.rmSync(box.path('.session-guard/state'), { recursive: true });
  runHooksInPowerShell(box, []);
  await play(copilot, box, { scripts: { main: [copilot.write(box.path('src/app.js'), 'export {};\n')] } });
  expect(box.read('src/app.js')).toBe('export {};\n');
});
