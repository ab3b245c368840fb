// The server is killed, stopped, kept busy and upgraded, and its workspace goes away, all in the middle of a call.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { changes } from '../../src/index.js';
import { effort } from '../support/effort.js';
import { claudeAgent } from '../support/hook.js';
import { PACKAGE } from '../support/scratch.js';
import { eventually, exitOf, REFUSED, REMOVAL, runningServers, served } from './support.js';

/** Each makes one call through `agent`, once `arm()` has been called, and checks that it took effect exactly once. */
const CALLS = {
  async start({ box, id, agent }, round, arm) {
    const starting = agent({ conversation: `new${round}` });
    arm();
    expect((await starting.event('SessionStart')).additionalContext).toContain(id);
    expect(box.events(id, 'joined').filter((event) => event.agent === starting.id)).toHaveLength(1);
  },

  async departure({ box, id, agent }, round, arm) {
    const ending = agent({ conversation: `old${round}` });
    await ending.event('SessionStart');
    arm();
    await ending.event('SessionEnd');
    expect(box.events(id, 'left').filter((event) => event.agent === ending.id)).toHaveLength(1);
  },

  async redirect({ box, id, agent }, round, arm) {
    arm();
    const { file } = await agent().write(`artifacts/${round}.md`);
    expect(file).toBe(box.path(`sessions/${id}/artifacts/${round}.md`));
    expect(box.events(id, 'redirected')).toHaveLength(round);
  },

  async refusal({ box, id, agent }, round, arm) {
    const file_path = box.path(`sessions/session-${round}/metadata.json`);
    arm();
    expect(await agent().before('Write', { file_path, content: '{}' })).toMatchObject(REFUSED);
    expect(box.events(id, 'refused')).toHaveLength(round);
  },

  async write({ box, id, agent }, round, arm) {
    const [name, writer] = [`src/${round}.js`, agent()];
    const input = { file_path: box.path(name), content: `${round}\n` };
    await writer.before('Write', input);
    box.write(name, input.content);
    arm();
    expect(await writer.after('Write', input)).toEqual({});
    await claudeAgent(box).event('Stop');
    expect(box.events(id, 'wrote').filter(({ path }) => path === name)).toHaveLength(1);
    expect(changes(box.guard(), { paths: [name] })).toMatchObject([
      { agent: 'claude-main', certainty: 'named' },
    ]);
  },

  async command({ box, agent }, round, arm) {
    const [name, runner] = [`made-${round}.txt`, agent()];
    await runner.before('Bash', { command: 'make' });
    box.write(name, `${round}\n`);
    arm();
    expect(await runner.after('Bash', { command: 'make' })).toEqual({});
    await claudeAgent(box).event('Stop');
    expect(changes(box.guard(), { paths: [name] })).toMatchObject([
      { agent: 'claude-main', certainty: 'observed' },
    ]);
  },
};

describe.each(effort({ brief: ['write'], full: Object.keys(CALLS) }))(
  'the hook of a %s takes effect once',
  (name) => {
    test('wherever the server is killed', { timeout: 600_000 }, async () => {
      const setting = await served();
      await claudeAgent(setting.box).event('SessionStart');
      const step = effort({ brief: 100, full: 1 });
      let round = 0;
      for (let write = 1, wasKilled = true; wasKilled && write < 100; write += step) {
        const server = await setting.interruptible('SIGKILL');
        await CALLS[name](setting, ++round, () => server.arm(write));
        wasKilled = server.isReached();
        expect(wasKilled || write > 1).toBe(true);
        await setting.pid();
      }
    });
  },
);

test('a server that is stopped in mid-call is killed, so that it cannot finish the call later', async () => {
  const setting = await served();
  await claudeAgent(setting.box).event('SessionStart');
  const server = await setting.interruptible('SIGSTOP');
  await CALLS.write(setting, 1, server.arm);
  expect(await server.done).toMatchObject({ signal: 'SIGKILL' });
  await eventually(async () => expect(runningServers(setting.box)).toEqual([await setting.pid()]));
});

