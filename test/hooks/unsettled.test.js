import fs from 'node:fs';
import { expect, test } from 'vitest';
import { doctor, ensure, fix, resume, start, status } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

async function changedBy(line) {
  const box = scratch();
  const id = await box.start();
  const agent = claudeAgent(box);
  box.write('change.sh', line.replaceAll('$S', `sessions/${id}`));
  expect((await agent.bash('sh change.sh')).after.systemMessage).toContain('outside session-guard');
  return { box, id, agent, asAgent: box.guard({ env: { CLAUDECODE: '1', CLAUDE_CODE_SESSION_ID: 'main' } }) };
}

const FLIP = `printf '{"status": "completed"}' > $S/metadata.json`;

test.each([
  [FLIP, 'status-changed'],
  [`printf '{"status": "closed", "end_reason": "idle"}' > $S/metadata.json`, 'status-changed'],
  ['rm $S/metadata.json', 'status-changed'],
  ['mv $S elsewhere', 'session-removed'],
])('after %s the problem stays, and no agent opens a session', async (line, code) => {
  const { box, id, agent, asAgent } = await changedBy(line);
  expect((await agent.bash('session-start mine')).refused).toContain('until a person has settled');
  expect((await agent.typed('session-start', 'mine')).decision).toBe('block');
  await expect(start(asAgent, 'mine')).rejects.toThrow(id);
  await expect(ensure(asAgent)).rejects.toThrow(id);
  await expect(resume(asAgent, id)).rejects.toThrow(id);
  expect(box.activeIds()).toEqual([]);
  expect(status(box.guard()).problems).toMatchObject([{ code, sessions: [id] }]);
  expect((await doctor(box.guard())).map((finding) => finding.code)).toContain(code);
});

test('the change is recorded once', async () => {
  const { box, id, agent } = await changedBy(FLIP);
  fs.utimesSync(box.path('sessions'), new Date(), new Date(Date.now() + 1000));
  await agent.bash('touch a');
  expect(box.events(id, 'status-changed')).toHaveLength(1);
});

test.each([
  ['doctor --fix', (guard) => fix(guard)],
  ['resume', (guard, id) => resume(guard, id)],
  ['start', (guard) => start(guard, 'theirs')],
])('a person settles it with %s', async (_name, settle) => {
  const { box, id, asAgent } = await changedBy(FLIP);
  await settle(box.guard({ actor: { kind: 'person', via: 'terminal' } }), id);
  expect(status(box.guard()).problems).toEqual([]);
  expect((await ensure(asAgent)).session.status).toBe('active');
});
