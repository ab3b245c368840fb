import { describe, expect, test } from 'vitest';
import { analyseShell } from '../../src/shell/analyse.js';
import { changesOf, effectsOf, memoryWorld } from './world.js';

// What real bash can confirm is in differential.test.js. This file holds what it cannot.

const NOW = 'sessions/session-2-now';
const OLD = 'sessions/session-1-old';

function table(name, rows) {
  describe(name, () => test.each(rows)('%s', (command, changes) => expect(changesOf(command)).toBe(changes)));
}

table('what is not known', [
  ['mkdir -p sessions/session-$(date +%s)-x/code', 'mkdir sessions/session-unknown-x/code'],
  ['S=sessions/$(date +%Y%m%d)-$RANDOM; touch $S/a', 'append sessions/unknown-unknown/a'],
  ['mkdir sessions/session-$(date +%s)-$(slug)', 'mkdir sessions/session-unknown-unknown'],
  ['mkdir sessions/session-$(stamp)-x', 'mkdir sessions/session-unknown-x'],
  [`cp "$SOURCE" ${OLD}/`, `write ${OLD}/unknown`],
  ['touch sessions/session-$(cat id)/a', ''],
  ['touch sessions/$(cat .current-session)/a sessions/$(<id)/a', ''],
  ['touch sessions/$(ls -t sessions | head -1)/a', ''],
  ['rm -rf $UNSET/x "$UNSET" ./$UNSET $PWD/$UNSET/y a/$UNSET/../../sessions ~other/x', ''],
  ['cd "$(somewhere)" && rm -rf sessions /ws/src', 'remove src'],
  ['cd $(mktemp -d); mkdir sessions', 'mkdir /tmp/tmp.unknown/sessions'],
  ['git clone url there; cd there; rm -rf sessions', 'remove there/sessions'],
  ["X=a; bash -c 'touch $X'", ''],
  ['if probe; then D=a; else D=b; fi; touch $D', ''],
  ['D=a; probe || D=b; touch $D', ''],
  ['if probe; then touch a; else touch b; fi', 'append a, append b'],
  ['probe || exit; probe && exit; if probe; then exit; fi; touch a', 'append a'],
  ['build; [ -f made ] && touch a', 'append a'],
  ['while probe; do touch a; done; for ((;;)); do touch b; done', 'append a, append b'],
  ['ls -dt sessions/* | tail -n +2 | xargs rm -rf', `remove ${OLD}, remove ${NOW}`],
  ['ls -dt sessions/* | tail -n +2 | xargs -I{} touch {}/a', ''],
  ['find sessions -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -r {} +', `remove ${OLD}, remove ${NOW}`],
  ['find . -type f | awk /pyc/ | xargs rm', ''],
]);

table('after a program that may have made a session', [
  ['session-start x && cd sessions/*-x && touch a', ''],
  ['session-start x && touch sessions/$(ls sessions | grep x)/a', ''],
  ['session-start x && touch $(ls -d sessions/*now* | tail -1)/a', ''],
  ['session-start x && eval "$(session-guard env)" && touch sessions/$ACTIVE_SESSION_ID/a', ''],
]);

table('variables from the environment', [
  [
    'touch sessions/$ACTIVE_SESSION_ID/a "$SESSION_ARTIFACTS_DIR"/b',
    `append ${NOW}/a, append ${NOW}/artifacts/b`,
  ],
  ['touch ~/a "~"/b; cd; touch c', 'append /home/me/a, append ~/b, append /home/me/c'],
  ['cd src; touch "$(git rev-parse --show-toplevel)/a"', 'append a'],
  ['touch $constructor/a; toString x', ''],
]);

