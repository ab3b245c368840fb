import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Fence } from '../../src/sessions/commit/fence.js';
import { effort } from '../support/effort.js';
import { SCENARIOS, stage, treeOf } from './scenarios.js';

const STRIDE = effort({ brief: 7, full: 1 });
const STAGING = '.session-guard/state/staging';

/** Calls `whilePaused` before the writer's nth change under a fence, and `onLeaving` when it gives that fence up. */
function pauseAt(step, whilePaused, onLeaving = () => {}) {
  let [seen, fence] = [0, undefined];
  const pause = (call, proceed) => {
    if (fence && call.name === 'rmSync' && call.file === fence) {
      if (pause.before && !pause.left) onLeaving();
      pause.left = Boolean(pause.before);
      fence = undefined;
    } else if (fence && call.kind === 'change' && seen++ === step) {
      pause.before = call;
      whilePaused();
    } else if (call.name === 'mkdirSync' && call.file.includes(`${STAGING}/`)) fence = call.file;
    return proceed();
  };
  return pause;
}

test.each(Object.entries(SCENARIOS))(
  '%s, deposed at any step, changes nothing more, and starts over',
  async (_name, scenario) => {
    const { box, run, reset } = await stage(scenario);
    await run();
    const filesWhenDone = Object.keys(treeOf(box.root));
    let step = 0;
    for (; ; step += STRIDE) {
      reset();
      let [deposed, left] = [];
      const pause = pauseAt(
        step,
        () => {
          new Fence(box.path(STAGING), 'rival').leave();
          deposed = treeOf(box.root);
        },
        () => {
          left = treeOf(box.root);
        },
      );
      await run(pause);
      if (!pause.before) break;
      // The one thing that gets through: a line to a record that was open already. It is keyed, and readers keep one.
      if (pause.before.name === 'writeFileSync' && pause.before.file.endsWith('events.jsonl')) {
        expect(JSON.parse(pause.before.args[1]).key).toBeDefined();
        deposed[pause.before.file.slice(box.root.length + 1)] += pause.before.args[1];
      }
      expect(left, `step ${step}`).toEqual(deposed);
      expect(Object.keys(treeOf(box.root)), `step ${step}`).toEqual(filesWhenDone);
    }
    expect(step).toBeGreaterThan(5);
  },
);

test('a start that is paused at any rename while another process starts leaves one session, and one winner', async () => {
  const { box, run, reset } = await stage(SCENARIOS.start);
  const winners = new Set();
  for (let step = 0; ; step++) {
    reset();
    let rival;
    const pause = pauseAt(step, () => {
      if (pause.before.name !== 'renameSync') return;
      fs.rmdirSync(box.path('.session-guard/state/commit.lock'));
      rival = spawnSync('session-start', ['rival'], { cwd: box.root, env: box.env });
    });
    const ours = await run(pause).then(
      () => 'won',
      (error) => error.code,
    );
    if (!pause.before) break;
    if (!rival) continue;
    expect([ours, rival.status]).toEqual(ours === 'won' ? ['won', 1] : ['session-active', 0]);
    expect([box.sessionIds().length, box.activeIds().length]).toEqual([1, 1]);
    winners.add(ours);
  }
  expect(winners.size).toBe(2);
});
