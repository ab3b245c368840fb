import { expect, test } from 'vitest';
import { AWKWARD_NAME, scratch } from '../../support/scratch.js';
import { installedLine, START } from '../support.js';

test.for(['dash', 'bash', 'zsh'])(
  'under %s the line finds the shim from a subfolder of an awkward path',
  async (shell) => {
    const box = scratch({ name: AWKWARD_NAME });
    await box.cli(['init', '--host', 'claude', '--host', 'codex']);
    const id = await box.start();
    box.write('a b/c/file', '');
    const input = JSON.stringify({ ...START, session_id: 's', cwd: box.path('a b/c') });
    for (const file of ['.claude/settings.json', '.codex/hooks.json']) {
      const { stdout } = await box.run(shell, ['-c', installedLine(box, file)], { cwd: 'a b/c', input });
      expect(stdout).toContain(id);
    }
  },
);
