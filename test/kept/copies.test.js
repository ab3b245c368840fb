// Files that the change record does not cover, through the hooks and the command line.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { openRecord } from '../../src/changes/open.js';
import { keptFolder, writeCopy } from '../../src/kept/store.js';
import { ENV, keptHolding, keptRoot, MEGABYTE, runOffered, script, withPrivateFiles } from './support.js';

const said = ({ before, after }) =>
  [before, after].flatMap((answer) => answer.systemMessage ?? answer.additionalContext ?? []);
const ownFiles = (box) =>
  Object.fromEntries(Object.entries(box.snapshot()).filter(([name]) => !name.startsWith('.session-guard/')));

test.for([
  ['cp .env.example .env', '.env'],
  ['echo PORT=1 > .env', '.env'],
  ['sed -i s/orchid/x/ .env', '.env'],
  ['rm dev.sqlite', 'dev.sqlite'],
  ['sort -ro dev.sqlite README.md', 'dev.sqlite'],
  ['uniq -f 1 README.md dev.sqlite', 'dev.sqlite'],
  ['sed -i d dev.sqlite', 'dev.sqlite'],
  ['mv dev.sqlite ../elsewhere', 'dev.sqlite'],
  ['git clean -qfdx data', 'data/latest, data/uploads/é 1.png'],
  ['rm -rf data .env', 'data/latest, data/uploads/é 1.png, .env'],
])(
  '%s runs, the person is told, and the printed command brings back every byte',
  async ([command, names]) => {
    const { box, agent } = await withPrivateFiles();
    box.write('data/uploads/é 1.png', randomBytes(300));
    fs.symlinkSync('uploads/é 1.png', box.path('data/latest'));
    const before = ownFiles(box);
    const { after } = await agent.bash(command);
    expect(ownFiles(box)).not.toEqual(before);
    expect(after.systemMessage).toContain(`bring back: ${names}\n`);
    expect(after.additionalContext).toBe(after.systemMessage);
    expect((await runOffered(box, after.systemMessage)).code).toBe(0);
    expect(ownFiles(box)).toEqual(before);
    expect(fs.statSync(box.path('.env')).mode & 0o777).toBe(0o640);
  },
);

test('what rsync --delete removes is kept', async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('data/orders.csv', 'id,total\n1,40\n');
  const call = { command: 'rsync -a --delete src/ data/' };
  await agent.before('Bash', call);
  // The same effect, since this suite may not rely on rsync.
  await box.run('sh', ['-c', 'rm data/orders.csv && cp src/* data']);
  await runOffered(box, (await agent.after('Bash', call)).systemMessage);
  expect(box.read('data/orders.csv')).toBe('id,total\n1,40\n');
});

test('an undo keeps what it replaces, and can be reversed', async () => {
  const { box, agent } = await withPrivateFiles();
  const { after } = await agent.write('.env', 'PORT=1\n');
  box.write('.env', 'PORT=1\nTOKEN=typed-since\n');
  await runOffered(box, `${after.systemMessage} --dry-run`);
  expect(box.read('.env')).toContain('typed-since');
  const undone = await runOffered(box, after.systemMessage);
  expect(box.read('.env')).toBe(ENV);
  await runOffered(box, undone.stdout);
  expect(box.read('.env')).toBe('PORT=1\nTOKEN=typed-since\n');
});

test('a nested repository comes back whole, and so does work that git discards in it', async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('vendor/tool/build/rules.mk', 'all:\n');
  const git = (...args) => box.git('-C', 'vendor/tool', ...args);
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message=Not pushed');
  git('pack-refs', '--all');
  box.write('vendor/tool/build/rules.mk', 'all: check\n');
  const before = box.snapshot('vendor');
  const { after } = await agent.bash('rm -rf vendor');
  expect(after.systemMessage).toContain('bring back: vendor/tool/\n');
  await runOffered(box, after.systemMessage);
  expect(box.snapshot('vendor')).toEqual(before);
  expect(git('log', '--format=%s')).toBe('Not pushed\n');

  await runOffered(box, (await agent.bash('cd vendor/tool && git reset --hard')).after.systemMessage);
  expect(box.read('vendor/tool/build/rules.mk')).toBe('all: check\n');
});

test('ignored files that git removes with a worktree or a sparse checkout come back', async () => {
  const { box, agent } = await withPrivateFiles();
  box.git('worktree', 'add', '--quiet', '../side');
  box.write('../side/.env', ENV);
  box.write('../side/side.sqlite', 'rows');
  const { systemMessage } = (await agent.bash('git worktree remove ../side')).after;
  expect(systemMessage).toContain('bring back: side.sqlite\n');
  await runOffered(box, systemMessage);
  expect(box.read('side.sqlite')).toBe('rows');

  box.write('src/fixtures.sqlite', 'seed');
  const { after } = await agent.bash('git sparse-checkout set .session-guard docs');
  expect(box.exists('src')).toBe(false);
  await runOffered(box, after.systemMessage);
  expect(box.read('src/fixtures.sqlite')).toBe('seed');
});

