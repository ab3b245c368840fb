// A hook that cannot reach the server still works, in its own process, so only a count shows that a client reaches it.
import { expect, test } from 'vitest';
import { served } from '../server/support.js';
import { claude } from './rigs/claude.js';
import { opencode, opencode2 } from './rigs/opencode.js';
import { pi } from './rigs/pi.js';
import { authorOf, play } from './story.js';

test.each([
  ['Claude Code', claude, []],
  ['OpenCode 1', opencode, ['opencode']],
  ['OpenCode 2', opencode2, ['opencode']],
  ['pi', pi, ['pi']],
])("%s's hooks are answered by the server", async (_name, client, hosts) => {
  const { box, id, warm, ownProcesses } = await served({ hosts });
  await warm();
  const files = Array.from({ length: 12 }, (_, index) => `file-${index}.js`);
  await play(client, box, { scripts: { main: files.map((name) => client.write(box.path(name), 'x\n')) } });
  expect(files.map((name) => authorOf(box, id, name))).toEqual(files.map(() => expect.any(String)));
  // Each file takes at least two hooks. On a busy machine, a few give up on the server after a second.
  expect(ownProcesses()).toBeLessThan(files.length);
});
