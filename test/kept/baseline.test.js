// Ignored files that a script destroys without naming them.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { expect, test } from 'vitest';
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
