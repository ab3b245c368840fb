// The operations of a chaos worker that record changes, undo them and prune them.
import fs from 'node:fs';
import path from 'node:path';
import { prune } from '../../src/changes/retention/prune.js';
import { locateRecord } from '../../src/changes/store/location.js';
import { runHook } from '../../src/hooks/run.js';
import { changes, undo } from '../../src/index.js';
import { PROJECT_FILES, save, textOf } from './chaos-project.js';
import { throughShim } from './chaos-server.js';

const WRITES = ['writeFileSync', 'writeSync', 'appendFileSync', 'mkdirSync', 'linkSync', 'fsyncSync'];

/** While `work` runs, the disk fills up after `room` writes. The write that fills it is cut short. */
async function withRoom(room, work) {
  if (room === undefined) return work();
  const real = { ...fs };
  let left = room;
  for (const name of WRITES) {
    fs[name] = (target, data, ...rest) => {
      if (left-- > 0) return real[name](target, data, ...rest);
      if (left === -1 && name.endsWith('FileSync')) {
        left = Number.POSITIVE_INFINITY;
        try {
          real[name](target, data.slice(0, data.length / 2), ...rest);
        } finally {
          left = -1;
        }
      }
      throw Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
    };
  }
  try {
    return await work();
  } finally {
    for (const name of WRITES) fs[name] = real[name];
  }
}

/** One turn of a Claude Code agent, with one tool call. Returns whether the call was allowed. */
async function turn({ root, agent, name, room, served }, tool_name, tool_input, work) {
  const send = (hook_event_name, fields) => {
    const payload = JSON.stringify({ session_id: agent, cwd: root, hook_event_name, ...fields });
    return served
      ? throughShim(root, payload)
      : withRoom(room, () => runHook('claude', payload, process.env));
  };
  await send('UserPromptSubmit', { prompt: name });
  // A write over another agent's lines passes at the second try.
  for (const tool_use_id of [`${name}-1`, `${name}-2`]) {
    const call = { tool_name, tool_input, tool_use_id };
    if ((await send('PreToolUse', call)).includes('"deny"')) continue;
    work();
    await send('PostToolUse', { ...call, tool_response: {} });
    return true;
  }
  return false;
}

const script = (order, work) => turn(order, 'Bash', { command: 'sh script.sh' }, work);
const undoWith = (guard, { room }, options) => withRoom(room, () => undo(guard, options));

export const CHANGE_OPERATIONS = {
  edit(_, order) {
    const { root, name, files } = order;
    const input = { file_path: path.join(root, files[0]), content: textOf(name) };
    return turn(order, 'Write', input, () => save(root, files[0], name));
  },
  script: (_, order) =>
    script(order, () => {
      fs.rmSync(path.join(order.root, order.files[0]), { force: true });
      for (const file of order.files.slice(1)) save(order.root, file, `${order.name} ${file}`);
    }),
  /** A file of its own, which nothing else touches, so that its one change must be in the log to the end. */
  async note(_, order) {
    const { root, name, agent } = order;
    const file = `notes/${name}.txt`;
    const input = { file_path: path.join(root, file), content: textOf(name) };
    if (!(await turn(order, 'Write', input, () => save(root, file, name)))) throw new Error('was refused');
    return { noted: { file, agent: `claude-${agent}` } };
  },
  async forbidden(_, order) {
    const input = { file_path: path.join(order.root, '.session-guard/config.json'), content: '{}' };
    if (await turn(order, 'Write', input, () => {})) throw new Error('was not judged');
  },
  /** Expires all that may expire. */
  prune(_, { root, room }) {
    const record = locateRecord({ root, checkout: root }, process.env);
    return withRoom(room, () =>
      prune(record, { now: Date.now(), expireBefore: Date.now(), mostBytes: 2 ** 30 }),
    );
  },
  'undo-path': (guard, order) => undoWith(guard, order, { paths: order.files }),
  'undo-agent': (guard, order) => undoWith(guard, order, { agent: order.agent, paths: ['app'], yes: true }),
  'undo-change'(guard, order) {
    const last = changes(guard, { paths: ['app'] }).at(-1);
    return last && undoWith(guard, order, { change: last.id, paths: ['app'] });
  },
  /** With nothing else running: wrecks every file, and takes that back. */
  async 'wreck-and-undo'(guard, order) {
    await script(order, () => {
      for (const file of PROJECT_FILES) save(order.root, file, `wrecked ${file}`);
    });
    await undo(guard, { paths: PROJECT_FILES });
  },
};
