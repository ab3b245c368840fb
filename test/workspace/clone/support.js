import fs from 'node:fs';
import { scratch } from '../../support/scratch.js';

export const STATE = '.session-guard/state';
export const SECRET = 'outside-secret';

/** A guarded repository, with a folder outside it that holds one old file. */
export function repository() {
  const box = scratch({ git: true, config: { format: 1 } });
  const outside = `${box.base}/outside`;
  const file = box.write(`${outside}/old.md`, `${SECRET}\n`);
  for (const name of [file, outside]) fs.utimesSync(name, 1e9, 1e9);
  const look = () => ({
    files: box.snapshot(outside),
    names: fs.readdirSync(outside),
    stats: [file, outside].map((name) => [fs.statSync(name).mode, fs.statSync(name).mtimeMs]),
  });
  return { box, outside, file, look };
}

export function link(box, name, target) {
  fs.rmSync(box.path(name), { recursive: true, force: true });
  fs.mkdirSync(box.path(name, '..'), { recursive: true });
  fs.symlinkSync(target, box.path(name));
}

/** Commits everything, ignored or not, and puts a real clone in the workspace's place. */
export function clone(box) {
  box.git('add', '--force', '.');
  box.git('commit', '--quiet', '--message=Publish');
  const origin = `${box.base}/origin`;
  fs.renameSync(box.root, origin);
  fs.mkdirSync(box.root);
  box.git('clone', '--quiet', origin, '.');
}
