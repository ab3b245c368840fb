import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { diffstat } from '../../../src/changes/diffstat.js';
import { netHistories } from '../../../src/changes/net.js';
import { lostWork, uncommittedWork } from '../../../src/changes/ownership.js';
import { noteInterrupt } from '../../../src/changes/recorder.js';
import { onBehalfOf } from '../../../src/lib/caller.js';
import { project } from '../engine.js';

const LINES = 'one\ntwo\nthree\n';
const command = (text = 'npm test') => ({ tool: 'Bash', command: text });
const writing = (name, content) => ({ tool: 'Write', changes: [{ action: 'write', path: name, content }] });

function twoAgents(files = { 'a.txt': LINES, 'b.txt': LINES }) {
  const ws = project(files);
  return { ws, box: ws.box, ann: ws.agent('ann'), bob: ws.agent('bob') };
}

describe('certainty', () => {
  test('is named, observed, shared or outside, by what was running', () => {
    const { ws, box, ann, bob } = twoAgents();
    ann.write('new.txt', 'x\n');
    ann.run('echo y >> a.txt; rm b.txt', [{ action: 'append', path: 'a.txt' }]);
    box.write('a.txt', 'by hand\n');
    const ends = [ann.begin(command()), bob.begin(command())];
    box.write('c.txt', 'z\n');
    expect(ends.map((end) => end().length)).toEqual([1, 1]);
    expect(ws.summary()).toEqual([
      'named ann added:new.txt',
      'named ann modified:a.txt',
      'observed ann deleted:b.txt',
      'outside modified:a.txt',
      'shared ann+bob added:c.txt',
    ]);
  });

  test("an edit during another's long command is the editor's, whichever reports first", () => {
    const { ws, box, ann, bob } = twoAgents();
    const endTests = bob.begin(command());
    ann.edit('a.txt', 'two', '2');
    const endWrite = ann.begin(writing('b.txt', 'mine\n'));
    box.write('b.txt', 'mine\n');
    expect(endTests()).toEqual([]);
    expect(endWrite()).toHaveLength(1);
    expect(ws.summary()).toEqual(['named ann modified:a.txt', 'named ann modified:b.txt']);
  });

  test("a declined write does not make the person's own edit the agent's", () => {
    const { ws, box, ann } = twoAgents();
    ann.begin(writing('a.txt', 'declined\n'));
    box.write('a.txt', 'by hand\n');
    ann.endTurn();
    expect(ws.summary()).toEqual(['outside modified:a.txt']);
  });

  test('a save made while an edit waits for approval is kept apart from it', () => {
    const { ws, box, ann } = twoAgents();
    const end = ann.begin({
      tool: 'Edit',
      changes: [{ action: 'edit', path: 'a.txt', replacements: [{ from: 'one', to: 'first' }] }],
    });
    box.write('a.txt', 'first\ntwo\nby hand\n');
    end();
    expect(ws.blame('a.txt')).toEqual(['first:ann', 'two:-', 'by hand:-']);
  });

  test("a write that another's command may have overwritten is shared", () => {
    const { ws, box, ann, bob } = twoAgents();
    bob.begin(command());
    ann.around(writing('a.txt', 'mine\n'), () => box.write('a.txt', 'generated\n'));
    expect(ws.summary()).toEqual(['shared ann+bob modified:a.txt']);
  });

  test('a command that never reports back ends with the turn, and is not sure of anything', () => {
    const { ws, box, ann } = twoAgents();
    ann.begin({ ...command('echo x >> a.txt'), changes: [{ action: 'append', path: 'a.txt' }] });
    box.write('a.txt', 'during\n');
    ann.endTurn();
    box.write('b.txt', 'after\n');
    ws.look();
    expect(ws.summary()).toEqual(['shared ann modified:a.txt', 'outside modified:b.txt']);
  });

  test("a command that never reports back may still have written what changed during another's", () => {
    const { ws, box, ann, bob } = twoAgents();
    ann.begin(command('./generate'));
    const endTests = bob.begin(command());
    box.write('a.txt', 'generated\n');
    ann.endTurn();
    endTests();
    expect(ws.summary()).toEqual(['shared ann+bob modified:a.txt']);
  });

  test("the person's save just before a command that names the file stays the person's", () => {
    const { ws, box, ann } = twoAgents();
    box.write('a.txt', `${LINES}by hand\n`);
    ann.run('echo four >> a.txt', [{ action: 'append', path: 'a.txt' }]);
    expect(ws.summary()).toEqual(['outside modified:a.txt', 'named ann modified:a.txt']);
    expect(ws.blame('a.txt').slice(-2)).toEqual(['by hand:-', 'four:ann']);
  });

  test('blame and a dry run of undo see what a running command has changed so far', () => {
    const { ws, box, ann } = twoAgents();
    ann.begin(command());
    box.write('a.txt', `${LINES}four\n`);
    ws.look();
    expect(ws.summary()).toEqual([]);
    expect(ws.blame('a.txt').at(-1)).toBe('four:ann');
    const planned = ws.undoAgent('ann', { dryRun: true }).restored;
    expect(planned.map(({ path }) => path)).toEqual(['a.txt']);
    expect(ws.undoAgent('ann').restored).toEqual(planned);
  });

  test("a subagent's command that an interrupt may have stopped has no share in others' changes", () => {
    const { ws, ann, bob } = twoAgents();
    ws.agent('helper', 'ann').begin(command());
    noteInterrupt(ws.recording, ann.identity);
    bob.run('echo more >> a.txt');
    expect(ws.summary()).toEqual(['observed bob modified:a.txt']);
  });

  test('a command that is seen in parts is one change', () => {
    const { ws, box, ann } = twoAgents();
    const end = ann.begin(command());
    box.write('a.txt', 'early\n');
    ws.look();
    box.write('b.txt', 'late\n');
    expect(end().flatMap(({ files }) => files.map(({ path }) => path))).toEqual(['a.txt', 'b.txt']);
    expect(ws.summary()).toEqual(['observed ann modified:a.txt modified:b.txt']);
  });

  test('an edit of the same size within one second is seen', () => {
    const { ws, box, ann } = twoAgents();
    for (const text of ['1\n', '2\n', '3\n']) ann.around(command(), () => box.write('a.txt', text));
    expect(ws.changes()).toHaveLength(3);
  });
});

