// Owners through git's own commands, under the settings that change what git leaves on disk.
import { describe, expect, test } from 'vitest';
import { project } from '../engine.js';

const LINES = 'one\ntwo\nthree\nfour\nfive\n';

function withSettings(setup) {
  const ws = project({ 'a.txt': LINES, 'b.txt': LINES }, { snapshot: false });
  ws.sh(setup);
  const owners = (name) => ws.blame(name).filter((line) => !line.endsWith(':-'));
  return { ws, owners, ann: ws.agent('ann'), bob: ws.agent('bob') };
}

describe('an edit after a git command on the same line', () => {
  test.each([
    'true',
    'git config core.autocrlf true; rm a.txt; git checkout -q a.txt',
    `git config filter.up.smudge 'sed s/two/TWO/'; git config filter.up.clean 'sed s/TWO/two/'; echo 'a.txt filter=up' > .git/info/attributes; rm a.txt; git checkout -q a.txt`,
  ])('is told from what the pop brought back (%s)', (setup) => {
    const { ann, bob, owners } = withSettings(setup);
    ann.edit('a.txt', 'one', 'by ann');
    bob.run('git stash -q');
    bob.run('git stash pop -q && sed -i s/five/5/ a.txt');
    expect(owners('a.txt')).toEqual(['by ann:ann', '5:bob']);
  });

  test.each([
    'git merge -q other',
    'git checkout -q other',
    'git checkout other -- a.txt',
    'git reset -q --hard other',
  ])('is told from what this brought: %s', (command) => {
    const { ann, owners } = withSettings(
      'git checkout -qb other; echo theirs >> a.txt; git commit -qam Other; git checkout -q main',
    );
    ann.run(`${command} && sleep 0.02 && sed -i s/one/1/ a.txt`);
    expect(owners('a.txt')).toEqual(['1:ann']);
  });

  test('invents no version where git left the file alone', () => {
    const { ws, ann, bob, owners } = withSettings('echo six >> a.txt; git commit -qam Six');
    ann.edit('a.txt', 'one', 'by ann');
    bob.run('git reset -q HEAD~ && sed -i /six/d a.txt && echo seven >> a.txt');
    expect(owners('a.txt')).toContain('by ann:ann');
    expect(ws.changes().flatMap(({ files }) => files)).toHaveLength(2);
  });
});

// The older strategy, which is all that git 2.30 has, leaves no AUTO_MERGE.
test.each(['', '--strategy=recursive'])(
  "what `cherry-pick -n %s` brings is not the agent's writing",
  (flag) => {
    const { ws, ann } = withSettings(
      'git checkout -qb other; echo theirs >> a.txt; git commit -qam Other; git checkout -q main; sed -i s/one/1/ a.txt; git commit -qam One',
    );
    ann.run(`git cherry-pick -n ${flag} other`);
    expect(ws.summary()).toEqual(['observed ann git modified:a.txt']);
  },
);

// In a reftable, nothing shows that AUTO_MERGE was written again with the same value.
test.each(['git merge --squash other', 'git stash apply -q'])(
  "what `%s` brings a second time is not the agent's writing",
  (command) => {
    const { ws, ann } = withSettings(
      'git checkout -qb other; echo theirs >> a.txt; git commit -qam Other; git checkout -q main; echo stashed >> a.txt; git stash -q; sed -i s/one/1/ a.txt; git commit -qam One',
    );
    for (const step of [command, 'git restore --staged --worktree .', command]) ann.run(step);
    expect(ws.summary()).toEqual(Array(3).fill('observed ann git modified:a.txt'));
  },
);

test('without a reflog, a commit is still told from a checkout', () => {
  const { ws, ann, owners } = withSettings(
    'git config core.logAllRefUpdates false; git checkout -qb other; git rm -q b.txt; git commit -qm Gone; git checkout -q main; rm -rf .git/logs; sleep 0.02',
  );
  ann.run('git checkout -q other');
  ann.run('sleep 0.02; echo six >> a.txt; git commit -qam Six');
  expect(ws.summary()).toEqual(['observed ann git deleted:b.txt', 'observed ann modified:a.txt']);
  expect(owners('a.txt')).toEqual(['six:ann']);
});

test("a file that git restores through a smudge filter is not the agent's writing", () => {
  const { ws, ann } = withSettings(
    `git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'; echo 'a.txt filter=up' > .git/info/attributes; echo MORE > a.txt`,
  );
  ann.run('git checkout -- a.txt');
  expect(ws.summary()).toEqual(['observed ann git modified:a.txt']);
});

test('ignore rules follow core.ignoreCase', () => {
  const { ws, ann } = withSettings('git config core.ignoreCase true; echo private/ > .gitignore');
  ann.run('mkdir Private; echo hush > Private/key.txt; echo shown > c.txt');
  ann.write('Private/other.txt', 'hush\n');
  expect(ws.summary()).toEqual(['observed ann added:c.txt']);
});
