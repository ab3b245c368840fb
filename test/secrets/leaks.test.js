// Plants made-up secrets wherever people put them, and looks for them in everything that comes out.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { locateRecord } from '../../src/changes/store/location.js';
import { CATALOG } from '../../src/entry/catalog.js';
import { scratch } from '../support/scratch.js';
import { talkingAgent } from '../support/talking.js';
import { mcpClient } from './support.js';

const SECRETS = {
  prompt: `ghp_${'Pq4x'.repeat(9)}`,
  reply: 'walrus-Canyon-8812',
  keyBody: 'MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7q2Lm',
  yaml: 'heron-Basalt-5530',
  ignored: 'kq7v2-lichen-m9x4',
  redirected: 'zt3w8-gannet-p5r1',
  artifact: `sk-ant-${'Hw8k'.repeat(8)}`,
  claim: 'marten-Quartz-7741',
  topic: `xoxb-${'4418'.repeat(4)}`,
};
/** Like no secret, so only `history forget` hides it. */
const PHRASE = 'Otter Lantern 4417';
const SETTINGS = `db:\n  password: >\n    ${SECRETS.yaml}\nkey: |\n  -----BEGIN PRIVATE KEY-----\n  ${SECRETS.keyBody}\n  -----END PRIVATE KEY-----\n`;

async function planted() {
  const box = scratch({ git: true, config: {} });
  box.write('.gitignore', '.env\n/artifacts/\n');
  box.write('src/settings.yml', 'db:\n');
  box.git('add', '--all');
  box.git('commit', '--quiet', '--message=Files');
  box.write('.env', `UPSTREAM=${SECRETS.ignored}\nGREETING=${PHRASE}\n`);
  const id = await box.start(`rotate ${SECRETS.topic}`);
  const [owner, other] = ['owner', 'other'].map((conversation) => talkingAgent(box, { conversation }));
  await owner.event('SessionStart');
  await owner.begins(`Deploy with ${SECRETS.prompt}, and greet with ${PHRASE}`);
  await owner.write('src/settings.yml', SETTINGS);
  await owner.write('src/greeting.txt', `${PHRASE}\n`);
  await owner.write('artifacts/dump.json', `{"token": "${SECRETS.redirected}"}\n`);
  await owner.write(`sessions/${id}/artifacts/notes/keys.md`, `- [ ] Replace ${SECRETS.artifact}\n`);
  await owner.bash('cp .env env.bak');
  await owner.bash('echo PORT=1 >> env.bak');
  await owner.bash(`session-guard claim 'lib/**' --reason 'DB_PASSWORD=${SECRETS.claim}'`);
  await owner.says(`I set DB_PASSWORD=${SECRETS.reply}`);
  await other.event('SessionStart');
  await other.begins('Tidy up');
  return { box, id, owner, other };
}

