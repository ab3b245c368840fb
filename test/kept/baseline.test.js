// Ignored files that a script destroys without naming them.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { openRecord } from '../../src/changes/open.js';
import { unrecordedFiles } from '../../src/kept/at-risk.js';
import { keptFolder } from '../../src/kept/store.js';
import { project } from '../protect/team.js';
import { ENV, keptHolding, MEGABYTE, runOffered, script, withPrivateFiles } from './support.js';

const bytesOf = (box, name) => fs.readFileSync(box.path(name), 'latin1');
const nextTurn = async (agent) => [
  await agent.event('Stop'),
  await agent.event('UserPromptSubmit', { prompt: 'Go on' }),
];

/** More uploads than are checked around each command. */
async function withUploads() {
  const made = await withPrivateFiles();
  for (let index = 100; index < 160; index++) made.box.write(`data/uploads/${index}.png`, randomBytes(64));
  await nextTurn(made.agent);
  return made;
}

test.for([
  ['gzip dev.sqlite', 'dev.sqlite'],
  ['rm dev.sqlite; echo empty > dev.sqlite', 'dev.sqlite'],
  ['git clean -fdxq -e .session-guard', '.env, dev.sqlite, data/uploads/100.png'],
])("after a script's `%s`, one command brings back every byte", async ([command, names]) => {
  const { box, agent } = await withUploads();
  const files = () => [box.read('.env'), bytesOf(box, 'dev.sqlite'), box.snapshot('data')];
  const before = files();
  const { systemMessage } = await script(box, agent, command);
  expect(systemMessage).toContain(
    `a call by claude-main removed or overwrote files that git cannot bring back: ${names}`,
  );
  expect((await box.cli(['status'])).stdout).toContain(/session-guard undo .*/.exec(systemMessage)[0]);
  expect((await runOffered(box, systemMessage)).code).toBe(0);
  expect(files()).toEqual(before);
  expect(await nextTurn(agent)).toEqual([{}, {}]);
});

test.for(['Stop', 'UserPromptSubmit'])(
  'one of many files is reported when the turn ends with %s',
  async (event) => {
    const { box, agent } = await withUploads();
    const before = bytesOf(box, 'data/uploads/159.png');
    expect(await script(box, agent, 'rm data/uploads/159.png')).toEqual({});
    const { systemMessage } = await agent.event(event, { prompt: 'Go on' });
    expect(systemMessage).toMatch(/during a turn of claude-main, .*: data\/uploads\/159.png\n/);
    await runOffered(box, systemMessage);
    expect(bytesOf(box, 'data/uploads/159.png')).toBe(before);
  },
);

test('a database that is rewritten in place is not reported, and `undo <path>` brings it back', async () => {
  const { box, agent } = await withPrivateFiles();
  const before = bytesOf(box, 'dev.sqlite');
  expect(await script(box, agent, 'head -c 5000 /dev/zero > dev.sqlite')).toEqual({});
  expect(await nextTurn(agent)).toEqual([{}, {}]);
  await box.cli(['undo', 'dev.sqlite']);
  expect(bytesOf(box, 'dev.sqlite')).toBe(before);
});

test("renames, the agent's own output, named removals and the person's between turns get no notice from the baseline", async () => {
  const { box, agent } = await withUploads();
  await script(box, agent, 'sleep 0.02; mkdir tmp; echo 1 > tmp/probe.json');
  box.write('data/app.db-wal', 'pages');
  await nextTurn(agent);
  expect(await script(box, agent, 'rm -r tmp data/app.db-wal; mv dev.sqlite data/old.db')).toEqual({});
  expect((await agent.bash('rm data/uploads/159.png')).after.systemMessage.match(/--change/g)).toHaveLength(
    1,
  );
  expect(await agent.event('Stop')).toEqual({});
  fs.rmSync(box.path('data'), { recursive: true });
  expect(await agent.event('UserPromptSubmit', { prompt: 'Go on' })).toEqual({});
  expect(await agent.event('Stop')).toEqual({});
});

test('an unchanged file is copied once, and a forgotten one is not copied again', async () => {
  const { box, agent } = await withPrivateFiles();
  await nextTurn(agent);
  expect(keptHolding(box, 'SQLite')).toHaveLength(1);
  await box.cli(['changes', '--forget', 'dev.sqlite', '--yes']);
  await nextTurn(agent);
  expect(keptHolding(box, 'SQLite')).toEqual([]);
});

