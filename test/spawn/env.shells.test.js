import { expect, test } from 'vitest';
import { AWKWARD_NAME, scratch } from '../support/scratch.js';

test.each([
  ['sh', 'eval "$(session-guard env)"'],
  ['zsh', 'eval "$(session-guard env --shell zsh)"'],
  ['fish', 'session-guard env --shell fish | source'],
])('env gives %s the exact paths', async (shell, line) => {
  const box = scratch({ name: `${AWKWARD_NAME} \\ "` });
  const id = await box.start();
  const { stdout } = await box.run(shell, ['-c', `${line}; printenv SESSION_ARTIFACTS_DIR`]);
  expect(stdout).toBe(`${box.root}/sessions/${id}/artifacts\n`);
});