test('a stopped server holds up no call, however large, and is replaced', { timeout: 60_000 }, async () => {
  const { box, id, agent, pid, interruptible, endpointFile } = await served();
  const server = await interruptible();
  server.child.kill('SIGSTOP');
  // As it will be in a few seconds, since a stopped server does not touch it.
  fs.utimesSync(endpointFile(), 1e9, 1e9);
  const { file } = await agent().write('artifacts/big.txt', 'x'.repeat(200_000));
  expect([file, await pid()]).toEqual([
    expect.stringContaining(id),
    expect.not.toBeOneOf([server.child.pid]),
  ]);
  server.child.kill('SIGCONT');
  expect(await server.done).toMatchObject({ code: 0 });
  expect([box.events(id, 'wrote').length, runningServers(box)]).toEqual([1, [await pid()]]);
});

test('a slow call keeps its server, and a call that would wait for it runs in its own process', async () => {
  const { box, id, agent, interruptible, ownProcesses } = await served();
  const server = await interruptible();
  server.arm();
  const slow = agent({ conversation: 'slow' }).event('SessionStart');
  await server.reached();
  const file_path = box.path('sessions/other/metadata.json');
  expect(await agent().before('Write', { file_path, content: '{}' })).toMatchObject(REFUSED);
  // Longer than a caller waits for a silent server.
  await sleep(1000);
  server.release();
  expect((await slow).additionalContext).toContain(id);
  await agent().event('Stop');
  expect([ownProcesses(), box.events(id, 'refused').length]).toEqual([1, 1]);
  expect(runningServers(box)).toEqual([server.child.pid]);
});

test('after an upgrade the call under way is finished, and the next one runs the new code', async () => {
  const { box, agent, pid, interruptible, usePackage } = await served();
  const folder = `${box.base}/package`;
  const install = (reword) => {
    fs.rmSync(folder, { recursive: true, force: true });
    for (const name of ['package.json', 'dist/hook.cjs', 'dist/server.cjs', 'dist/handler.cjs'])
      box.write(`${folder}/${name}`, reword(fs.readFileSync(`${PACKAGE}/${name}`, 'utf8')));
  };
  install((text) => text);
  usePackage(folder);
  const server = await interruptible('', folder);
  server.arm();
  const call = agent().before('Bash', REMOVAL);
  await server.reached();
  install((text) => text.replaceAll('remove or move', 'upgraded words'));
  server.release();
  expect((await call).permissionDecisionReason).toContain('remove or move');
  expect((await agent().before('Bash', REMOVAL)).permissionDecisionReason).toContain('upgraded words');
  expect(await server.done).toMatchObject({ code: 0 });
  await eventually(async () => expect(runningServers(box)).toEqual([await pid()]));
});

test.each(['moved', 'deleted'])('a server whose workspace is %s answers its call and exits', async (how) => {
  const { box, agent, interruptible, pid } = await served();
  await claudeAgent(box).event('SessionStart');
  const server = await interruptible();
  server.arm();
  const call = agent().before('Bash', REMOVAL);
  await server.reached();
  if (how === 'moved') fs.renameSync(box.root, `${box.root}-moved`);
  else fs.rmSync(box.root, { recursive: true });
  server.release();
  expect(await call).toMatchObject(REFUSED);
  expect(await server.done).toMatchObject({ code: 0 });
  expect(runningServers(box)).toEqual([]);
  if (how === 'deleted') return;
  box.root += '-moved';
  expect(await agent().before('Bash', REMOVAL)).toMatchObject(REFUSED);
  expect(await pid()).not.toBe(server.child.pid);
});

test('a server exits when its endpoint file is removed', async () => {
  const { warm, endpointFile } = await served();
  const pid = await warm();
  fs.rmSync(endpointFile());
  await exitOf(pid);
});

test('many first calls at once leave one server', { timeout: 120_000 }, async () => {
  const { box, id, agent, pid } = await served();
  const agents = Array.from({ length: effort({ brief: 4, full: 20 }) }, (_, index) =>
    agent({ conversation: `c${index}` }),
  );
  const answers = await Promise.all(agents.map((one) => one.before('Bash', REMOVAL)));
  expect(answers).toMatchObject(agents.map(() => REFUSED));
  expect(box.events(id, 'refused')).toHaveLength(agents.length);
  await eventually(async () => expect(runningServers(box)).toEqual([await pid()]));
});
