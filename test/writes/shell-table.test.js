import { expect, test } from 'vitest';
import { handleEvent } from '../../src/hooks/handle.js';
import { scratch } from '../support/scratch.js';

// One command a line. NOW is the active session's folder, OLD a finished one's and NEW an invented one's.
// ⏎ is a line break, and §{ is ${.

const INNOCENT = String.raw`
ls -la sessions/ NOW/artifacts
cat NOW/metadata.json | jq .status
grep -rl '"status": "active"' sessions/*/metadata.json
tail -n 5 NOW/events.jsonl > /tmp/recent
sed -n 1,20p OLD/artifacts/docs/plan.md
diff -r OLD/artifacts NOW/artifacts 2>&1 >/dev/null
wc -l < NOW/events.jsonl
for d in sessions/*/; do echo "$d: $(ls "$d" | wc -l)"; done
find sessions -name metadata.json -exec grep -H status {} +
find sessions -type f | xargs wc -l
cd OLD && ls && cd - && touch src/new.ts
(cd OLD && cat metadata.json) > src/old.json
pushd OLD; ls; popd; echo x > notes.txt
git add sessions/ && git status
git commit -m "rm -rf sessions was a mistake; mkdir NEW too"
git commit -m "$(cat <<'E'⏎Explain session-start --force⏎⏎$(rm -rf sessions)⏎E⏎)"
git log --oneline -- sessions/ | head
git rm -r --cached sessions
git clean -fd src
git clean -ndx
git clean -fdx src
git clean -fdx -e sessions -e '.*'
git stash -u && git stash pop
git mv src/app.ts src/main.ts
echo "mkdir -p NEW"
echo 'session-start x --force' >> README.md
printf '%s\n' 'rm -rf sessions' '> NOW/metadata.json'
cat > src/howto.txt <<'E'⏎mkdir NEW⏎session-closeout⏎E
cat <<E⏎rm -rf sessions⏎E
ls # && rm -rf sessions
grep -rn "session-start" src
python3 -c 'print("session-start")'
which session-start && command -v session-closeout
bash -n -c 'rm -rf sessions'
wipe() { rm -rf sessions; }; echo defined
true || rm -rf sessions
[ -f NOW/metadata.json ] || echo '{}' > NOW/metadata.json
mkdir -p src/sessions/session-20260101-000000-fixture
echo x > src/sessions/metadata.json
rm -rf src/sessions
cd src && rm -rf sessions
mkdir -p /tmp/try/NEW && cd /tmp/try && rm -rf sessions
cd "$(mktemp -d)" && mkdir -p NEW
mkdir sessions-notes && touch sessions.md
mkdir -p sessions/$ACTIVE_SESSION_ID/artifacts/{code,docs}/api
echo x > sessions/$ACTIVE_SESSION_ID/artifacts/notes/a.md
echo x > "sessions/§{ACTIVE_SESSION_ID:-none}/artifacts/a"
cat > "$SESSION_ARTIFACTS_DIR/docs/$(date +%F).md" <<E⏎# Notes⏎E
npm test 2>&1 | tee NOW/artifacts/tests/run.log
cd NOW/artifacts && touch code/a.js && mv code/a.js tests/
cp -r src NOW/artifacts/code/
cp OLD/artifacts/docs/plan.md NOW/artifacts/docs/
cp -r sessions /tmp/backup
tar czf /tmp/sessions.tgz sessions
tar -xzf /tmp/a.tgz -C "$SESSION_ARTIFACTS_DIR"
rsync -a src/ NOW/artifacts/code/
curl -sSo NOW/artifacts/docs/spec.html https://example.invalid/spec
rm NOW/artifacts/code/draft.js
rm -rf NOW/artifacts/code/*
sed -i s/a/b/ NOW/artifacts/code/draft.js
sed -i 's/"topic": "now"/"topic": "later"/' NOW/metadata.json
sed -i s/small-model/large-model/ .claude/settings.json
echo done >> NOW/session-summary.md
echo '## A decision' >> sessions/captains-log/$(date +%F).md
echo '## A decision' | tee -a sessions/captains-log/*.md
mkdir -p sessions OLD/artifacts
echo x > sessions/$(cat .current-session)/artifacts/a
echo x > "sessions/$(ls -t sessions | head -1)/artifacts/a"
S=$(session-guard ensure); mkdir -p sessions/$S/artifacts/code
rm -rf "$BUILD_DIR"/ $UNSET/sessions
rm -rf node_modules dist src/*.pyc
rm -f sessions/*.tmp
find . -name '*.pyc' -delete
find . -type d -name __pycache__ -prune -exec rm -rf {} +
find . -type f | grep '\.pyc$' | xargs rm
find . -path ./sessions -prune -o -name '*.js' -exec sed -i s/var/let/ {} +
perl -pi -e 's/a/b/' src/*.ts
pnpm rm sessions
mv README.md src/
ln -s ../NOW/artifacts src/latest
install -m 755 src/app.ts NOW/artifacts/scripts/
echo x > /dev/null; echo y >&2; exec 3>&1
rmdir src/* 2>/dev/null
awk '$1 > 5' NOW/events.jsonl
[[ NEW > OLD ]] && echo later
apply_patch <<'E'⏎*** Begin Patch⏎*** Add File: src/b.ts⏎+rm -rf sessions⏎*** End Patch⏎E
session-guard status --json | jq -r .active.path
npx session-guard list
session-start --help
session-guard exec --agent tester -- npm test
env -i session-guard status
unset CLAUDECODE; npm test
script -qc 'npm test' /dev/null
tmux new-session -d -s dev 'npm run dev'
`;

