import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { closeout, resume, start } from '../../src/index.js';
import { claudeAgent } from '../support/hook.js';
import { scratch } from '../support/scratch.js';

test.each([true, false])(
  "a resumed session's summary lists each file under one ending (git: %s)",
  async (git) => {
    const box = scratch({ git });
    const run = async (opening, name) => {
      const { session } = await opening;
      // File times are coarser than the clock.
      await pause(30);
      await claudeAgent(box).write(`src/${name}.ts`);
      box.write(`${session.path}/artifacts/code/${name}.js`, '');
      await closeout(box.guard(), { id: session.id });
      return session;
    };
    const { id, path } = await run(start(box.guard(), 'mine'), 'first');
    await run(start(box.guard(), 'other'), 'between');
    await run(resume(box.guard(), id), 'last');
    // A project file stands under the lines changed, and again under the files changed.
    expect(box.read(`${path}/session-summary.md`).match(/^## .*|\w+\.[jt]s/gm)).toEqual([
      ...['## Closeout', 'first.ts', 'first.js', 'first.ts'],
      ...['## After resuming', 'last.ts', 'last.js', 'last.ts'],
    ]);
  },
);
