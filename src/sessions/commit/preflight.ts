import fs from 'node:fs';
import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { exists, statOf } from '../../workspace/files.js';
import { physicalPath, upward } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { checkLinks, fileOf, type Step } from './intent.js';

/**
 * Refuses, before the commit, steps that could never be finished: a committed intent that keeps failing
 * would stand in the way of every later command.
 */
export function checkSteps(workspace: Workspace, steps: Step[]): void {
  const device = statOf(workspace.state)?.dev;
  for (const step of steps) {
    checkLinks(step);
    if (step.do === 'remove' || step.do === 'prune') continue;
    if (step.do === 'mkdir') {
      if (!statOf(step.path)?.isDirectory()) writableFolder(step.path);
    } else if (step.do === 'move') {
      checkDevice(step.to, writableFolder(path.dirname(step.path)).dev);
    } else if (step.do !== 'create' || !exists(step.path)) {
      checkDevice(checkedFile(step), device);
    }
  }
}

function checkedFile(step: Step): string {
  const named = fileOf(step);
  const file = step.do === 'append' ? physicalPath(named) : named;
  if (statOf(file)?.isFile() === false) throw inTheWay(file, 'is not a regular file');
  return file;
}

function checkDevice(target: string, device: number | undefined): void {
  if (writableFolder(path.dirname(target)).dev === device) return;
  throw new GuardError('io', `${target} must be on the same file system as .session-guard/.`, {
    hints: ['Changes are published by renaming files from one to the other.'],
  });
}

/** The folder or, if it is yet to be made, the nearest one above it. */
function writableFolder(folder: string): fs.Stats {
  const nearest = [...upward(folder)].find(exists) ?? folder;
  const stats = statOf(nearest);
  if (!stats?.isDirectory()) throw inTheWay(nearest, 'is not a folder');
  fs.accessSync(nearest, fs.constants.W_OK);
  return stats;
}

function inTheWay(file: string, fault: string): GuardError {
  return new GuardError('io', `${file} ${fault}, so nothing was changed.`, {
    hints: ['Move it out of the way, then run the command again.'],
  });
}