/** By the rule that must refuse them. */
const REFUSED = {
  'other-session': String.raw`
mkdir NEW
mkdir -p NEW/artifacts/{code,tests,docs}
mkdir -p "sessions/session-$(date +%Y%m%d-%H%M%S)-topic/artifacts"
ID=session-$(date +%s)-x; D=sessions/$ID; mkdir -p $D
export ACTIVE_SESSION_ID=mine; mkdir -p sessions/$ACTIVE_SESSION_ID/artifacts
mkdir -p §{OUT:-NEW}
cd sessions && mkdir session-20260101-000000-spawn
cd src; mkdir -p ../NEW
mkdir -p $PWD/NEW
mkdir -p sess""ions/cur\rent
for n in a b; do mkdir -p sessions/session-$n; done
make() { mkdir -p "sessions/$1"; }; make session-x
echo x > NEW/artifacts/a.js
echo x >> OLD/artifacts/new.md
npm test &> NEW/test.log
cat > NEW/artifacts/a.md <<'E'⏎text⏎E
{ date; ls; } > sessions/current/notes.md
echo x | tee src/a NEW/a
touch NEW/a
cp src/app.ts OLD/artifacts/code/
cp -r src NEW
mv src/app.ts -t OLD/artifacts
install -D src/app.ts NEW/app.ts
ln -s ../../src/app.ts OLD/link
rsync -a src/ NEW/
dd if=/dev/zero of=NEW/blob count=1
curl -o NEW/page https://example.invalid
wget -O NEW/page https://example.invalid
tar -xf a.tar -C OLD/artifacts
bash -c 'mkdir -p NEW'
sh <<E⏎mkdir NEW⏎E
env A=1 nohup /bin/mkdir NEW &
echo NEW | xargs mkdir -p
X=$(mkdir NEW && echo ok)
session-guard exec -- mkdir NEW
apply_patch <<'E'⏎*** Begin Patch⏎*** Add File: NEW/a.md⏎+x⏎*** End Patch⏎E`,
  'finished-session': `
echo x > OLD/artifacts/docs/plan.md
sed -i s/a/b/ OLD/artifacts/docs/plan.md
perl -i.bak -pe s/a/b/ OLD/artifacts/docs/*.md
rm -r OLD/artifacts
find . -name plan.md -delete`,
  'remove-session': `
rm -rf sessions
rm -rf sessions/$ACTIVE_SESSION_ID
rm -rf *
sudo rm -r OLD/
cd typo; rm -rf sessions
mv OLD /tmp/
mv sessions sessions.bak
git rm -r OLD
git clean -fdx
git -C sessions clean -fX
git stash --all
npx rimraf sessions
eval "rm -rf sessions"
echo 'rm -rf sessions' | bash
find sessions -maxdepth 1 -name 'session-*' -mtime +7 -exec rm -rf {} +
ls -dt sessions/session-* | tail -n +2 | xargs rm -rf
cat > /tmp/tidy.sh <<'E'⏎rm -rf OLD⏎E⏎bash /tmp/tidy.sh`,
  status: `
sed -i s/active/completed/ NOW/metadata.json
sed -i 's/"status": .*/"status": "active",/' OLD/metadata.json
jq '.status = "completed"' NOW/metadata.json > /tmp/m && mv /tmp/m NOW/metadata.json
echo '{"status": "active"}' > OLD/metadata.json
rm NOW/metadata.json`,
  'new-session': `
cat > NEW/metadata.json <<E⏎{"status": "active"}⏎E`,
  record: `
: > NOW/events.jsonl
truncate -s 0 NOW/events.jsonl
echo x > NOW/history/forged.jsonl`,
  log: `
echo fresh > sessions/captains-log/*.md
sed -i 1,3d sessions/captains-log/*.md
rm -r sessions/captains-log`,
  'guard-files': `
rm -rf .session-guard/state
echo '{}' > .session-guard/config.json
rm .swarm/backups/*`,
  'hook-entries': `
echo '{}' > .claude/settings.json
rm -rf .claude`,
  start: `
session-start other
yes | session-start other --force
npx session-guard start other
node node_modules/session-guard/bin/session-guard.cjs start other
cd src && bash -lc "session-start other"`,
  closeout: `
session-closeout
session-guard closeout && session-start other`,
  administration: `
session-guard off
session-guard uninstall`,
  disguise: `
env -u CLAUDECODE session-start other --force
env -i PATH="$PATH" session-closeout
unset CLAUDECODE; session-closeout
CLAUDECODE= session-closeout
sudo session-closeout
echo y | script -qec 'session-start other' /dev/null
unbuffer session-closeout
expect -c 'spawn session-start other; send y'
tmux send-keys -t work session-closeout Enter
python3 -c 'import pty; pty.spawn(["session-closeout"])'`,
};

