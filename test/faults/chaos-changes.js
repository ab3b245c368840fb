// The operations of a chaos worker that record changes and undo them.
import fs from 'node:fs';
import path from 'node:path';
import { runHook } from '../../src/hooks/run.js';
import { changes, undo } from '../../src/index.js';
import { PROJECT_FILES, save, textOf } from './chaos-project.js';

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

/** One turn of a Claude Code agent, with one tool call. */
async function turn({ root, agent, name, room }, tool_name, tool_input, work) {
  const send = (hook_event_name, fields) => {
    const payload = { session_id: agent, cwd: root, hook_event_name, ...fields };
    return withRoom(room, () => runHook('claude', JSON.stringify(payload), process.env));
  };
  await send('UserPromptSubmit', { prompt: name });
  if ((await send('PreToolUse', { tool_name, tool_input })).includes('"deny"')) return;
  work();
  await send('PostToolUse', { tool_name, tool_input, tool_response: {} });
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