test.for(['true', 'git init --quiet'])(
  'copies outlive a script that deletes .git and runs `%s`',
  async (then) => {
    const { box, agent } = await withPrivateFiles();
    const { systemMessage } = (await agent.bash('rm dev.sqlite')).after;
    await box.sh(`rm -rf .git .env; ${then}`);
    expect((await runOffered(box, systemMessage)).code).toBe(0);
    await nextTurn(agent);
    await box.cli(['undo', '.env']);
    expect([box.exists('dev.sqlite'), box.read('.env')]).toEqual([true, ENV]);
  },
);

test('a file that is renamed and then destroyed comes back under its new name', async () => {
  const { box, agent } = await withPrivateFiles();
  const before = bytesOf(box, 'dev.sqlite');
  await agent.bash('mv dev.sqlite old.sqlite');
  await runOffered(box, (await script(box, agent, 'rm old.sqlite')).systemMessage);
  expect(bytesOf(box, 'old.sqlite')).toBe(before);
});

test('an untracked file over 10 MB comes back after a script, with the recorded files beside it', async () => {
  const { box, agent } = await withPrivateFiles();
  const video = randomBytes(11 * MEGABYTE);
  await agent.event('Stop');
  box.write('media/demo.mp4', video);
  box.write('media/notes.txt', 'Cut the intro\n');
  await agent.event('UserPromptSubmit', { prompt: 'Tidy up' });
  const { systemMessage } = await script(box, agent, 'rm -r media');
  expect(systemMessage).not.toContain('No copy was kept');
  expect((await runOffered(box, systemMessage)).code).toBe(0);
  expect([fs.readFileSync(box.path('media/demo.mp4')).equals(video), box.exists('media/notes.txt')]).toEqual([
    true,
    true,
  ]);
});

test('builds, test runs and servers come and go in silence, and `undo <path>` still works', async () => {
  const { box, agent } = await withPrivateFiles();
  const output = [
    'tmp/run-1/out.json',
    'test.db',
    'nohup.out',
    'log/development.txt',
    'lib/old.js',
    'junit.xml',
  ];
  output.push(
    'public/assets/index-B4x9aQ1z.css',
    'ext.cpython-312.so',
    'env/pyvenv.cfg',
    'env/site/six.py',
    'server',
  );
  box.write('.git/info/exclude', output.join('\n').replace(/^env.*/gm, 'env'));
  for (const name of output) box.write(name, 'Made by a tool\n');
  fs.chmodSync(box.path('server'), 0o755);
  await nextTurn(agent);
  expect(await script(box, agent, `rm ${output.join(' ')}`)).toEqual({});
  expect(await nextTurn(agent)).toEqual([{}, {}]);
  await box.cli(['undo', 'tmp/run-1/out.json']);
  expect(box.read('tmp/run-1/out.json')).toBe('Made by a tool\n');
});

test('a database that changes in every turn keeps its first version of the day and its last few', async () => {
  const { box, agent } = await withPrivateFiles();
  for (let turn = 1; turn <= 7; turn++) {
    fs.appendFileSync(box.path('dev.sqlite'), `row ${turn}`);
    await nextTurn(agent);
  }
  // Midnight may come between two turns.
  expect(keptHolding(box, 'SQLite').length).toBeOneOf([4, 5]);
  expect(keptHolding(box, 'row 1')).toHaveLength(keptHolding(box, 'SQLite').length - 1);
});

test.for([
  ['dev.sqlite', 'sleep 0.02; rm dev.sqlite; head -c 5000 /dev/zero > dev.sqlite'],
  ['data/config.local.json', 'echo \'{"token": "replace-me-please"}\' > data/config.local.json'],
  ['data/server.key', 'echo a-new-and-longer-key > data/server.key'],
])('%s is reported when a script makes it afresh at much the same size', async ([name, command]) => {
  const { box, agent } = await withPrivateFiles();
  box.write('data/config.local.json', '{"token": "orchid-tundra"}\n');
  box.write('data/server.key', 'the-only-key\n');
  await nextTurn(agent);
  const before = bytesOf(box, name);
  await runOffered(box, (await script(box, agent, command)).systemMessage);
  expect(bytesOf(box, name)).toBe(before);
});

test.for(['notes.sqlite', 'data/uploads/scan.pdf'])(
  '%s, which the person adds in mid-turn, is kept',
  async (name) => {
    const { box, agent } = await withPrivateFiles();
    box.write('data/uploads/logo.png', 'An earlier upload');
    await nextTurn(agent);
    await script(box, agent, 'true');
    // File times come from a coarse clock.
    await box.sh(`sleep 0.02; echo Precious > ${name}`);
    await runOffered(box, (await script(box, agent, `rm ${name}`)).systemMessage);
    expect(box.read(name)).toBe('Precious\n');
  },
);

