// macOS has bash 3.2, which no package offers for Linux. OLD_BASH is the oldest one at hand, set to behave like it.
import { expect, test } from 'vitest';
import { REFUSED, REMOVAL, served } from './support.js';

const { OLD_BASH = '/bin/bash' } = process.env;

test.for(['C', 'C.UTF-8'])('the shim works under an old bash, in the locale %s', async (LC_ALL) => {
  const { box, agent, pid, ownProcesses } = await served();
  const shell = [OLD_BASH, '--posix', '-p', '-O', 'compat32', '.session-guard/hooks/run.sh', 'claude'];
  const old = agent({ shell, env: { LC_ALL, TARGET: 'sessions', AWKWARD: 'é "a"\n\t$b\\' } });
  expect(await old.before('Bash', REMOVAL)).toMatchObject(REFUSED);
  await pid();
  expect(await old.before('Bash', { command: 'rm -rf "$TARGET"' })).toMatchObject(REFUSED);

  // The shell reads the first itself, and the second with `dd`. The third goes to a process of its own.
  for (const length of [10, 10_000, 200_000]) {
    expect(ownProcesses()).toBe(1);
    const content = `${'語'.repeat(length)}\n$(x) %s \\ "`;
    const { updatedInput } = await old.before('Write', {
      file_path: box.path(`artifacts/${length}.txt`),
      content,
    });
    expect(updatedInput.content === content).toBe(true);
  }
  expect(ownProcesses()).toBe(2);
});