table('git', [
  ['git rm -r sessions', 'remove sessions'],
  ["git rm '*.pyc'", 'remove src/cache.pyc'],
  ['git rm -r --cached sessions; git rm -n README.md', ''],
  ['git -C src mv app.ts main.ts', 'remove src/app.ts, write src/main.ts'],
  ['git clean -fd; git clean -ndx; git clean -x --dry-run; git stash -u; git stash apply', ''],
  ['git clean -fdx', 'clean .'],
  ['git -c a=b -C src clean -fX', 'clean src'],
  ['git clean -fx -- src dist', 'clean src, clean dist'],
  ["git clean -fdx ':!README.md' ':!sessions' ':!.*'", 'clean src'],
  ['git stash --all; git stash push -a -m note src', 'clean ., clean src'],
]);

table('programs that the differential test does not run', [
  ['curl -sSLo a https://x.test/b; curl -O https://x.test/c?d; curl -o - https://x.test', 'write a, write c'],
  ['curl -H "-o x" -o /dev/null https://x.test', ''],
  [
    'wget -O a https://x.test; wget -P src https://x.test/b; wget -qO- https://x.test',
    'write a, write src/b',
  ],
  ['tar -xzf a.tgz -C src; tar xfC a.tar out; tar tf a.tar', 'write src/unknown, write out/unknown'],
  ['tar czf a.tgz sessions; unzip -l a.zip; unzip a.zip -d out', 'write a.tgz, write out/unknown'],
  ["rsync -a --exclude '*.pyc' src/ out", 'mkdir out, write out/.env, write out/app.ts'],
  [`rsync -a --delete ${OLD}/ ${NOW}`, `remove ${NOW}/artifacts, write ${NOW}/metadata.json`],
  ['sort -o a b; sort -uo c c; uniq -f 1 d e; sort -k 1 f; uniq -f 1 g', 'write a, edit c, write e'],
  ['rsync -an src out; rsync -a src host:out', ''],
  ["sed -i '' s/a/b/ README.md; sed -i .bak s/a/b/ src/app.ts", 'edit README.md, edit src/app.ts'],
  ['npx rimraf src; sudo -u root rm README.md', 'remove src, remove README.md'],
  ['pnpm rm lodash; yarn unlink x; npm install -D y; command -v rm x', ''],
  ['x 2>&1 >&2 3>&- >/dev/null | tee /dev/stderr', ''],
  ['x &> a; x &>> b; x >& c; x <> d', 'write a, append b, write c, append d'],
  ["cat > t.sh <<'E'\n#!/bin/sh\nrm README.md\nE\n./t.sh", 'write t.sh, remove README.md'],
  ['touch a; touch b ); touch c', 'append a'],
]);

test('content is given only when all of it is known', () => {
  const contents = (command) => effectsOf(command).changes.map(({ content }) => content);
  expect(contents("cat > a <<'E'\n$x\nE\necho b | tee b; cp b c")).toEqual(['$x\n', 'b\n', 'b\n']);
  for (const source of ['echo $(date)', 'ls', 'cat README.md', '{ probe && echo a; }', 'echo a 2']) {
    expect(contents(`${source}> out`), source).toEqual([undefined]);
  }
});

test('sed gives its replacements only when they are plain text', () => {
  const replacements = (words) => effectsOf(`sed -i ${words} README.md`).changes[0].replacements;
  expect(replacements(String.raw`-e 's/a\.b/c/g' -e 's|d/e||'`)).toEqual([
    { from: 'a.b', to: 'c', all: true },
    { from: 'd/e', to: '', all: true },
  ]);
  for (const words of ["'s/a.*/b/'", "'s/a/&b/'", "'s/a/b/;1d'", '/a/d', '-n s/a/b/', 's/a/$X/', '-f x']) {
    expect(replacements(words), words).toBeUndefined();
  }
});

test('apply_patch is read in the folder where it runs', () => {
  const patch = '*** Begin Patch\n*** Add File: a\n+$(x)\n*** End Patch';
  expect(effectsOf(`cd src && apply_patch <<'E'\n${patch}\nE`).changes).toEqual([
    { action: 'write', path: '/ws/src/a', content: '$(x)\n' },
  ]);
  expect(effectsOf(`apply_patch "${patch}"`).changes).toEqual([{ action: 'write', path: '/ws/a' }]);
});

