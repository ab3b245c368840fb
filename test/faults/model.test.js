import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  archive,
  closeout,
  ensure,
  fix,
  list,
  merge,
  pause,
  restore,
  resume,
  start,
} from '../../src/index.js';
import { scratch } from '../support/scratch.js';
import { intercepting, unhindered } from './intercept.js';

const ACTORS = {
  person: { kind: 'person', via: 'terminal' },
  script: { kind: 'script' },
  agent: { kind: 'agent', agent: { id: 'main', host: 'claude', subagent: false } },
  subagent: { kind: 'agent', agent: { id: 'child', host: 'claude', subagent: true } },
};
const administers = (who) => who === 'person' || who === 'script';
const mayStop = (who, session) => administers(who) || (who === 'agent' && session.owned);

/** The rules of lifecycle and consent, with no files. A session is `{ topic, status, archived, deleted, owned, work, backedUp }`. */
class Model {
  sessions = [];
  endings = 0;
  idle = false;

  get active() {
    return this.sessions.find(({ status }) => status === 'active');
  }

  end(status, session = this.active) {
    Object.assign(session, { backedUp: [...session.work], status });
    this.endings++;
  }

  closeIfIdle() {
    if (this.active && this.idle) this.end('closed');
  }

  /** Whether the way is clear for another session to become active. */
  makeRoom({ who, yes }) {
    if (!this.active) return who !== 'subagent';
    if (who !== 'person' || !yes) return false;
    this.end('completed');
    return true;
  }

  open({ who, topic }) {
    return this.sessions.push({ topic, status: 'active', owned: who === 'agent', work: [] });
  }
}

const present = (session) => session && !session.deleted;
const approval = ({ yes }) => ({ approve: () => yes });

/** `expected` changes the model and says whether the command succeeds. `when` skips a command with nothing to act on. */
const COMMANDS = {
  start: {
    real: (guard, step) => start(guard, step.topic, approval(step)),
    expected(model, step) {
      model.closeIfIdle();
      return model.makeRoom(step) && model.open(step);
    },
  },
  ensure: {
    real: (guard, step) => ensure(guard, step.topic),
    expected(model, step) {
      model.closeIfIdle();
      return model.active || (model.makeRoom(step) && model.open(step));
    },
  },
  closeout: {
    real: (guard, { yes }) => closeout(guard, { archive: yes }),
    expected(model, { who, yes }) {
      if (!model.active || !mayStop(who, model.active)) return false;
      model.active.archived = yes;
      model.end('completed');
      return true;
    },
  },
  pause: {
    real: (guard) => pause(guard),
    expected: (model, { who }) =>
      model.active &&
      mayStop(who, model.active) &&
      Object.assign(model.active, { status: 'paused', pausedBy: who }),
  },
  closeoutPaused: {
    when: (target) => present(target) && target.status === 'paused',
    real: (guard, { target }) => closeout(guard, { id: target.topic }),
    expected(model, { who, target }) {
      if (!mayStop(who, target)) return false;
      model.end('completed', target);
      return true;
    },
  },
  resume: {
    when: present,
    real: (guard, step) => resume(guard, step.target.topic, approval(step)),
    expected(model, { who, yes, target }) {
      model.closeIfIdle();
      if (target === model.active) return true;
      const agentMay =
        target.status === 'closed' || (target.status === 'paused' && target.pausedBy === 'agent');
      if ((who === 'agent' && !agentMay) || !model.makeRoom({ who, yes })) return false;
      return Object.assign(target, {
        status: 'active',
        archived: false,
        owned: target.owned && who === 'agent',
      });
    },
  },
  archive: {
    real: (guard) => archive(guard),
    expected(model, { who }) {
      if (!administers(who)) return false;
      for (const session of model.sessions.filter(present))
        session.archived = !['active', 'paused'].includes(session.status);
      return true;
    },
  },
  merge: {
    when: present,
    real: (guard, { target }) => merge(guard, target.topic),
    expected(model, { who, target }) {
      if (!administers(who) || !model.active || target === model.active) return false;
      if (target.status === 'paused') model.end('completed', target);
      model.active.work.push(...target.work);
      return Object.assign(target, { deleted: true });
    },
  },
  restore: {
    when: (target) => target?.deleted,
    real: (guard, { target }) => restore(guard, target.topic),
    expected: (_model, { who, target }) =>
      administers(who) &&
      Object.assign(target, { deleted: false, archived: false, work: [...target.backedUp] }),
  },
  fix: { real: (guard) => fix(guard), expected: (_model, { who }) => administers(who) },
  write: {
    when: (_target, model) => model.active,
    real: (guard, { topic }) =>
      fs.writeFileSync(
        `${list(guard).find(({ status }) => status === 'active').path}/artifacts/${topic}.txt`,
        topic,
      ),
    expected: (model, { topic }) => model.active.work.push(topic),
  },
  deleteState: {
    real: (guard) => fs.rmSync(guard.workspace.state, { recursive: true, force: true }),
    expected: () => true,
  },
};

const steps = fc.array(
  fc.record({
    command: fc.constantFrom(...Object.keys(COMMANDS), 'start', 'write', 'pause'),
    who: fc.constantFrom('person', 'person', ...Object.keys(ACTORS)),
    yes: fc.boolean(),
    daysPass: fc.constantFrom(false, false, false, true),
    pick: fc.nat(20),
  }),
  { minLength: 5, maxLength: 30, size: 'max' },
);

function compare(box, model) {
  const view = ({ topic, status, archived = false }, work) =>
    `${topic} ${status} ${archived} ${work.toSorted()}`;
  const workIn = (session) =>
    Object.entries(box.snapshot(session.path)).flatMap(([name, text]) => (name.endsWith('.txt') ? text : []));
  const real = list(box.guard(), { archived: true }).map((session) => view(session, workIn(session)));
  expect(real.sort()).toEqual(
    model.sessions
      .filter(present)
      .map((session) => view(session, session.work))
      .sort(),
  );
  if (model.endings === 0) return;
  expect(
    Object.values(box.snapshot('sessions/captains-log'))
      .join('')
      .match(/\] session-closeout$/gm),
  ).toHaveLength(model.endings);
  expect(fs.readdirSync(box.path('.swarm/backups'))).toHaveLength(1 + 2 * model.endings);
}

async function play(sequence) {
  const [box, model] = [scratch(), new Model()];
  for (const [index, { command, pick, daysPass, ...rest }] of sequence.entries()) {
    const { when = () => true, real, expected } = COMMANDS[command];
    const step = { ...rest, topic: `t${index}x`, target: model.sessions[pick % model.sessions.length] };
    if (!when(step.target, model)) continue;
    // Files keep the real time, so idleness is played by a timeout that is over at once.
    model.idle = daysPass;
    box.write('.session-guard/config.json', { idleTimeout: daysPass ? '1s' : 'off' });
    const guard = box.guard({ actor: ACTORS[step.who], now: () => new Date(Date.now() + 60_000) });
    const failure = await intercepting(box.root, unhindered, () => real(guard, step)).then(
      () => undefined,
      (error) => error,
    );
    expect(!failure, `${index} ${command}: ${failure?.stack}`).toBe(Boolean(expected(model, step)));
    if (failure) expect([1, 3]).toContain(failure.exitCode);
    compare(box, model);
  }
}

test('any sequence of commands, by anyone, does what the model says', () =>
  fc.assert(fc.asyncProperty(steps, play), { seed: 20250301, numRuns: 30 }));
