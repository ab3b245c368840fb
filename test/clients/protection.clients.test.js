import { expect, test } from 'vitest';
import { copilot } from './rigs/copilot.js';
import { gemini } from './rigs/gemini.js';
import { opencode, opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { qwen } from './rigs/qwen.js';
import { guarded, play } from './story.js';

// Codex is refused in changes.clients.test.js.
test.each(Object.entries({ gemini, opencode, opencode2, copilot, qwen, pi }))(
  "%s is refused a command that would discard another's work",
  async (_, client) => {
    const { box, id } = await guarded([client.name]);
    box.write('theirs/draft.js', 'export {};\n');
    const claimed = await box.cli(['claim', 'theirs/**'], { env: { SESSION_GUARD_AGENT: 'other' } });
    expect(claimed.code, claimed.stderr).toBe(0);
    const run = await play(client, box, { scripts: { main: [client.shell('git clean -fd theirs')] } });

    expect(box.exists('theirs/draft.js')).toBe(true);
    expect(box.events(id, 'refused')).toMatchObject([{ reason: 'discards-work' }]);
    expect(run.saw('main', 1)).toContain("would discard another's work");
  },
);