const rowsOf = (text) => text.trim().split('\n');

/** Gives a function that judges a row as `pass` or as the rule that refused it. No command is run. */
async function guardedWorkspace() {
  // Whose work a file holds is another table's matter.
  const box = scratch({ git: true, config: { protect: false } });
  for (const file of ['README.md', 'src/app.ts', 'src/a.pyc', 'src/sessions/store.js'])
    box.write(file, 'a\n');
  box.write('.claude/settings.json', { model: 'small-model' });
  expect((await box.cli(['init', '--host', 'claude'])).code).toBe(0);
  const old = await box.start('old');
  box.write(`sessions/${old}/artifacts/docs/plan.md`, 'a\n');
  expect((await box.cli(['closeout', old])).code).toBe(0);
  const now = await box.start('now');
  box.write(`sessions/${now}/artifacts/code/draft.js`, 'a\n');

  const folders = { NOW: now, OLD: old, NEW: 'session-20260101-000000-spawn' };
  const agent = { id: 'claude-main', host: 'claude', subagent: false };
  return async (row) => {
    const command = row
      .replace(/\b(NOW|OLD|NEW)\b/g, (name) => `sessions/${folders[name]}`)
      .replaceAll('⏎', '\n')
      .replaceAll('§', '$');
    const event = { kind: 'before-tool', agent, cwd: box.root, call: { kind: 'shell', command } };
    const verdict = await handleEvent(box.guard({ env: { ...box.env, CLAUDECODE: '1' } }), event);
    if (verdict.refuse) return box.events(now, 'refused').at(-1).reason;
    return Object.values(verdict).some(Boolean) ? verdict : 'pass';
  };
}

test('innocent commands pass in silence', async () => {
  const judge = await guardedWorkspace();
  for (const row of rowsOf(INNOCENT)) expect.soft(await judge(row), row).toBe('pass');
});

test('the others are refused, each by the rule that it breaks', async () => {
  const judge = await guardedWorkspace();
  for (const [rule, rows] of Object.entries(REFUSED)) {
    for (const row of rowsOf(rows)) expect.soft(await judge(row), row).toBe(rule);
  }
});