describe('what git brought', () => {
  const BRANCH =
    'git checkout -qb other; echo theirs >> a.txt; echo new > n.txt; git add -A; git commit -qm Other; git checkout -q main';
  const DIVERGE = 'echo main >> b.txt; git commit -qam Main';
  test.each([
    'git checkout -q other',
    'git merge -q other -m Merge',
    'git merge -q --no-commit other',
    'git rebase -q other',
    'git cherry-pick other',
    'git reset -q --hard other',
    'git checkout other -- a.txt n.txt',
    'git pull -q --no-rebase --no-edit . other',
  ])("is nobody's writing: %s", (text) => {
    const ws = project({ 'a.txt': LINES, 'b.txt': LINES }, { snapshot: false });
    ws.sh(`${BRANCH}; ${DIVERGE}`);
    expect(
      ws
        .agent('ann')
        .run(text)
        .map(({ byGit }) => byGit),
    ).toEqual([true]);
    expect([ws.blame('a.txt').at(-1), ...ws.blame('n.txt')]).toEqual(['theirs:-', 'new:-']);
    expect(ws.undoAgent('ann').restored).toEqual([]);
  });

  test("a conflict's markers are git's, and its resolution is the agent's", () => {
    const ws = project({ 'a.txt': LINES }, { snapshot: false });
    ws.sh(`${BRANCH}; echo ours >> a.txt; git commit -qam Ours`);
    const ann = ws.agent('ann');
    ann.run('git merge other || true');
    expect(ws.blame('a.txt').filter((line) => !line.endsWith(':-'))).toEqual([]);
    ann.run(`printf '${LINES}both\n' > a.txt`);
    expect(ws.blame('a.txt').at(-1)).toBe('both:ann');
  });

  test('what a command writes and commits in one go is its own, also after a switch away and back', () => {
    const { ws, ann, bob } = twoAgents();
    ann.run('git checkout -qb work; echo four >> a.txt; git commit -qam Four');
    bob.run('git checkout -q main');
    bob.run('git checkout -q work');
    expect(ws.blame('a.txt').at(-1)).toBe('four:ann');
  });

  test("lines keep their owner across another's rename, stash and pop", () => {
    const { ws, ann, bob } = twoAgents({ 'a.txt': LINES });
    ann.edit('a.txt', 'two', '2');
    bob.run('git stash -q');
    bob.run('git stash pop -q');
    bob.run('git mv a.txt z.txt; echo four >> z.txt');
    expect(ws.blame('z.txt')).toEqual(['one:-', '2:ann', 'three:-', 'four:bob']);
  });
});

