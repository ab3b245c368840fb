import { describe, expect, test } from 'vitest';
import { closeout, doctor, list, pause, resume, start, stats, status } from '../../src/index.js';
import { closeIfIdle } from '../../src/lifecycle/idle.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

const person = { kind: 'person', via: 'terminal' };
const HOUR = 3_600_000;
const ATTENDED = { CLAUDE_CODE_SESSION_ATTENDED: '1' };

test('a paused session is sound, outlasts idleness, and its pause is not counted as work', async () => {
  const box = scratch();
  const began = Date.now();
  const at = (hours) => box.guard({ actor: person, now: () => new Date(began + hours * HOUR) });
  const { id } = (await start(at(0), 'refactor')).session;
  expect(await pause(at(1))).toMatchObject({ paused: true, session: { id, status: 'paused' } });
  expect(await pause(at(2), { id })).toMatchObject({ paused: false });
  expect(await closeIfIdle(at(1000))).toBeUndefined();
  expect(list(at(1000)).map((session) => session.status)).toEqual(['paused']);
  expect((await doctor(at(1000))).filter(({ sessions }) => sessions?.includes(id))).toEqual([]);
  expect(status(at(1000)).advice).toContainEqual(
    expect.objectContaining({ command: `session-guard resume ${id}` }),
  );
  expect(stats(at(1000)).perSession).toMatchObject([{ outcome: 'paused', lengthMs: HOUR }]);

  await resume(at(1000), id);
  await pause(at(1002));
  expect(await closeout(at(2000), { id })).toMatchObject({
    ended: true,
    backup: expect.stringContaining(id),
  });
  expect(stats(at(2000)).perSession).toMatchObject([{ outcome: 'closeout', lengthMs: 3 * HOUR }]);
  await expect(pause(at(2000), { id })).rejects.toMatchObject({ code: 'conflict' });
});

test('a refused start offers pause to a person, and not to an agent', async () => {
  const box = scratch();
  await box.start();
  const agent = claudeAgent(box, { env: ATTENDED });
  expect((await agent.typed('session-start', 'urgent')).reason).toContain('/session-pause');
  expect((await agent.bash('session-start urgent')).refused).not.toContain('pause');
  expect((await agent.typed('session-pause')).systemMessage).toContain('Paused');
  expect(box.activeIds()).toEqual([]);
});

describe("a person's session", () => {
  test('is not paused by a subagent, an unattended agent or an unattended slash command', async () => {
    const box = scratch();
    const id = await box.start();
    expect(
      (await claudeAgent(box, { id: 'sub', env: ATTENDED }).bash('session-guard pause')).refused,
    ).toContain('A subagent may not pause');
    expect((await claudeAgent(box).bash('session-guard pause')).refused).toContain('did not start');
    expect((await claudeAgent(box).typed('session-pause')).decision).toBe('block');
    expect(box.activeIds()).toEqual([id]);
  });

  test('is paused by an agent after a dialog, whose yes does not cover a closeout', async () => {
    const box = scratch();
    const id = await box.start();
    const agent = claudeAgent(box, { env: ATTENDED });
    box.write('end.sh', 'session-guard closeout');
    const { before, ran } = await agent.bash('sh ./end.sh; session-guard pause');
    expect(before.permissionDecisionReason).toContain('asks to pause');
    expect(ran.stderr).toContain('may not close out');
    expect(list(box.guard())).toMatchObject([{ id, status: 'paused' }]);
    expect(box.events(id, 'approved')).toHaveLength(1);
  });
});

test('log shows its bookkeeping only when asked', async () => {
  const box = scratch();
  await box.start();
  await claudeAgent(box).event('Stop', { last_assistant_message: 'Done.' });
  const [plain, all, json] = await Promise.all(
    [[], ['--all'], ['--json']].map((flags) => box.cli(['log', ...flags])),
  );
  expect(plain.stdout).toContain('joined');
  expect(plain.stdout).not.toContain('history-');
  expect(all.stdout).toContain('history-saved');
  expect(json.json.events.map(({ type }) => type)).toContain('history-saved');
});

test('log names both agents of a contested file by their short names', async () => {
  const box = scratch();
  const id = await box.start();
  const event = { at: new Date().toISOString(), type: 'contested', path: 'cart.js' };
  const [agent, reason] = [
    'codex-01a2d65b-78c0-7c93-8caa-9dd963342b2f',
    'claude-954e5f38-df0a-40f2-beb1-fc6f2d2cbf0f',
  ];
  box.write(`sessions/${id}/events.jsonl`, `${JSON.stringify({ ...event, agent, reason })}\n`);
  expect((await box.cli(['log'])).stdout).toContain(
    'codex-63342b2f  contested  cart.js (just written by claude-2d2cbf0f)',
  );
});
