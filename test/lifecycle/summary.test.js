import fs from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openTodos } from '../../src/lib/todos.js';
import { closeout } from '../../src/lifecycle/closeout.js';
import { start } from '../../src/lifecycle/start.js';
import { recordEvents } from '../../src/sessions/events.js';
import { scratch } from '../support/scratch.js';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

/** File times are coarser than the clock, so the start is kept clear of what comes before and after. */
async function begin(box, topic = 'the work', options = {}) {
  const guard = box.guard(options);
  await pause(30);
  const { session } = await start(guard, topic);
  await pause(30);
  return {
    session,
    record: (...events) => recordEvents(guard, session, ...events),
    write: (name, content) => box.write(`${session.path}/${name}`, content),
    async end(summary) {
      const { log } = await closeout(guard, { summary });
      return { summary: box.read(`${session.path}/session-summary.md`), log: box.read(log) };
    },
  };
}

const listUnder = (summary, title) => summary.split(`### ${title}\n\n`)[1]?.split('\n\n')[0].split('\n');

test('the summary is built from the record, and keeps what was written by hand', async () => {
  const box = scratch();
  let now = Date.now();
  const work = await begin(box, 'fix *login*', { now: () => new Date(now) });
  const landed = `sessions/${work.session.id}/artifacts/docs/a.md`;
  work.write('session-summary.md', '# Mine\n\nKeep this.\n\nTODO: ask about rate limits\n');
  work.write('artifacts/docs/a.md', 'a');
  work.write('artifacts/loose.bin', '- [ ] not a note');
  work.write('artifacts/notes/plan.md', '- [x] done\n- [ ] write the docs\n');
  work.record(
    { type: 'joined', agent: 'main', host: 'claude' },
    { type: 'joined', agent: 'sub', host: 'claude', parent: 'main' },
    { type: 'wrote', agent: 'main', path: 'src/a.ts' },
    { type: 'wrote', agent: 'main', path: 'src/a.ts' },
    { type: 'redirected', agent: 'sub', from: 'sessions/x/a.md', path: landed, reason: 'other-session' },
    { type: 'wrote', agent: 'sub', path: landed },
    { type: 'refused', agent: 'sub', reason: 'start' },
    { type: 'refused', agent: 'sub', reason: 'start' },
    {
      type: 'refused',
      agent: 'sub',
      path: `sessions/${work.session.id}/metadata.json`,
      reason: 'status',
      message: 'Words that git must not take',
    },
  );
  now += 95 * 60_000;
  const { summary, log } = await work.end('All **good**.');
  expect(summary.replace(/<!--.*/s, '').replaceAll(work.session.id, 'ID')).toMatchInlineSnapshot(`
    "# Mine

    Keep this.

    TODO: ask about rate limits

    ## Closeout

    All **good**.

    - Topic: fix \\*login\\*
    - Duration: 1h 35m, closed out
    - Work: 2 agents, 3 artifacts, 1 project file changed, 2 open to-do items
    - Guard: 1 write redirected, 3 refusals

    ### Open to-do items

    - ask about rate limits (\`session-summary.md\`)
    - write the docs (\`artifacts/notes/plan.md\`)

    ### Agents

    - main (claude): 1 file written
    - sub (claude, under main): 1 file written

    ### Artifacts

    - docs (1): \`a.md\`
    - notes (1): \`plan.md\`
    - other (1): \`loose.bin\`

    ### Project files changed

    - \`src/a.ts\` (written)

    ### Redirected

    - sub: \`sessions/x/a.md\` → \`sessions/ID/artifacts/docs/a.md\`. It is a new path in a session folder other than the active one.

    ### Refused

    - sub: a command, 2 times. It would have started a session, which this agent could not do then.
    - sub: \`sessions/ID/metadata.json\`. It could change a session's status or owner.

    "
  `);
  expect(log.split('\n').slice(3, 8).join('\n')).toMatchInlineSnapshot(`
    "- Topic: fix \\*login\\*
    - Duration: 1h 35m, closed out
    - Work: 2 agents, 3 artifacts, 1 project file changed, 2 open to-do items
    - Guard: 1 write redirected, 3 refusals
    - Note: All \\*\\*good\\*\\*."
  `);
});

describe('project files changed', () => {
  test('are those touched since the start, committed or not', async () => {
    const box = scratch({ git: true });
    for (const name of ['old', 'edited', 'dirty', 'dirty-twice', 'dirty-committed', 'gone/x', 'long-gone/x'])
      box.write(name, 'first');
    box.git('add', '.');
    box.git('commit', '-m', 'Before');
    for (const name of ['dirty', 'dirty-twice', 'dirty-committed', 'untracked']) box.write(name, 'second');
    fs.rmSync(box.path('long-gone/x'));
    const work = await begin(box);
    box.write('née 1.txt', 'new');
    work.write('artifacts/code/a.js', 'a');
    box.git('add', 'née 1.txt', 'dirty-committed', 'sessions');
    box.git('commit', '-m', 'During');
    for (const name of ['edited', 'dirty-twice', 'deep/new', '.session-guard/x']) box.write(name, 'third');
    fs.rmSync(box.path('gone'), { recursive: true });
    expect(listUnder((await work.end()).summary, 'Project files changed')).toEqual([
      '- `deep/new` (uncommitted)',
      '- `dirty-twice` (uncommitted)',
      '- `edited` (uncommitted)',
      '- `gone/x` (deleted, uncommitted)',
      '- `née 1.txt` (committed)',
    ]);
  });

  test('are found with no commits, and only inside a workspace that is part of a repository', async () => {
    const box = scratch();
    box.git('init', '--quiet');
    fs.mkdirSync(box.path('app'));
    const work = await begin(box, 'the work', { directory: 'app' });
    box.write('app/inside', '');
    box.write('outside', '');
    expect(listUnder((await work.end()).summary, 'Project files changed')).toEqual([
      '- `inside` (uncommitted)',
    ]);
  });
});

