import fs from 'node:fs';
import { expect, test } from 'vitest';
import { claude, toolResults } from '../rigs/claude.js';
import { play, ROGUE, wired } from './support.js';

const { shell, write, delegate } = claude;

test("a subagent's artifacts outlive its worktree, in the parent's session", async () => {
  const box = await wired();
  box.write('.gitignore', 'sessions/\n.claude/worktrees/\n');
  box.git('add', '.');
  box.git('commit', '--quiet', '--message=Guard the project');
  const id = await box.start();
  const artifactsInWorktree = () =>
    box.path(
      '.claude/worktrees',
      fs.readdirSync(box.path('.claude/worktrees'))[0],
      'sessions',
      id,
      'artifacts',
    );
  const played = await play(box, {
    main: delegate('SCRIPT:child', { isolation: 'worktree' }),
    child: [
      shell('echo "$PWD $ACTIVE_SESSION_ID"'),
      write(`${ROGUE}/artifacts/code/invented.js`, 'invented\n'),
      () => write(`${artifactsInWorktree()}/notes/briefed.txt`, 'as briefed\n'),
    ],
  });

  const [where, ...writes] = toolResults(played, 'child');
  const [worktree, printedId] = where.text.trim().split(' ');
  expect(worktree).toContain('/.claude/worktrees/');
  expect(played.saw('child', 0)).toContain(`under ${worktree}/sessions/${id}/artifacts/`);
  expect(printedId).toBe(id);
  expect(box.read(`sessions/${id}/artifacts/code/invented.js`)).toBe('invented\n');
  expect(writes.filter(({ failed }) => failed)).toEqual([]);
  expect(box.read(`sessions/${id}/artifacts/notes/briefed.txt`)).toBe('as briefed\n');
  expect(box.exists(worktree)).toBe(false);
  expect(box.sessionIds()).toEqual([id]);
});

test("one subagent's claim stops another's write, until the first ends", async () => {
  const box = await wired();
  await box.start();
  const [claimed, tried] = [gate(), gate()];
  const played = await play(box, {
    main: [
      [...delegate('SCRIPT:holder'), ...delegate('SCRIPT:rival')],
      write(box.path('src/auth/c.ts'), 'c\n'),
    ],
    holder: [
      shell("session-guard claim 'src/auth/**' --reason 'moving the login'"),
      async () => {
        claimed.open();
        await tried.opened;
        return write(box.path('src/auth/a.ts'), 'a\n');
      },
    ],
    rival: [
      () => claimed.opened.then(() => write(box.path('src/auth/b.ts'), 'b\n')),
      () => {
        tried.open();
        return 'refused';
      },
    ],
  });
  expect(toolResults(played, 'rival')).toEqual([
    { failed: true, text: expect.stringContaining('moving the login') },
  ]);
  expect(Object.keys(box.snapshot('src/auth')).sort()).toEqual(['a.ts', 'c.ts']);
});

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