/** The arguments of each command's runs. Those that end the session or unwire the clients come last. */
const runsOf = (id) => ({
  init: [['--host', 'claude']],
  status: [[]],
  statusline: [[]],
  list: [[]],
  show: [[], [id]],
  log: [[]],
  check: [[]],
  ensure: [[]],
  env: [[]],
  exec: [['--', 'env']],
  explain: [['lib/a.js'], ['src/settings.yml']],
  'pre-write': [['lib/a.js']],
  promote: [['notes/keys.md', 'src/keys.md']],
  claim: [['lib/a.js']],
  claims: [[]],
  release: [['docs/**']],
  hook: [['claude']],
  changes: [['--diff']],
  blame: [['src/settings.yml'], ['src/greeting.txt'], ['env.bak'], ['.env']],
  undo: [['--agent', 'owner', '--dry-run']],
  // Its patch is for `git apply`, so only its MCP tool masks.
  diff: [['--stat']],
  commit: [['--agent', 'owner', '--dry-run']],
  tell: [['all', `Deploy with ${SECRETS.prompt}`]],
  stats: [[]],
  completion: [['bash']],
  recall: [['deploy'], ['replace'], ['DB_PASSWORD']],
  'history sync': [[]],
  'history import': [['../home/.claude/projects']],
  'history list': [[]],
  'history show': [['owner']],
  'history search': [['with'], ['DB_PASSWORD']],
  'history export': [[], ['--format', 'jsonl']],
  'history forget': [['--conversation', 'owner', '--dry-run']],
  acp: [['--', 'true']],
  'sink list': [[]],
  'sink enable': [['none']],
  'sink flush': [[]],
  'sink disable': [['none']],
  doctor: [[]],
  merge: [[id, '--dry-run']],
  report: [[], ['--out', 'full.html', '--conversations', '--changes']],
  pause: [[]],
  resume: [[id]],
  start: [['second']],
  next: [['third']],
  closeout: [[id, '--summary', `Used ${SECRETS.prompt}`]],
  restore: [[id]],
  archive: [[id]],
  off: [[]],
  on: [[]],
  uninstall: [['--dry-run']],
});
/** `mcp` is asked through its tools, and `watch` prints what `history sync` does. */
const SERVERS = ['mcp', 'watch'];
const TEXT_ONLY = ['exec', 'hook', 'acp', 'diff'];
const TOOL_INPUTS = {
  recall: { question: 'deploy DB_PASSWORD replace' },
  conversation: { conversation: 'owner' },
  changes: { diff: true },
  blame: { path: 'src/settings.yml' },
  diff: { agent: 'owner' },
};

/** Every text that the guard prints or answers, by what gave it. */
async function outputsOf({ box, id, owner, other }) {
  const outputs = {};
  outputs.overwrite = (await other.write('src/settings.yml', 'db:\n')).refused;
  outputs.claimed = (await other.write('lib/a.js')).refused;
  outputs.reset = (await other.bash('git reset --hard')).refused;
  await owner.ends('Deployed.');
  outputs.compacted = (await owner.event('SessionStart', { source: 'compact' })).additionalContext;
  const { tools, call } = await mcpClient(box, 'claude-code');
  for (const tool of tools) outputs[`mcp ${tool}`] = await call(tool, TOOL_INPUTS[tool]);
  const commands = CATALOG.map(({ name }) => name);
  const runs = runsOf(id);
  expect(commands.filter((name) => !runs[name])).toEqual(SERVERS);
  for (const name of Object.keys(runs).filter((known) => commands.includes(known))) {
    if (name === 'pause') {
      await owner.event('SessionEnd');
      outputs.takeover = (
        await talkingAgent(box, { conversation: 'late' }).event('SessionStart')
      ).additionalContext;
    }
    for (const args of runs[name])
      for (const form of TEXT_ONLY.includes(name) ? [[]] : [[], ['--json']]) {
        const words = [...name.split(' '), ...args, ...form];
        const { stdout, stderr } = await box.cli(words);
        expect.soft(stderr, words.join(' ')).not.toMatch(/unknown option|too many arguments/i);
        outputs[words.join(' ')] = stdout + stderr;
      }
  }
  for (const page of ['session-report.html', 'full.html']) outputs[page] = box.read(page);
  return outputs;
}

function placesOf(secrets, texts) {
  return Object.entries(texts).flatMap(([place, text]) =>
    Object.keys(secrets).flatMap((name) => (text.includes(secrets[name]) ? `${name} in ${place}` : [])),
  );
}

