// Each line is read by the guard and then really run, in a copy of one repository. The two must agree.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { afterAll, describe, expect, test } from 'vitest';
import { effort } from '../support/effort.js';
import { scratch } from '../support/scratch.js';
import { readLine, workingFiles } from './repository.js';

/** A file in every state, and a branch, a tag and a remote branch that differ in files with no changes. */
const EDITED = `
git init -q -b main --template= . && mkdir -p src/deep docs
for name in a.txt staged.txt both.txt gone.txt clean.txt same docs/guide.md src/b.ts src/Up.ts src/deep/c.ts 'src/[id].ts' 'with space.txt'
do echo "old $name" > "$name"; done
echo '*.log' > .gitignore && git add . && git commit -qm one && git tag v1
echo second >> docs/guide.md && git commit -qam two && git branch twin && git branch same v1
git checkout -qb other && echo other >> clean.txt && echo other > added.txt && git add . && git commit -qm other
git checkout -q main && git remote add origin . && git update-ref refs/remotes/origin/far other
git config alias.co checkout && git config alias.nuke '!git reset -q --hard && git clean -qfd'
git config alias.undo 'co --' && git config alias.st status
for name in a.txt staged.txt both.txt same src/b.ts src/Up.ts src/deep/c.ts 'src/[id].ts' 'with space.txt'
do echo new >> "$name"; done
echo new > fresh.txt && git add staged.txt both.txt fresh.txt && echo newer >> both.txt && rm gone.txt
mkdir -p loose/inner && for name in note.txt src/note.ts loose/x.txt loose/inner/y.md run.log; do echo new > $name; done`;

const conflicted = (start) => `
git init -q -b main --template= . && for name in a.txt fight.txt calm.txt; do echo old > $name; done
git add . && git commit -qm one && git checkout -qb other && echo theirs > fight.txt && echo theirs > calm.txt
git commit -qam other && git checkout -q main && echo ours > fight.txt && git commit -qam ours
${start} || true
echo resolved > fight.txt && echo new >> a.txt && echo new > note.txt`;

