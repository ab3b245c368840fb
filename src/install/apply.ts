import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../lib/errors.js';
import {
  exists,
  listFolder,
  lstatOf,
  makeFolder,
  makePrivateFolder,
  readBytes,
  rename,
  replaceFile,
} from '../workspace/files.js';
import { upward, within } from '../workspace/paths.js';
import { type Plan, type Step, sameBytes } from './plan.js';
import { nameIn } from './target.js';

/** Each step is one rename or removal, and running the command again finishes an interrupted plan. */
export function applyPlan(plan: Plan): void {
  for (const step of plan.steps) {
    if (step.kind === 'move') move(step.file, step.to);
    else if (step.kind === 'discard') fs.rmSync(step.file, { recursive: true, force: true });
    else write(plan, step);
  }
  for (const { file } of plan.steps) removeEmptyFolders(plan, path.dirname(file));
}

function move(file: string, to: string): void {
  if (exists(to)) throw changedMeanwhile(to);
  rename(file, to);
}

function write({ target }: Plan, { file, before, after }: Extract<Step, { kind: 'write' }>): void {
  const folder = path.dirname(file);
  const now = readBytes(file);
  if (sameBytes(now, after)) return;
  // A running client saves its settings whenever the person answers a permission prompt.
  if (!sameBytes(now, before)) throw changedMeanwhile(file);
  if (!after) {
    fs.rmSync(file, { force: true });
    return;
  }
  if (folder === target.state) makePrivateFolder(folder);
  else makeFolder(folder);
  replaceFile(file, after);
}

function removeEmptyFolders({ target, receipt }: Plan, start: string): void {
  for (const folder of upward(start)) {
    if (!within(target.base, folder) || nameIn(target, folder) in receipt.found) return;
    if (!exists(folder)) continue;
    if (!lstatOf(folder)?.isDirectory() || listFolder(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

function changedMeanwhile(file: string): GuardError {
  return new GuardError('conflict', `${file} changed while this command ran, and was left as it is.`, {
    hints: ['Run the command again.'],
  });
}
