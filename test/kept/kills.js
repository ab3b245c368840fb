// Real processes, killed at a chosen step. Each scenario checks what survives, and returns whether the kill came.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { undo } from '../../src/kept/operations.js';
import { claudeAgent } from '../support/hook.js';
import { keptRoot, withPrivateFiles } from './support.js';

const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('kill-at.cjs', import.meta.url)))}`;
const DESTROY = 'rm dev.sqlite && cp .env.example .env';
const FILES = ['dev.sqlite', '.env'];

const contents = (box) => FILES.map((name) => box.exists(name) && fs.readFileSync(box.path(name), 'latin1'));

/** `doomed` is the same agent, with each hook in a process that is killed at this step. */
async function prepare(step) {
  const { box, agent } = await withPrivateFiles();
  const made = { box, agent, original: contents(box) };
  made.run = async (args, { env, input, under = keptRoot(box) } = {}) => {
    const kill = { NODE_OPTIONS, KILL_AT: `${step}`, KILL_UNDER: under };
    const { signal, stdout } = await box.cliProcess(args, { input, env: { ...env, ...kill } });
    made.wasKilled = signal === 'SIGKILL';
    return stdout;
  };
  made.doomed = claudeAgent(box, { send: (input, env) => made.run(['hook', 'claude'], { env, input }) });
  return made;
}

async function expectRestored(made, original = made.original) {
  await undo(made.box.guard(), { paths: FILES });
  expect(contents(made.box)).toEqual(original);
  return made.wasKilled;
}

export const KILLS = {
  // A client runs the call when its hook dies.
  async 'before a call'(step) {
    const made = await prepare(step);
    await made.doomed.before('Bash', { command: DESTROY });
    await made.box.sh(DESTROY);
    await made.agent.after('Bash', { command: DESTROY });
    return expectRestored(made);
  },

  async 'after a call'(step) {
    const made = await prepare(step);
    await made.agent.before('Bash', { command: DESTROY });
    await made.box.sh(DESTROY);
    await made.doomed.after('Bash', { command: DESTROY });
    return expectRestored(made);
  },

  async 'after a script'(step) {
    const made = await prepare(step);
    await made.agent.before('Bash', { command: 'make reset' });
    await made.box.sh(DESTROY);
    await made.doomed.after('Bash', { command: 'make reset' });
    await made.agent.event('Stop');
    return expectRestored(made);
  },

  async 'while the baseline is renewed'(step) {
    const made = await prepare(step);
    const { box, agent } = made;
    await agent.event('Stop');
    for (const name of FILES) fs.appendFileSync(box.path(name), 'ADDED=by-hand\n');
    const edited = contents(box);
    await made.doomed.event('UserPromptSubmit', { prompt: 'Go on' });
    await agent.event('UserPromptSubmit', { prompt: 'Start afresh' });
    await box.sh(DESTROY);
    return expectRestored(made, edited);
  },

  async 'in an undo'(step) {
    const made = await prepare(step);
    const { box, agent, original } = made;
    const [, change] = /--change (\w+)/.exec((await agent.bash(DESTROY)).after.systemMessage);
    const destroyed = contents(box);
    await made.run(['undo', '--change', change], { under: box.base });
    for (const [index, found] of contents(box).entries())
      expect([original[index], destroyed[index]]).toContain(found);
    expect(box.git('status', '--porcelain')).toBe('');
    expect((await undo(box.guard(), { change })).conflicts).toEqual([]);
    expect(contents(box)).toEqual(original);
    return made.wasKilled;
  },
};