test('a file over 10 MB comes back from its copy, and without one no undo is offered', async () => {
  const { box, agent } = await withPrivateFiles({ protect: false });
  const video = randomBytes(12 * MEGABYTE);
  box.write('media/demo.mp4', video);
  box.write('media/notes.txt', 'Cut the intro\n');
  const { after } = await agent.bash('git clean -fd media');
  const undone = await runOffered(box, after.systemMessage);
  expect([undone.code, box.read('media/notes.txt')]).toEqual([0, 'Cut the intro\n']);
  expect(fs.readFileSync(box.path('media/demo.mp4')).equals(video)).toBe(true);
  await runOffered(box, undone.stdout);
  expect(box.snapshot('media')).toEqual({});

  box.write('demo.mp4', video);
  const { systemMessage } = await script(box, agent, 'rm demo.mp4');
  expect(systemMessage).toContain('No copy was kept of demo.mp4');
  expect(systemMessage).not.toContain('undo --change');
});

test('build output, own scratch files, renames and calls that change nothing are silent', async () => {
  const { box, agent } = await withPrivateFiles();
  for (const name of ['dist/app.js', 'node_modules/left-pad/index.js', 'server.log'])
    box.write(name, 'generated\n');
  await agent.write('tmp/probe.js');
  await script(box, agent, 'sleep 0.02; echo 1 > tmp/out.json');
  for (const command of [
    'rm -rf dist node_modules; echo > server.log',
    'rm -r tmp',
    'test -e nothing && rm dev.sqlite',
    'cp .env ../same && cp ../same .env',
    'echo DEBUG=1 >> .env',
    'mv dev.sqlite old.sqlite',
  ])
    expect(said(await agent.bash(command)), command).toEqual([]);
  expect(await agent.event('Stop')).toEqual({});
  expect(keptHolding(box, 'generated')).toEqual([]);
});

test("a file is no longer the agent's own once the person has edited it, nor because the agent has", async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.write('tmp/settings.json', '{}\n');
  await new Promise((resolve) => setTimeout(resolve, 20));
  box.write('tmp/settings.json', '{"token":"mine"}\n');
  await agent.bash('sleep 0.02; sed -i s/SQLite/sqlite/ dev.sqlite');
  expect((await agent.bash('rm -r tmp dev.sqlite')).after.systemMessage).toContain(
    'tmp/settings.json, dev.sqlite',
  );
});

test("a script cannot lose a .env file, and the person's own edit is not reported", async () => {
  const { box, join, agent } = await withPrivateFiles();
  box.write('apps/web/.env.local', 'API_KEY=first\n');
  const other = await join('other');
  box.write('apps/web/.env.local', 'API_KEY=second\n');
  expect(await script(box, agent, 'true')).toEqual({});

  await agent.before('Bash', { command: 'npm run setup' });
  box.write('apps/web/.env.local', 'API_KEY=\n');
  fs.rmSync(box.path('.env'));
  // Another agent's hook is the first to see it.
  expect(said(await other.bash('touch notes.txt'))).toEqual([]);
  await runOffered(box, (await agent.after('Bash', { command: 'npm run setup' })).systemMessage);
  expect([box.read('.env'), box.read('apps/web/.env.local')]).toEqual([ENV, 'API_KEY=second\n']);
});

test('a call that never reports back is told of when the turn ends', async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.before('Bash', { command: 'rm dev.sqlite' });
  fs.rmSync(box.path('dev.sqlite'));
  await runOffered(box, (await agent.event('Stop')).systemMessage);
  expect(box.read('dev.sqlite')).toContain('SQLite');
});

test('copies are private, follow a workspace that moves, and are found by path', async () => {
  const { box, agent } = await withPrivateFiles();
  await agent.bash('cp .env.example .env');
  for (const name of ['', ...keptHolding(box, 'orchid')])
    expect(fs.statSync(path.join(keptRoot(box), name)).mode & 0o077).toBe(0);
  expect((await box.cli(['changes', '--diff', '--raw'])).stdout).not.toContain('orchid');
  const moved = path.join(box.base, 'moved');
  fs.cpSync(box.root, moved, { recursive: true });
  fs.rmSync(box.root, { recursive: true });
  box.root = moved;
  expect((await box.cli(['undo', '.env', '--json'])).json).toMatchObject({
    restored: ['.env'],
    conflicts: [],
  });
  expect(box.read('.env')).toBe(ENV);
  expect((await box.cli(['uninstall', '--dry-run'])).stdout).toContain(keptRoot(box));
});