test('no planted secret is in any output, nor in any file of ours that git takes', async () => {
  const made = await planted();
  const { box } = made;
  const outputs = await outputsOf(made);
  // Each of these did reach the place of a secret.
  for (const place of [
    'overwrite',
    'claimed',
    'compacted',
    'takeover',
    'changes --diff',
    'blame src/settings.yml',
    'history export',
    'recall deploy',
    'full.html',
    'mcp recall',
    'mcp conversation',
    'mcp changes',
    'mcp blame',
    'mcp diff',
  ])
    expect(outputs[place], place).toContain('[masked]');
  expect(placesOf(SECRETS, outputs)).toEqual([]);
  expect(Object.values(outputs).join()).toMatch(/keys\.md"? holds a key, so git now ignores it/);

  box.git('add', '--all');
  const taken = box.git('ls-files', '-z').split('\0').filter(Boolean);
  const ours = taken.filter((name) => !name.startsWith('src/') && name !== 'env.bak');
  expect(ours.join()).toMatch(/captains-log.*session-summary\.md|session-summary\.md.*captains-log/);
  const contents = Object.fromEntries(ours.map((name) => [name, name + box.git('show', `:${name}`)]));
  expect(placesOf({ ...SECRETS, PHRASE }, contents)).toEqual([]);
}, 120_000);

/** All that the guard keeps: in the workspace, in its store of versions, and in the user's state folder. */
function keptTexts(box, theirs) {
  const texts = {};
  for (const entry of fs.readdirSync(box.base, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (entry.isFile() && !theirs.includes(file)) texts[file] = fs.readFileSync(file, 'latin1');
  }
  const { store } = locateRecord(box.guard().workspace, box.env);
  const args = ['--git-dir', store, 'cat-file', '--batch-all-objects', '--batch'];
  return { ...texts, versions: execFileSync('git', args, { env: box.env, encoding: 'latin1' }) };
}

test('forget says which undos it will cost, and then the text is in nothing that the guard keeps', async () => {
  const { box, id, owner } = await planted();
  const prompts = box.write(`${box.home}/.claude/history.jsonl`, `{"display":"greet with ${PHRASE}"}\n`);
  const codex = box.write(`${box.home}/.codex/history.jsonl`, `{"text":"${PHRASE}"}\n`);
  await owner.bash('rm env.bak');
  await owner.ends('Deployed.');
  await box.cli(['recall', 'greet']);
  await box.cli(['report', '--conversations', '--changes']);
  await owner.begins('Go on');
  await owner.before('Edit', {
    file_path: box.path('src/greeting.txt'),
    old_string: PHRASE,
    new_string: 'Hello',
  });
  expect((await box.cli(['closeout', id])).code).toBe(0);
  const [change] = (await box.cli(['changes', 'src/greeting.txt', '--json'])).json.changes;
  const transcript = `${box.home}/.claude/projects/ws/owner.jsonl`;
  const theirs = [box.path('.env'), box.path('src/greeting.txt'), prompts, transcript, codex];
  expect(placesOf({ PHRASE }, keptTexts(box, theirs)).join()).toMatch(/state\/session-guard\/kept.*versions/);

  const asked = await box.cli(['history', 'forget', PHRASE]);
  expect(asked.stderr).toMatch(/could then no longer be undone:\n/);
  expect(asked.stderr).toContain(`${change.id} in src/greeting.txt`);
  const { versions, remaining } = (await box.cli(['history', 'forget', PHRASE, '--yes', '--json'])).json;
  expect(versions).toEqual(['.env', 'env.bak', 'src/greeting.txt']);
  expect([...remaining.files.sort(), ...remaining.transcripts.sort()]).toEqual(theirs);
  expect(placesOf({ PHRASE }, keptTexts(box, theirs))).toEqual([]);

  // The files that still hold it are not stored again, and a later session is not named after it.
  const started = await box.cli(['start', `greet ${PHRASE}`]);
  expect(started.stdout).not.toMatch(/otter/i);
  await owner.begins('Go on');
  await owner.write('src/greeting.txt', `${PHRASE}\nagain\n`);
  await owner.bash('echo DEBUG=1 >> .env');
  const removal = await owner.before('Bash', { command: 'rm .env' });
  expect(removal.permissionDecisionReason).toContain('a text that was forgotten');
  expect(placesOf({ PHRASE }, keptTexts(box, theirs))).toEqual([]);
  const undone = await box.cli(['undo', 'src/greeting.txt', '--json']);
  expect(undone.json.conflicts).toMatchObject([{ reason: 'not-kept' }]);
  const shown = {};
  for (const args of [
    ['changes', '--diff', '--raw'],
    ['blame', 'src/greeting.txt', '--raw'],
  ])
    shown[args[0]] = (await box.cli(args)).stdout;
  expect(shown.blame).toContain('again');
  expect(placesOf({ PHRASE }, shown)).toEqual([]);
}, 60_000);
