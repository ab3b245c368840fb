// A kill or a full disk at each step of keeping a copy, of closing it and of restoring from it.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { undo } from '../../src/kept/operations.js';
import { intercepting, systemError } from '../faults/intercept.js';
import { effort } from '../support/effort.js';
import { keptRoot, withPrivateFiles } from './support.js';

const COMMAND = { command: 'rm dev.sqlite && cp .env.example .env' };
const FILES = ['dev.sqlite', '.env'];
const STRIDE = effort({ brief: 7, full: 1 });

/** From the step on, a full disk takes no more bytes, and a killed process does nothing at all. */
async function failingAt(root, step, fault, work) {
  let seen = 0;
  const onCall = (call, proceed) => {
    if (call.kind !== 'look' && call.kind !== 'read') seen++;
    const takesRoom = /write|append|mkdir|symlink|fsync/i.test(call.name);
    if (seen > step && (fault === 'kill' || takesRoom))
      throw systemError(fault === 'kill' ? 'EIO' : 'ENOSPC', call);
    return proceed();
  };
  const result = await intercepting(root, onCall, work).catch(() => undefined);
  return { result, wasHit: seen > step };
}

const contents = (box) => FILES.map((name) => box.exists(name) && fs.readFileSync(box.path(name), 'latin1'));
const destroy = (box) => box.sh(COMMAND.command);

/** Runs `round` for each step until one has none left to fail, and checks that there were several. */
async function eachStep(round) {
  let step = 0;
  while (await round(step)) step += STRIDE;
  expect(step).toBeGreaterThan(STRIDE);
}

test.for(['kill', 'full disk'])(
  '%s before a call: it is stopped, or its files can be restored',
  async (fault) => {
    const { box, agent } = await withPrivateFiles();
    const original = contents(box);
    await eachStep(async (step) => {
      await agent.event('UserPromptSubmit', { prompt: 'Start afresh' });
      const { result, wasHit } = await failingAt(keptRoot(box), step, fault, () =>
        agent.before('Bash', COMMAND),
      );
      if (result.permissionDecision !== 'deny') {
        await destroy(box);
        await agent.after('Bash', COMMAND);
        await undo(box.guard(), { paths: FILES });
      }
      expect(contents(box), `step ${step}`).toEqual(original);
      // So that the next round is not a repeat of a stopped call.
      fs.rmSync(box.path('.session-guard/state'), { recursive: true });
      return wasHit;
    });
  },
);

test.for(['kill', 'full disk'])('%s after a call: its files can be restored', async (fault) => {
  const { box, agent } = await withPrivateFiles();
  const original = contents(box);
  await eachStep(async (step) => {
    await agent.before('Bash', COMMAND);
    await destroy(box);
    const { wasHit } = await failingAt(keptRoot(box), step, fault, () => agent.after('Bash', COMMAND));
    await undo(box.guard(), { paths: FILES });
    expect(contents(box), `step ${step}`).toEqual(original);
    await agent.event('Stop');
    return wasHit;
  });
});

test.for(['kill', 'full disk'])(
  '%s in an undo: each file is whole, and a second run finishes',
  async (fault) => {
    const { box, agent } = await withPrivateFiles();
    const original = contents(box);
    const [, change] = /--change (\w+)/.exec((await agent.bash(COMMAND.command)).after.systemMessage);
    const destroyed = contents(box);
    await eachStep(async (step) => {
      const { wasHit } = await failingAt(box.base, step, fault, () => undo(box.guard(), { change }));
      for (const [index, found] of contents(box).entries())
        expect([original[index], destroyed[index]]).toContain(found);
      expect(box.git('status', '--porcelain')).toBe('');
      expect((await undo(box.guard(), { change })).conflicts).toEqual([]);
      expect(contents(box), `step ${step}`).toEqual(original);
      await destroy(box);
      return wasHit;
    });
  },
);