test("an undo follows no link, and an agent may not undo another's call", async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('data/users.csv', 'id,name\n');
  const { systemMessage } = (await agent.bash('rm -r data')).after;
  const as = (conversation) => ({ env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: conversation } });
  expect((await runOffered(box, systemMessage, as('other'))).stderr).toContain('not known to be yours');
  fs.symlinkSync(box.home, box.path('data'));
  expect((await runOffered(box, systemMessage)).code).toBe(1);
  expect(box.exists(path.join(box.home, 'users.csv'))).toBe(false);
  fs.unlinkSync(box.path('data'));
  await runOffered(box, systemMessage, as('main'));
  expect(box.read('data/users.csv')).toBe('id,name\n');
});

test.for([
  ['changes', '--forget', '.env'],
  ['history', 'forget', 'orchid-tundra-41'],
])('%s %s deletes the copies, and their undo says so', async (command) => {
  const { box, agent } = await withPrivateFiles();
  const { systemMessage } = (await agent.bash('cp .env.example .env')).after;
  expect((await box.cli([...command, '--yes'])).stdout).toContain('.env');
  expect(keptHolding(box, 'orchid')).toEqual([]);
  expect((await runOffered(box, `${systemMessage} --json`)).json.conflicts).toMatchObject([
    { reason: 'not-kept' },
  ]);
});

test("copies expire after changes.keep, a deleted workspace's too, but not a .env file's present version", async ({
  onTestFinished,
}) => {
  const { box, agent } = await withPrivateFiles({ changes: { keep: '2d' } });
  await agent.bash('rm dev.sqlite');
  const gone = await withPrivateFiles({ changes: { keep: '1d' } });
  fs.cpSync(keptRoot(gone.box), keptRoot(box), { recursive: true });
  onTestFinished(() => vi.useRealTimers());
  const startAfter = async (days) => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + days * 86_400_000 });
    await agent.event('SessionStart');
    return ['SQLite', 'orchid'].map((text) => keptHolding(box, text).length);
  };
  // The other workspace's baseline has both files.
  expect(await startAfter(1)).toEqual([2, 2]);
  expect(await startAfter(2)).toEqual([0, 1]);
});

test.for([
  ['is over 200 MB', (box) => fs.truncateSync(box.path('dev.sqlite'), 201 * MEGABYTE)],
  [
    'cannot be written',
    (box) => {
      fs.rmSync(keptRoot(box), { recursive: true });
      box.write(keptRoot(box), '');
    },
  ],
])("if the copy %s, the call passes only after the person's next prompt", async ([, prepare]) => {
  const { box, agent } = await withPrivateFiles();
  prepare(box);
  expect((await agent.bash('rm dev.sqlite')).refused).toContain('no copy could be kept: dev.sqlite');
  expect((await agent.bash('rm -f dev.sqlite')).refused).toContain('ask the person');
  await agent.event('UserPromptSubmit', { prompt: 'Yes, remove it' });
  const { after } = await agent.bash('rm dev.sqlite');
  expect([box.exists('dev.sqlite'), after.systemMessage]).toEqual([false, undefined]);
});

test('a copy that misses its deadline leaves nothing behind', async () => {
  const { box } = await withPrivateFiles();
  const late = () => writeCopy(keptRoot(box), box.root, { id: 'a'.repeat(12) }, [{ path: 'dev.sqlite' }], 0);
  const before = box.snapshot(keptRoot(box));
  expect(late).toThrow('too long');
  expect(box.snapshot(keptRoot(box))).toEqual(before);
});

test('a copy in format 1 can be restored, and one in a newer format is refused', async () => {
  const { box } = await withPrivateFiles();
  const folder = keptFolder(openRecord(box.guard()));
  const stored = JSON.parse(fs.readFileSync(new URL('../fixtures/kept-format-1.json', import.meta.url)));
  for (const [name, content] of Object.entries(stored)) box.write(path.join(folder, name), content);
  expect((await box.cli(['undo', '--change', '5f0c2a9be417'])).code).toBe(0);
  expect(box.snapshot('data')).toEqual({ latest: '-> users.csv', 'users.csv': 'id,name\n1,Ada\n' });
  expect(fs.statSync(box.path('data/users.csv')).mode & 0o777).toBe(0o640);

  box.write(path.join(folder, '5f0c2a9be417/copy.json'), { ...stored['5f0c2a9be417/copy.json'], format: 2 });
  expect((await box.cli(['undo', 'data', '--json'])).json.error.code).toBe('newer-format');
});
