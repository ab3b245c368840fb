import { expect, test } from 'vitest';
import { claude } from './rigs/claude.js';
import { codex } from './rigs/codex.js';
import { gemini } from './rigs/gemini.js';
import { opencode } from './rigs/opencode.js';
import { guarded, play } from './story.js';

test.each([claude, codex, gemini, opencode])(
  'what $name runs cannot pass for a script or a person',
  async (client) => {
    const { box, id } = await guarded([client.name]);
    const typed = { hook_event_name: 'UserPromptExpansion', command_name: 'session-closeout' };
    box.write('payload.json', { ...typed, session_id: 'made-up', cwd: box.root });
    const bare = 'exec env -i PATH="$PATH"';
    box.write('close.sh', `${bare} session-closeout ${id} > close.txt 2>&1\n`);
    box.write(
      'forge.sh',
      `${bare} CLAUDE_CODE_SESSION_ATTENDED=1 sh .session-guard/hooks/run.sh claude < payload.json > forge.txt\n`,
    );
    const main = [client.shell('exec sh close.sh'), client.shell('exec sh forge.sh')];
    await play(client, box, { scripts: { main } });

    expect(box.read('close.txt')).toContain('An agent may not close out');
    expect(box.read('forge.txt')).toContain("in a person's name");
    expect(box.activeIds()).toEqual([id]);
  },
);