const LINES = `
git reset --hard
git reset --hard other
git reset --har HEAD~1
git reset -q HEAD~1 --hard --
git reset --hard nowhere
git reset --hard -- a.txt
git reset --hard --soft
git reset --hard --help >/dev/null
git reset
git reset HEAD staged.txt
git reset --soft HEAD~1
git reset --merge
git add both.txt && git reset --merge
git reset --keep other
git reset && git checkout .
git reset -q && git clean -f
git reset -- staged.txt && git restore staged.txt
git checkout -- .
git checkout .
git checkout a.txt
git checkout a.txt src
git checkout -- a.txt nowhere
git checkout -- staged.txt clean.txt
git checkout -- note.txt
git checkout -- gone.txt
git checkout HEAD -- staged.txt both.txt
git checkout HEAD .
git checkout other -- clean.txt added.txt
git checkout --no-overlay HEAD -- .
git checkout same
git checkout -- same
git checkout same --
git checkout same -- same
git checkout nowhere
git checkout
git checkout -f
git checkout --forc other
git checkout -f --no-force other
git checkout -fb topic
git checkout -b topic
git checkout -bfix
git checkout -b topic other
git checkout -B twin v1
git checkout twin
git checkout other
git checkout far
git checkout --no-guess far
git checkout -t origin/far
git checkout -
git checkout --detach
git checkout --detach v1
git checkout --orphan blank
git checkout -m other
git checkout other && git checkout HEAD -- .
git branch topic && git checkout topic
git branch -f other HEAD && git checkout other
git branch topic v1 && git switch topic
git fetch -q . other:fetched && git checkout fetched
git switch other
git switch twin
git switch a.txt
git switch -c topic
git switch -c topic --discard-changes
git switch -C twin other
git switch --discard-changes twin
git switch --disc other
git switch -f main
git restore .
git restore
git restore --staged .
git restore -SW .
git restore --stag --work staged.txt fresh.txt
git restore --worktree both.txt
git restore --source=HEAD .
git restore -s other clean.txt
git restore --source v1 docs
git restore --staged . && git restore .
git restore '*.ts'
git restore src/*.ts
git restore 'src/[id].ts'
git restore ':(glob)src/*.ts'
git restore ':(glob)**/c.ts'
git restore ':(icase)SRC/up.TS'
git restore ':(literal)*.ts'
git --literal-pathspecs restore '*.ts'
git --glob-pathspecs restore '*.txt'
git restore . ':!src'
git restore ':^*.txt'
git restore src ':(exclude)src/deep'
git restore "with space.txt" ./src/../a.txt
git restore "$PWD/src/deep/"
git restore sr
cd src && git restore .
cd src && git restore :/
cd src && git restore ':/a.txt' ../same
cd src && git restore ':!deep'
cd src/deep && git checkout -- ':(top)src/b.ts'
git -C src checkout -- deep
git -C src -C deep restore .
(cd src); git restore a.txt
git -c core.quotepath=off --no-pager reset --hard
git --git-dir=.git --work-tree=. checkout -- a.txt
GIT_DIR=.git git checkout -- a.txt
rtk git reset --hard
command env A=1 git stash
sh -c 'git restore src'
for name in a.txt same; do git restore $name; done
echo a.txt | xargs git checkout --
git co -- a.txt
git co other
git undo src
git -C src nuke
git st
git -c alias.x='reset --hard' x
git stash
git stash -q
git stash -u
git stash --include
git stash -k
git stash push --keep-index -m 'a message'
git stash push -um a.txt
git stash push a.txt src
git stash push note.txt
git stash push -u note.txt loose
git stash -- src/deep
git stash -q a.txt
git stash save a.txt
git stash save -u wip
git stash -a
git reset -q both.txt && git stash --staged
git add note.txt && git stash
cd src && git stash
git stash list
git stash create
git stash show
git clean
git clean -n
git clean -fn
git clean --dry -fd
git clean -f
git clean -fd
git clean -dfx
git clean -fX
git clean --forc -d loose/inner
git clean -f loose
git clean -f '*.md'
git clean -fd -e '*.txt'
git clean -fd --exclude=inner/ -e /note.txt
git -c clean.requireForce=false clean
cd src && git clean -fd
cd src && git clean -fd ':!x'
cd src && git rm -rf ':!deep'
cd loose && git clean -f
git rm a.txt
git rm staged.txt
git rm -f a.txt fresh.txt
git rm -rf src
git rm -nf a.txt
git rm -rq --cached src
git rm -rq --cached src && git clean -fd src
git read-tree --reset -u HEAD
git read-tree --reset -u other
git read-tree HEAD
git read-tree HEAD && git checkout-index -af
git checkout-index -a
git checkout-index -f a.txt
cd src && git checkout-index -fa
git diff | git apply -R
git diff -- src | git apply --reverse
git diff a.txt > ../fix.patch && git apply -R ../fix.patch
git diff | git apply -R --check
git add -A
git add .
git add --al
git add -u
git add -u src
git add src
git add '*.ts'
git add src/*.ts
git add --no-all .
git add -n .
git add -N loose
git add
git stage .
git add . ':!loose'
cd src && git add .
cd src && git add -A
git commit -qam done
git commit -q --all --message done
git commit -qm -a
git commit -qm done src
git commit -a --dry-run
git commit -qam done && git reset --hard
git commit -qm done && git reset --hard
git rebase other
git merge other
git merge --abort
git rebase --abort`;

const IN_CONFLICT = {
  'git merge other':
    'git merge --abort|git reset --merge|git reset --hard|git checkout --ours fight.txt|git checkout --theirs .|git checkout .|git checkout -f -- .|git restore --merge fight.txt|git stash|git add -A|git rebase --abort',
  'git cherry-pick other': 'git cherry-pick --abort|git cherry-pick --skip|git cherry-pick --quit',
  'git rebase other': 'git rebase --skip|git rebase --abort|git rebase --quit|git merge --abort',
};

const templates = fs.mkdtempSync(`${os.tmpdir()}/session-guard-`);
afterAll(() => fs.rmSync(templates, { recursive: true }));
const made = new Map();

function copyOf(setUp) {
  const box = scratch();
  if (!made.has(setUp)) {
    const cwd = fs.mkdtempSync(`${templates}/`);
    execFileSync('sh', ['-ec', setUp], { cwd, env: box.env, stdio: 'pipe' });
    made.set(setUp, cwd);
  }
  execFileSync('cp', ['-R', `${made.get(setUp)}/.`, box.root]);
  box.git('update-index', '-q', '--unmerged', '--refresh');
  fs.chmodSync(box.write('../bin/rtk', '#!/bin/sh\nexec "$@"\n'), 0o755);
  return box;
}

