import fs from 'node:fs';
import path from 'node:path';

const CHANGES = [
  'mkdirSync',
  'renameSync',
  'rmSync',
  'rmdirSync',
  'unlinkSync',
  'symlinkSync',
  'chmodSync',
  'writeFileSync',
  'writeSync',
  'appendFileSync',
];
const FLUSHES = ['fsyncSync', 'fchmodSync', 'futimesSync'];
const READS = ['readFileSync', 'readSync', 'readdirSync', 'readlinkSync'];
const LOOKS = ['statSync', 'lstatSync', 'fstatSync', 'accessSync', 'openSync'];

const { O_WRONLY, O_RDWR } = fs.constants;
const opensToWrite = (flags) =>
  typeof flags === 'number' ? flags & (O_WRONLY | O_RDWR) : /[wa+]/.test(flags ?? '');
const opened = new Map();
let handler;

function kindOf(name, args) {
  if (CHANGES.includes(name) || (name === 'openSync' && opensToWrite(args[1]))) return 'change';
  return FLUSHES.includes(name) ? 'flush' : READS.includes(name) ? 'read' : 'look';
}

// Patched for good, since Node's own `rm` keeps whichever functions it first sees.
for (const name of [...CHANGES, ...FLUSHES, ...READS, ...LOOKS]) {
  const real = fs[name];
  fs[name] = (...args) => {
    const handle = handler;
    if (!handle) return real(...args);
    const target = args[name === 'symlinkSync' ? 1 : 0];
    const file = typeof target === 'number' ? opened.get(target) : path.resolve(String(target));
    if (!file?.startsWith(handle.root)) return real(...args);
    // One call is one step, whatever it calls in turn, and the handler's own calls are none.
    handler = undefined;
    try {
      const result = handle.onCall({ name, kind: kindOf(name, args), file, args }, () =>
        // No power is cut here, so waiting for the disk would only be slow.
        name === 'fsyncSync' ? undefined : real(...args),
      );
      if (name === 'openSync') opened.set(result, file);
      return result;
    } finally {
      handler = handle;
    }
  };
}

/** Runs `work` while every synchronous call on a path under `root` goes through `onCall(call, proceed)`. */
export async function intercepting(root, onCall, work) {
  handler = { root, onCall };
  try {
    return await work();
  } finally {
    handler = undefined;
    opened.clear();
  }
}

export const unhindered = (_call, proceed) => proceed();

export function systemError(code, { name, file }) {
  return Object.assign(new Error(`${code}: injected, ${name} '${file}'`), { code });
}
