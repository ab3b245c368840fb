import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { saveMarker } from '../../src/history/forgotten/markers.js';
import { sync } from '../../src/history/sync.js';
import { runHook } from '../../src/hooks/run.js';
import { doctor, init, pauseHooks, status } from '../../src/index.js';
import { leave } from '../../src/sessions/attendance.js';
import { enrol } from '../../src/spawn/environment.js';
import { scratch } from '../support/scratch.js';

const problems = (box, options) => status(box.guard(options)).problems;
/** File times are coarser than `Date`, so steps whose order matters are kept apart. */
const tick = () => setTimeout(12);
const line = (type, payload) => `${JSON.stringify({ timestamp: new Date().toISOString(), type, payload })}\n`;
const said = (role) =>
  line('response_item', { type: 'message', role, content: [{ type: 'text', text: 'Hello' }] });

async function wired(host = 'codex') {
  const box = scratch();
  await init(box.guard(), { hosts: [host] });
  // Leaves a clean result behind, which what follows must displace.
  expect(problems(box)).toEqual([]);
  return box;
}

/** Writes a transcript as Codex does. */
async function converse(box, { id = randomUUID(), roles = ['user', 'assistant'], ...header } = {}) {
  await tick();
  const text = line('session_meta', { id, cwd: box.root, ...header }) + roles.map(said).join('');
  const file = box.write(`${box.home}/.codex/sessions/2026/01/02/rollout-${id}.jsonl`, text);
  await tick();
  return { id, file };
}

function hear(box, id, { host = 'codex', env } = {}) {
  const payload = { hook_event_name: 'SessionStart', source: 'startup', session_id: id, cwd: box.root };
  return runHook(host, JSON.stringify(payload), { ...box.env, ...env });
}

test('status and doctor report a conversation that no hook told of, until a later one is heard', async () => {
  const box = await wired();
  await hear(box, 'earlier');
  await converse(box);
  const remedy = expect.stringMatching(/approve the hooks.*history sync/);
  expect(problems(box)).toMatchObject([{ code: 'client-unheard', remedy }]);
  expect(await doctor(box.guard())).toMatchObject([{ code: 'client-unheard', severity: 'fault', remedy }]);
  expect((await box.cli(['status'])).stdout).toMatch(/Codex held a conversation here .*"Hooks need review"/);

  await hear(box, 'another-client', { host: 'claude' });
  expect(problems(box)).toHaveLength(1);
  await hear(box, 'later');
  expect(problems(box)).toEqual([]);
});

test('a client that is not wired is reported until it is', async () => {
  const box = await wired('gemini');
  await converse(box);
  expect(problems(box)).toMatchObject([{ remedy: expect.stringContaining('init --host codex') }]);
  await init(box.guard(), { hosts: ['codex'] });
  expect(problems(box)).toEqual([]);
});

test('a conversation counts from its first reply, and for a week', async () => {
  const box = await wired();
  const { file } = await converse(box, { roles: ['user'] });
  expect(problems(box)).toEqual([]);
  fs.appendFileSync(file, said('assistant'));
  const inDays = (days) => ({ now: () => new Date(Date.now() + days * 86_400_000) });
  expect([6, 8].map((days) => problems(box, inDays(days)).length)).toEqual([1, 0]);
});

test('a variable that moves the transcripts is followed', async () => {
  const box = await wired();
  await converse(box);
  fs.renameSync(`${box.home}/.codex`, `${box.home}/moved`);
  expect(problems(box)).toEqual([]);
  expect(problems(box, { env: { ...box.env, CODEX_HOME: `${box.home}/moved` } })).toHaveLength(1);
});

async function underExec(box, during) {
  const { session } = await enrol(box.guard(), 'worker');
  await during();
  leave(box.guard(), 'worker', session);
}

const INNOCENT = {
  'that was heard': async (box) => {
    await hear(box, 'one');
    await converse(box, { id: 'one' });
  },
  "of another folder's": (box) => converse(box, { cwd: box.base }),
  "of a subagent's": (box) => converse(box, { parent_thread_id: 'main' }),
  'that was imported': async (box) => {
    await converse(box);
    await sync(box.guard());
  },
  'that was forgotten': async (box) => {
    const { id } = await converse(box);
    saveMarker(box.guard().workspace, { conversations: [`codex-${id}`] }, new Date());
  },
  'held during a pause': async (box) => {
    pauseHooks(box.guard(), true);
    await converse(box);
    expect(problems(box)).toEqual([]);
    pauseHooks(box.guard(), false);
  },
  'held under exec, by a name that was used again': async (box) => {
    await box.start();
    await underExec(box, () => converse(box));
    await tick();
    await underExec(box, async () => {
      await hear(box, 'one', { env: { SESSION_GUARD_AGENT: 'worker' } });
      await converse(box, { id: 'one' });
    });
  },
  'held under exec with no hook': async (box) => {
    await box.start();
    await underExec(box, () => converse(box));
    await underExec(box, tick);
  },
  'whose traces were deleted with the state': async (box) => {
    await hear(box, 'one');
    await converse(box, { id: 'one' });
    fs.rmSync(box.path('.session-guard/state'), { recursive: true });
    await init(box.guard());
  },
  'in a file that is no transcript': async (box) => fs.writeFileSync((await converse(box)).file, '\0{"type"'),
};

test.for(Object.keys(INNOCENT))('no alarm for a conversation %s, but one for the next', async (name) => {
  const box = await wired();
  await INNOCENT[name](box);
  expect(problems(box)).toEqual([]);
  await converse(box);
  expect(problems(box)).toMatchObject([{ code: 'client-unheard' }]);
});

test.for(['codex', 'gemini'])(
  'no alarm for one begun before init --host %s, though it goes on',
  async (host) => {
    const box = scratch({ config: {} });
    await box.start();
    const { file } = await converse(box);
    expect(problems(box)).toEqual([]);
    await init(box.guard(), { hosts: [host] });
    await tick();
    fs.appendFileSync(file, said('user') + said('assistant'));
    await converse(box, { cwd: box.base });
    expect(problems(box)).toEqual([]);
  },
);
