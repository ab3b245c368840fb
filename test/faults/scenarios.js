import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { appendMessages } from '../../src/history/journal/append.js';
import * as library from '../../src/index.js';
import { closeIfIdle } from '../../src/lifecycle/idle.js';
import { scratch } from '../support/scratch.js';
import { intercepting, unhindered } from './intercept.js';

// These workspaces are no repositories, and asking git that thousands of times would be most of the work.
vi.mock('../../src/workspace/git.js', async (original) => ({
  ...(await original()),
  gitSync: () => undefined,
  git: async () => undefined,
  trackedFiles: () => [],
}));

const person = { kind: 'person', via: 'terminal' };
const approve = () => true;
const RIVAL = 'session-20250101-090000-rival';

async function working(box, guard, topic = 'first') {
  const { id } = (await library.start(guard, topic)).session;
  box.write(`sessions/${id}/artifacts/code/a.js`, `work on ${topic}\n`);
  box.write(`sessions/${id}/metadata.json`, {
    ...box.readJson(`sessions/${id}/metadata.json`),
    ticket: topic,
  });
  return id;
}

async function finished(box, guard, options) {
  const id = await working(box, guard, 'earlier');
  await library.closeout(guard, options);
  return id;
}

async function paused(box, guard) {
  await working(box, guard);
  await library.pause(guard);
}

async function withRival(box, guard) {
  await working(box, guard);
  box.write(`sessions/${RIVAL}/metadata.json`, { status: 'active', ticket: 'rival' });
  box.write(`sessions/${RIVAL}/artifacts/code/a.js`, 'work on rival\n');
}

/** Every operation that changes state. One with `commits` takes several, and may rest between them. */
export const SCENARIOS = {
  start: { prepare() {}, run: (guard) => library.start(guard, 'first') },
  'start that adopts': {
    prepare: (_box, guard) =>
      appendMessages(guard, { conversation: 'claude-a', source: 'claude' }, [
        { role: 'user', text: 'unfiled' },
      ]),
    run: (guard) => library.start(guard, 'first', { adopt: ['claude-a'] }),
  },
  'forced start': { prepare: working, run: (guard) => library.start(guard, 'second', { approve }) },
  closeout: { prepare: working, run: (guard) => library.closeout(guard, { summary: 'Done' }) },
  pause: { prepare: working, run: (guard) => library.pause(guard) },
  'resume after a pause': { prepare: paused, run: (guard) => library.resume(guard, 'first') },
  'idle closure': { prepare: working, laterBy: 3 * 86_400_000, run: closeIfIdle },
  resume: {
    prepare: (box, guard) => finished(box, guard, { archive: true }),
    run: (guard) => library.resume(guard, 'earlier'),
  },
  archive: { prepare: finished, run: (guard) => library.archive(guard) },
  merge: { prepare: withRival, commits: 2, run: (guard) => library.merge(guard, RIVAL) },
  restore: {
    prepare: async (box, guard) =>
      fs.rmSync(box.path('sessions', await finished(box, guard)), { recursive: true }),
    run: (guard) => library.restore(guard, 'earlier'),
  },
  'doctor --fix': {
    async prepare(box, guard) {
      await withRival(box, guard);
      box.write('sessions/current/artifacts/n.md', 'a note\n');
      box.write('sessions/session-20250101-080000-torn/metadata.json', '{"status": "closed", "ticket": "to');
    },
    commits: 2,
    run: (guard) => library.fix(guard),
  },
  next: {
    prepare: working,
    run: (guard) => library.next(guard, 'second', { approve, note: 'Carry on', carry: ['code'] }),
  },
  claim: { prepare: working, run: (guard) => library.claim(guard, ['src/**']) },
};

/** Every folder (as null) and file under `root`, by relative path. */
export function treeOf(root, prefix = '', tree = {}) {
  for (const entry of fs.readdirSync(path.join(root, prefix), { withFileTypes: true })) {
    const name = prefix + entry.name;
    tree[name] = entry.isDirectory() ? null : fs.readFileSync(`${root}/${name}`, 'latin1');
    if (entry.isDirectory()) treeOf(root, `${name}/`, tree);
  }
  return tree;
}

/** A prepared workspace that `reset` puts back as it was, changing only what differs. */
export async function stage({ prepare, run, laterBy = 0 }) {
  const box = scratch();
  const began = Date.now();
  const guardAt = (time) => box.guard({ actor: person, now: () => new Date(time) });
  await intercepting(box.root, unhindered, async () => prepare(box, guardAt(began - 1000)));
  const before = treeOf(box.root);
  const guard = guardAt(began + laterBy);
  return {
    box,
    guard,
    before,
    run(onCall = unhindered) {
      // Opened afresh, as by a new process: a guard remembers what it has seen of a workspace that `reset` changes.
      const opened = guardAt(began + laterBy);
      return intercepting(box.root, onCall, () => run(opened));
    },
    reset() {
      const now = treeOf(box.root);
      for (const name of Object.keys(now).reverse()) {
        if (!(name in before)) (now[name] === null ? fs.rmdirSync : fs.unlinkSync)(box.path(name));
      }
      for (const [name, content] of Object.entries(before)) {
        if (now[name] === content) continue;
        if (content === null) fs.mkdirSync(box.path(name));
        else fs.writeFileSync(box.path(name), content, 'latin1');
      }
    },
  };
}