function stateOf(box) {
  const [head, ...entries] = box.git('status', '--porcelain=v2', '-bz', '-uall', '--no-renames').split('\0');
  const unstaged = entries.flatMap(
    (entry) => /^(?:\?|1 .[MDA](?: \S+){6}|u(?: \S+){9}) (.*)/.exec(entry)?.[1] ?? [],
  );
  // Either of these branches may be at the same commit.
  const hasSwitched = ['twin', 'other'].includes(box.git('branch', '--show-current').trim());
  return { head, hasSwitched, unstaged, files: workingFiles(box.root) };
}

function compare(setUp, line) {
  const box = copyOf(setUp);
  const effects = readLine(box.root, box.env, line);
  const read = (...kinds) => effects.filter(({ kind }) => kinds.includes(kind));
  const filesOf = (some) =>
    [...new Set(some.flatMap(({ files, rewritten = [] }) => [...files, ...rewritten]))].sort();

  const before = stateOf(box);
  spawnSync('bash', ['-c', line], { cwd: box.root, env: box.env, stdio: 'ignore' });
  const after = stateOf(box);
  const changed = Object.keys({ ...before.files, ...after.files }).filter(
    (name) => before.files[name] !== after.files[name] && !name.endsWith('.log'),
  );
  const destroyed = filesOf(read('discard', 'hide'));
  // Moving to another commit also updates files that have no changes, which is no loss.
  const mayUpdate = before.head !== after.head ? ['clean.txt', 'added.txt', 'docs/guide.md', 'calm.txt'] : [];
  const significant = (names) => names.filter((name) => !mayUpdate.includes(name)).sort();
  expect(significant(destroyed)).toEqual(significant(changed));

  if (/git (checkout|switch|co) /.test(line))
    expect(read('switch').length > 0).toBe(before.head !== after.head || after.hasSwitched);
  if (/^(cd \w+ && )?git (add|stage|commit)[^&]*$/.test(line)) {
    const taken = before.unstaged.filter((name) => !after.unstaged.includes(name));
    expect(filesOf(read('sweep')).filter((name) => before.unstaged.includes(name))).toEqual(taken.sort());
  }
}

const all = LINES.trim().split('\n');
const every = effort({ brief: 16, full: 1 });

test.each(all.filter((_, index) => index % every === 0))('%s', (line) => compare(EDITED, line));

describe.each(Object.entries(IN_CONFLICT))('after a conflict in `%s`', (start, lines) => {
  test.each(lines.split('|').filter((_, index) => index % every === 0))('%s', (line) =>
    compare(conflicted(start), line),
  );
});

test.each([
  ['git rebase --autostash other', true],
  ['git -c rebase.autoStash rebase other', true],
  ['git -c rebase.autoStash=true rebase --no-autostash other', false],
  ['git merge --autostash other', true],
  ['git pull --rebase --autost . other', true],
  ['git -c rebase.autoStash=yes pull -r . other', true],
  ['git -c rebase.autoStash=yes pull --no-rebase . other', false],
])('`%s` is read as hiding work exactly if git stashes it', (line, stashes) => {
  const box = copyOf(`${EDITED}\ngit reset -q`);
  const hides = readLine(box.root, box.env, line).some(({ kind }) => kind === 'hide');
  const { stdout, stderr } = spawnSync('sh', ['-c', line], { cwd: box.root, env: box.env, encoding: 'utf8' });
  expect([hides, /Created autostash/.test(stdout + stderr)]).toEqual([stashes, stashes]);
});

test.each([
  ['git worktree remove ../side', false],
  ['git worktree remove --force ../side', true],
  ['git worktree remove -f side', true],
  ['git -C ../side clean -f', true],
])('`%s` is read as losing the work in another worktree exactly if it does', (line, loses) => {
  const box = copyOf(EDITED);
  box.git('worktree', 'add', '-q', '../side', 'other');
  box.write('../side/draft.txt', 'new');
  const read = readLine(box.root, box.env, line).flatMap(({ top, files }) =>
    files.map((file) => `${top}/${file}`),
  );
  spawnSync('sh', ['-c', line], { cwd: box.root, env: box.env });
  expect([read, box.exists('../side/draft.txt')]).toEqual([
    loses ? [box.path('../side/draft.txt')] : [],
    !loses,
  ]);
});

test.each([
  'git checkout "$UNKNOWN" missing.txt',
  'git checkout "$UNKNOWN"',
  'cd "$UNKNOWN" && git reset --hard',
  'mkdir trial && cd trial && git init && git add -A && git reset --hard',
  'cd loose && git init && git add -A',
  'git add a.txt src/b.ts',
  'git checkout -p',
])('`%s` is not judged', (line) => {
  const box = copyOf(EDITED);
  expect(readLine(box.root, box.env, line)).toEqual([]);
});
