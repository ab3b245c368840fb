import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { asGuardError } from '../../src/lib/errors.js';
import { transact } from '../../src/sessions/commit/transaction.js';
import { effort } from '../support/effort.js';
import { intercepting, systemError, unhindered } from './intercept.js';
import { SCENARIOS, stage, treeOf } from './scenarios.js';

/** The brief pass tries every thirteenth step, and each fault begins at a different one. */
const STRIDE = effort({ brief: 13, full: 1 });
const LEFTOVER = /(^|\/)\.(draft|tmp)-|staging\/|intent\.json/;
/** Recorded without the lock, where a failure is only a warning. */
const BEST_EFFORT = ['lock-wait', 'claimed', 'start-refused'];

const activeIn = (tree) =>
  Object.keys(tree).filter(
    (name) => /^sessions\/[^/]+\/metadata\.json$/.test(name) && tree[name].includes('"status": "active"'),
  );

function recordOf(text) {
  const events = text.split('\n').flatMap((line) => (/^\{.*\}$/.test(line) ? JSON.parse(line) : []));
  const once = new Map(events.map((event, index) => [event.key ?? index, event.type]));
  return [...once.values()].filter((type) => !BEST_EFFORT.includes(type)).join();
}

/** What a person would call the state of the workspace. A backup counts by its name. */
function outcomeOf(tree) {
  const outcome = {};
  for (const [name, content] of Object.entries(tree)) {
    if (content === null || LEFTOVER.test(name)) continue;
    if (/^\.swarm\/backups\/session/.test(name)) outcome[name] = 'backup';
    else if (name.endsWith('events.jsonl')) outcome[name] = recordOf(content);
    else if (/^sessions\/|claims/.test(name))
      outcome[name] = content.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, '<time>');
  }
  return outcome;
}

/** Files may move and grow. Metadata is edited, so there it is the person's own key that must survive. */
function lostFrom(before, tree) {
  const contents = Object.entries(tree).flatMap(([name, content]) =>
    content === null || LEFTOVER.test(name) ? [] : content,
  );
  return Object.keys(before).filter((name) => {
    if (before[name] === null || !/^(sessions|\.swarm)\//.test(name) || name.endsWith('.gitignore'))
      return false;
    const kept =
      (name.endsWith('metadata.json') && /"ticket": "\w+"/.exec(before[name])?.[0]) || before[name];
    return !contents.some((content) => content.includes(kept));
  });
}

/** Each fault picks the calls that count as its steps, and says what happens at the chosen one. */
const FAULTS = {
  'a crash': { at: ['change'], dies: true },
  ENOSPC: { at: ['change', 'flush'], tears: true },
  EACCES: { at: ['change'] },
  EIO: { at: ['change', 'flush', 'read'] },
};

function strikeAt(step, code, { at, dies, tears }) {
  let seen = 0;
  const strike = (call, proceed) => {
    // A dead process runs no clean-up either.
    if (dies && strike.hit) throw systemError('EIO', call);
    if (!at.includes(call.kind) || seen++ !== step) return proceed();
    strike.hit = call;
    if (dies) return proceed();
    if (tears && call.name === 'writeFileSync') fs.writeFileSync(call.args[0], call.args[1].slice(0, 9));
    throw systemError(code, call);
  };
  return strike;
}

describe.each(Object.entries(SCENARIOS))('%s', (_name, scenario) => {
  test.each(Object.entries(FAULTS))('survives %s at each step', async (code, fault) => {
    const { box, guard, before, run, reset } = await stage(scenario);
    const nextCommand = () => intercepting(box.root, unhindered, () => transact(guard, 'test', () => ({})));
    await run();
    const [undone, done] = [outcomeOf(before), outcomeOf(treeOf(box.root))];
    expect(done).not.toEqual(undone);

    let step = Object.keys(FAULTS).indexOf(code) % STRIDE;
    for (; ; step += STRIDE) {
      reset();
      const strike = strikeAt(step, code, fault);
      const failure = await run(strike).then(
        () => undefined,
        (error) => error,
      );
      if (!strike.hit) break;
      const where = `step ${step}, ${strike.hit.name} ${strike.hit.file}: ${failure?.stack}`;
      // A failure is a refusal or the fault itself, never a bug that the fault set off.
      if (failure) expect(asGuardError(failure).code, where).not.toBe('internal');

      const struck = treeOf(box.root);
      expect(activeIn(struck).length, where).toBeLessThanOrEqual(Math.max(1, activeIn(before).length));
      expect(lostFrom(before, struck), where).toEqual([]);

      const anHourAgo = new Date(Date.now() - 3_600_000);
      for (const name of Object.keys(struck))
        if (LEFTOVER.test(name)) fs.utimesSync(box.path(name), anHourAgo, anHourAgo);
      await nextCommand();
      const settled = treeOf(box.root);
      expect(
        Object.keys(settled).filter((name) => LEFTOVER.test(name)),
        where,
      ).toEqual([]);
      const outcome = outcomeOf(settled);
      if (JSON.stringify(outcome) === JSON.stringify(done)) continue;
      // Success may be reported without the work only if a file could not be read, and so looked settled.
      if (strike.hit.kind !== 'read') expect(failure, where).toBeDefined();
      if (!scenario.commits) expect(outcome, where).toEqual(undone);
      // From the very state that it began in, the first run has shown where a retry leads.
      if (JSON.stringify(outcome) === JSON.stringify(undone)) continue;
      await run();
      expect(outcomeOf(treeOf(box.root)), where).toEqual(done);
    }
    expect(step).toBeGreaterThan(5);
  });
});