test('says whether git may bring files', () => {
  expect(effectsOf('git -C . stash pop').gitBringsFiles).toBe(true);
  expect(effectsOf('git commit -m "git pull"').gitBringsFiles).toBe(false);
});

test('keeps what it saw before the world failed', () => {
  const list = () => {
    throw new Error('EIO');
  };
  expect(analyseShell('touch a; rm *', { ...memoryWorld(), list }).changes).toEqual([
    { action: 'append', path: '/ws/a' },
  ]);
});

describe("the guard's own executables", () => {
  const start = (disguised) => [{ argv: ['start', 'x'], cwd: '/ws', disguised }];

  test.each([
    'session-start x',
    'session-guard start x',
    './node_modules/.bin/session-start x',
    'node node_modules/session-guard/bin/session-guard.cjs start x',
    'node --no-warnings node_modules/session-guard/dist/cli.cjs start x',
    'npx -y session-guard@latest start x',
    'npx -p session-guard session-start x',
    "npx -c 'session-start x'",
    'npm exec -- session-start x',
    'pnpm session-start x',
    'yarn run session-guard start x',
    'bunx session-guard start x',
    '"$(which session-start)" x',
    'G=session-guard; $G start x',
    'yes | timeout 5 env A=1 session-start x',
    'echo x | xargs session-start',
    'ID=$(bash -lc "session-start x")',
    "bash -euo pipefail -c 'session-start x'",
    '(unset CLAUDECODE); CLAUDECODE= true; env -u OTHER session-start x',
  ])('%s', (command) => expect(effectsOf(command).invocations).toEqual(start(false)));

  test.each([
    'env -u CLAUDECODE session-start x',
    'env --unset=AI_AGENT npx session-start x',
    'env -i PATH=$PATH session-start x',
    'env - session-start x',
    'env CLAUDECODE= session-start x',
    'CLAUDECODE= session-start x',
    'unset CLAUDECODE; bash -c "session-start x"',
    'export CLAUDECODE=""; session-start x',
    'export -n CLAUDECODE; session-start x',
    'unset $(env | cut -d= -f1); session-start x',
    'if probe; then unset CLAUDECODE; fi; session-start x',
    'exec -c session-start x',
    'sudo session-start x',
    'echo y | script -qec "session-start x" /dev/null',
    'script /dev/null -c "session-start x"',
    'script -q /dev/null session-start x',
    'unbuffer -p session-start x',
    `expect -c 'spawn session-start x; send "y\\r"'`,
    "socat - EXEC:'session-start x',pty,ctty",
    'tmux new-session -d -s a "session-start x"',
    'tmux send-keys -t a "session-start x" Enter',
    'screen -dmS a session-start x',
    `python3 -c 'import pty; pty.spawn(["session-start", "x"])'`,
    "python3.12 <<E\nimport pexpect\npexpect.spawn('session-guard start x')\nE",
  ])('disguised: %s', (command) => expect(effectsOf(command).invocations).toEqual(start(true)));

  test.each([
    'echo session-start x',
    'git commit -m "run session-start x"',
    'cat <<E\nsession-start x\nE',
    'which session-start; command -v session-start; npm install session-guard',
    'bash -n -c "session-start x"',
    `python3 -c 'print("session-start x")'`,
    'tmux new-session -d -s session-guard "npm test"',
    'cd session-guard; node session-guard/index.js',
  ])('not run: %s', (command) => expect(effectsOf(command).invocations).toEqual([]));

  test('exec runs its command, and unknown words are question marks', () => {
    const { invocations, changes } = effectsOf(
      `cd src; session-guard exec --agent a -- sh -c 'touch b; session-closeout "$ID"'`,
    );
    expect(invocations.map(({ argv }) => argv[0])).toEqual(['exec', 'closeout']);
    expect(invocations[1]).toEqual({ argv: ['closeout', '?'], cwd: '/ws/src', disguised: false });
    expect(changes).toEqual([{ action: 'append', path: '/ws/src/b' }]);
  });
});