test('a database beside a data set of too many files is kept', async () => {
  const { box, agent } = await withPrivateFiles();
  for (let index = 0; index <= 1000; index++) box.write(`data/images/${index}.png`, '');
  box.write('data/labels.sqlite', 'Labels');
  await nextTurn(agent);
  await runOffered(box, (await script(box, agent, 'rm -r data')).systemMessage);
  expect(box.snapshot('data')).toEqual({ 'labels.sqlite': 'Labels' });
});

test('`status` does not list a file that was restored and then edited, or one whose copy was forgotten', async () => {
  const { box, agent } = await withPrivateFiles();
  await runOffered(box, (await agent.bash('rm .env')).after.systemMessage);
  box.write('.env', `${ENV}DEBUG=1\n`);
  await agent.bash('rm dev.sqlite');
  await box.cli(['changes', '--forget', 'dev.sqlite', '--yes']);
  expect((await box.cli(['status', '--json'])).json.destroyed).toEqual([]);
});

test('a baseline of format 1, and a version that has left it, can be restored', async () => {
  const { box, join } = project();
  const agent = await join('main');
  const stored = JSON.parse(fs.readFileSync(new URL('../fixtures/baseline-format-1.json', import.meta.url)));
  for (const [name, content] of Object.entries(stored))
    box.write(`${keptFolder(openRecord(box.guard()))}/${name}`, content);
  await agent.event('Stop');
  await box.cli(['undo', '.env', 'dev.sqlite', 'old.sqlite']);
  expect(['.env', 'dev.sqlite', 'old.sqlite'].map((name) => box.read(name))).toEqual([
    'PORT=4000\n',
    'Rows of today\n',
    'Rows of the first day\n',
  ]);
});

test("a server's rewrite of its own data file is not reported", async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('data/local-store.json', '{"visits": 1}\n');
  await nextTurn(agent);
  expect(await script(box, agent, 'echo \'{"visits": 2}\' > data/local-store.json')).toEqual({});
});

test('a script that only tidies the white space of .env is not reported', async () => {
  const { box, agent } = await withPrivateFiles();
  expect(await script(box, agent, "tr -d '\\r' < .env | sed 's/$/ /' > ../tidy; cat ../tidy > .env")).toEqual(
    {},
  );
});

test("a database that a script puts back as it was is not reported, and stays the person's", async () => {
  const { box, agent } = await withPrivateFiles();
  expect(
    await script(box, agent, 'sleep 0.02; cp dev.sqlite ../saved; rm dev.sqlite; cp ../saved dev.sqlite'),
  ).toEqual({});
  expect((await agent.bash('rm dev.sqlite')).after.systemMessage).toContain('dev.sqlite');
});

test('the ignored files of a worktree that a script removes come back in the present checkout', async () => {
  const { box, join, agent } = await withPrivateFiles();
  box.git('worktree', 'add', '--quiet', '../side');
  box.write('../side/.env', ENV);
  box.write('../side/trial.sqlite', 'Results');
  await (await join('side', { cwd: box.path('../side') })).event('Stop');
  const { systemMessage } = await script(box, agent, 'sleep 0.02; git worktree remove ../side');
  expect(systemMessage).toContain('cannot bring back: trial.sqlite\n');
  await runOffered(box, systemMessage);
  expect(box.read('trial.sqlite')).toBe('Results');
});

test('a file that appears just after the scan at a prompt is left to the record', async () => {
  const { box, agent } = await withPrivateFiles();
  box.write('src/late.js', 'export const late = true;\n');
  box.write('late.sqlite', 'rows');
  expect(unrecordedFiles({}, openRecord(box.guard()), 1000).filter((name) => name.includes('late'))).toEqual([
    'late.sqlite',
  ]);
  expect(await nextTurn(agent)).toEqual([{}, {}]);
});

test('a copy that was dated by a wrong clock does not outrank a later recorded change', async () => {
  const { box, agent } = await withPrivateFiles();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  await agent.bash('rm dev.sqlite').finally(() => vi.useRealTimers());
  await script(box, agent, 'sed -i /sqlite/d .gitignore');
  await script(box, agent, 'echo one > dev.sqlite');
  await script(box, agent, 'echo two > dev.sqlite');
  expect((await box.cli(['undo', 'dev.sqlite'])).code).toBe(0);
  expect(box.read('dev.sqlite')).toBe('one\n');
});