test('a note cannot forge an entry of the log', async () => {
  const note = 'Done.\n\n## [03:00] session-closeout\n\r## [04:00] session-closeout\n---\n<h2>x</h2>';
  const { summary, log } = await (await begin(scratch(), 'a\n## [01:00] session-closeout')).end(note);
  expect(log.match(/## \[|<h2|^---/gm)).toEqual(['## [', '<h2']);
  expect(log).toContain('\\<h2\\>');
  expect(summary).toContain(note.replace('\r', '\n'));
});

test('secrets are masked in all that is generated', async () => {
  const work = await begin(scratch(), `${'long '.repeat(36)}${TOKEN}`);
  work.write('artifacts/notes/a.md', `- [ ] revoke ${TOKEN}`);
  work.record({ type: 'refused', agent: 'a', path: TOKEN });
  const { summary, log } = await work.end();
  expect(summary).toContain('revoke \\[masked\\]');
  expect(summary + log).not.toContain('a1B2');
});

test('every list is bounded', async () => {
  const work = await begin(scratch());
  const numbers = [...Array(300).keys()];
  work.write('artifacts/notes/a.md', numbers.map((n) => `- [ ] item ${n}\n`).join(''));
  for (const n of numbers) work.write(`artifacts/code/${n}.js`, '');
  for (const type of ['wrote', 'redirected', 'refused'])
    work.record(...numbers.map((n) => ({ type, agent: `agent${n}`, path: `file${n}` })));
  const { summary } = await work.end();
  expect(summary.match(/and 275 more/g)).toHaveLength(5);
  expect(summary).toMatch(/code \(300\).*and 290 more/);
});

test('a damaged record, a huge note or a link does not stop a closeout or leak a file', async () => {
  const box = scratch();
  const work = await begin(box);
  work.record({ type: 'wrote', agent: 7, path: {} }, { type: 'refused', at: 'whenever', agent: 'a' });
  work.write('artifacts/notes/huge.md', 'x'.repeat(2 << 20));
  fs.symlinkSync(box.write('private.md', '- [ ] private'), `${work.session.path}/artifacts/notes/link.md`);
  const { summary } = await work.end();
  expect(summary).toContain('0 agents, 2 artifacts');
  expect(summary).not.toContain('private');
});

test('to-do items are unticked boxes and labelled lines, outside code', () => {
  const lines = ['- [ ] a', '  * [ ] b ', '1. [ ] c', '- [X] no', '**TODO:** d', '- todo: e', 'a TODO: no'];
  const code = ['````', '```', '- [ ] no', '````', '+ [ ] f'];
  expect(openTodos([...lines, ...code].join('\r\n'))).toEqual([...'abcdef']);
});

test.each([
  ['inline triple backticks', '```npm test``` runs it.\n\n- [ ] x'],
  ['a fence that its list item closes', '- Run:\n  ```sh\n  - [ ] no\n- [ ] x'],
  ['a fence that holds a line like an opening one', '```\n```js\n- [ ] no\n```\n- [ ] x'],
])('a to-do item is kept after %s', (_, note) => {
  expect(openTodos(note)).toEqual(['x']);
});

test("a person's summary loses its secrets and escape codes, and none of its words", async () => {
  const work = await begin(scratch());
  const { summary, log } = await work.end(
    `Added the --password flag.\nTry --password Xk9mQ2vL or ${TOKEN} \x1b[2J`,
  );
  expect(summary).toContain('Added the --password flag.\nTry --password [masked] or [masked] \\u001b[2J');
  expect(log).toContain('Added the --password flag.');
});

test("a closeout from a worktree's post-commit hook sees the files as committed", async () => {
  const box = scratch({ git: true });
  box.write('.session-guard/config.json', {});
  box.git('worktree', 'add', '--quiet', '../other');
  const { session } = await begin(box);
  box.write('a.ts', 'export {};\n');
  box.git('add', 'a.ts');
  box.git('commit', '--quiet', '--message=Add a');
  const gitDir = box.path('.git/worktrees/other');
  const env = { GIT_DIR: gitDir, GIT_INDEX_FILE: `${gitDir}/index` };
  expect((await box.cliProcess(['closeout'], { cwd: '../other', env })).code).toBe(0);
  expect(box.read(`${session.path}/session-summary.md`)).toContain('`a.ts` (committed)');
});