describe('whose work is at stake', () => {
  const owners = (work) =>
    work.map(({ path, agent, lines, how }) =>
      [path, agent, ...lines.map(({ line, text }) => `${line} ${text}`), how].filter(Boolean),
    );

  test('uncommitted work is listed by file and owner, until it is committed', () => {
    const { ws, box, ann, bob } = twoAgents({
      'a.txt': LINES,
      'b.txt': LINES,
      'src/c.txt': LINES,
      'd.txt': 'moves\n',
    });
    ann.edit('a.txt', 'two', '2');
    bob.edit('a.txt', 'three\n', '');
    bob.run('rm b.txt; mv d.txt e.txt');
    ann.write('src/new.bin', Buffer.from([0, 1]));
    fs.appendFileSync(box.path('a.txt'), 'by hand\n');
    expect(owners(uncommittedWork(ws.record, ['']))).toEqual([
      ['a.txt', 'ann', '2 2'],
      ['a.txt', '3 by hand'],
      ['a.txt', 'bob'],
      ['e.txt', 'bob'],
      ['b.txt', 'bob'],
      ['src/new.bin', 'ann'],
    ]);
    expect(owners(uncommittedWork(ws.record, ['src']))).toEqual([['src/new.bin', 'ann']]);
    ws.sh('git add -A; git commit -qm All');
    expect(uncommittedWork(ws.record, [''])).toEqual([]);
  });

  test('a hook that has no time to follow lines still names every owner', async () => {
    const { ws, box, ann, bob } = twoAgents({ 'a.txt': LINES, 'b.txt': LINES, 'c.txt': LINES });
    bob.edit('c.txt', 'two', '2');
    bob.run('git commit -qam Two');
    ann.edit('a.txt', 'two', '2');
    bob.edit('a.txt', 'three', '3');
    box.write('b.txt', 'by hand\n');
    ws.look();
    const caller = { cwd: box.root, pid: process.pid, deadline: Date.now() + 600_000 };
    const work = await onBehalfOf(caller, box.env, async () => {
      const now = process.uptime();
      // Two thirds of the time have gone by when the log has been read.
      const clock = vi.spyOn(process, 'uptime').mockReturnValue(now + 400);
      clock.mockReturnValueOnce(now).mockReturnValueOnce(now);
      onTestFinished(() => clock.mockRestore());
      return uncommittedWork(ws.record, ['']);
    });
    expect(owners(work)).toEqual([['a.txt', 'ann'], ['a.txt', 'bob'], ['b.txt']]);
  });

  test("a call is found to have destroyed others' uncommitted work, and not its own or what is committed", () => {
    const { ws, box, ann, bob } = twoAgents({
      'a.txt': LINES,
      'b.txt': LINES,
      'c.txt': LINES,
      'd.txt': LINES,
    });
    ann.edit('a.txt', 'two', '2');
    ann.edit('d.txt', 'two\n', '');
    bob.edit('b.txt', 'two', '2');
    box.write('notes.txt', 'by hand\n');
    const changes = bob.run('git reset -q --hard; rm notes.txt c.txt');
    expect(owners(lostWork(ws.record, changes, 'bob')).sort()).toEqual([
      ['a.txt', 'ann', '2 2', 'reverted'],
      ['d.txt', 'ann', 'reverted'],
      ['notes.txt', '1 by hand', 'deleted'],
    ]);
    for (const change of changes) ws.undoChange(change);
    expect(owners(uncommittedWork(ws.record, ['a.txt']))).toEqual([['a.txt', 'ann', '2 2']]);
  });

  test('a diffstat counts lines by agent', () => {
    const { ws, ann, bob } = twoAgents();
    ann.edit('a.txt', 'two', '2\n2b');
    bob.run('rm b.txt');
    expect(diffstat(ws.record, netHistories(ws.record, ws.changes()))).toEqual([
      { agent: 'ann', files: [{ path: 'a.txt', added: 2, removed: 1 }] },
      { agent: 'bob', files: [{ path: 'b.txt', added: 0, removed: 3 }] },
    ]);
  });
});
