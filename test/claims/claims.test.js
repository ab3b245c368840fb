import { expect, test } from 'vitest';
import { claim, listClaims } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

async function twoSubagents() {
  const box = scratch();
  const id = await box.start();
  const [a, b] = [claudeAgent(box, { id: 'a' }), claudeAgent(box, { id: 'b' })];
  await a.bash("session-guard claim 'src/**' --reason 'moving to tokens'");
  return { box, id, a, b };
}

test("a claim is the subagent's that ran the command, and refuses everyone else with holder, reason and expiry", async () => {
  const { box, a, b } = await twoSubagents();
  const [held] = (await box.cli(['claims', '--json'])).json.claims;
  expect(held).toMatchObject({ glob: 'src/**', holder: a.id });
  expect((await a.write('src/auth.ts')).refused).toBeUndefined();
  expect((await b.write('docs/auth.md')).refused).toBeUndefined();
  for (const { refused } of [
    await b.write('src/auth.ts'),
    await claudeAgent(box).write('src/new.ts'),
    await b.bash('rm -r src'),
  ]) {
    expect(refused).toMatch(new RegExp(`${a.id}.*moving to tokens.*${held.expiresAt}`));
  }
  expect((await b.bash('session-guard claim src/auth.ts')).ran.code).toBe(1);
  await b.bash("session-guard release 'src/**'");
  expect(listClaims(box.guard())).toHaveLength(1);
});

test.each([
  ['release', ({ a }) => a.bash('session-guard release')],
  ["a person's release", ({ box }) => box.cli(['release', 'src/**'])],
  [
    'its agent, even one that comes back',
    async ({ a }) => [await a.event('SubagentStop'), await a.event('SubagentStart')],
  ],
  ['the session', async ({ box, id }) => [await box.cli(['closeout', id]), await box.start('next')]],
])('a claim ends with %s', async (_name, end) => {
  const story = await twoSubagents();
  await end(story);
  expect((await story.b.write('src/auth.ts')).refused).toBeUndefined();
});

test('a claim ends with its time', async () => {
  const { box } = await twoSubagents();
  const inMinutes = (minutes) =>
    listClaims(box.guard({ now: () => new Date(Date.now() + minutes * 60_000) }));
  expect([inMinutes(25).length, inMinutes(31).length]).toEqual([1, 0]);
});

test('under exec a claim belongs to --agent, and ends with the process', async () => {
  const box = scratch();
  await box.start();
  box.write('sub/keep', '');
  const ran = await box.cli(
    ['exec', '--agent', 'reviewer', '--', 'session-guard', 'claim', '--json', 'a.ts'],
    { cwd: 'sub' },
  );
  expect(ran.json.claims).toMatchObject([{ glob: 'sub/a.ts', holder: 'reviewer' }]);
  expect(listClaims(box.guard())).toEqual([]);
});

test('of 16 racing claims on one path, one wins', async () => {
  const box = scratch();
  await box.start();
  const race = Array.from({ length: 16 }, (_, n) =>
    box.cli(['claim', 'a.ts'], { env: { SESSION_GUARD_AGENT: `agent-${n}` } }),
  );
  const codes = (await Promise.all(race)).map(({ code }) => code);
  expect(codes.toSorted()).toEqual([0, ...Array(15).fill(1)]);
  expect(listClaims(box.guard())).toMatchObject([{ holder: `agent-${codes.indexOf(0)}` }]);
});

test('of 16 racing subagents, whose shells look alike, the one that is told it won holds the claim', async () => {
  const box = scratch();
  await box.start();
  const agents = Array.from({ length: 16 }, (_, n) => claudeAgent(box, { id: `s${n}` }));
  const results = await Promise.all(agents.map((agent) => agent.bash('session-guard claim a.ts')));
  const winners = agents.filter((_, n) => results[n].ran?.code === 0).map(({ id }) => id);
  expect(listClaims(box.guard()).map(({ holder }) => holder)).toEqual(winners);
  expect(winners).toHaveLength(1);
});

test.each([
  [['a'], { ttl: '10' }, '--ttl'],
  [['../elsewhere'], {}, 'outside the workspace'],
  [[''], {}, 'empty'],
])('claiming %j with %j is a usage error', async (globs, options, cause) => {
  const box = scratch();
  await box.start();
  await expect(claim(box.guard(), globs, options)).rejects.toMatchObject({
    code: 'usage',
    message: expect.stringContaining(cause),
  });
});

test('with no claim, an agent is told of a live one that just wrote the file, and is not blocked', async () => {
  const box = scratch();
  await box.start();
  const [a, b] = [claudeAgent(box, { id: 'a' }), claudeAgent(box, { id: 'b' })];
  await a.write('src/app.ts');
  expect((await a.write('src/app.ts')).before).toEqual({});
  expect((await b.write('src/app.ts')).before).toEqual({ additionalContext: expect.stringContaining(a.id) });
  await b.event('SubagentStop');
  expect((await a.write('src/app.ts')).before).toEqual({});
});

test('a folder with a dot in its name is not taken for a file', async () => {
  const box = scratch();
  await box.start();
  const [first, second] = ['first', 'second'].map((conversation) => claudeAgent(box, { conversation }));
  await first.bash('session-guard claim packages/socket.io');
  expect((await second.bash("session-guard claim '**/*.ts'")).ran.code).toBe(0);
  // The folder did not exist, so both claims were granted. One of the two can still write there.
  expect((await first.write('packages/socket.io/index.ts')).refused).toBeUndefined();
  expect((await second.write('packages/socket.io/index.ts')).refused).toContain('is claimed by');
  expect((await second.bash("session-guard claim '**/*.js'")).ran.code).toBe(1);
});

test('a recent writer whose turn is over is said to be idle', async () => {
  const box = scratch({ config: { changes: false } });
  await box.start();
  const [first, second] = ['first', 'second'].map((conversation) => claudeAgent(box, { conversation }));
  await first.write('a.js');
  await first.event('Stop');
  expect((await second.write('a.js')).before.additionalContext).toContain('and is idle now');
});

test("a secret in a claim's reason is masked in the refusal", async () => {
  const box = scratch();
  await box.start();
  await box.cli(['claim', 'db', '--reason', 'migrating with DB_PASSWORD=tr0ub4dor-xq7']);
  const { refused } = await claudeAgent(box).write('db/schema.sql');
  expect(refused).toContain('migrating with DB_PASSWORD=');
  expect(refused).not.toContain('tr0ub4dor');
});
