import { type Checkout, isStaged, isUncommitted, pathsOf } from './checkout.js';
import type { Run } from './run.js';

/** Checks out a commit. Uncommitted changes come along, so whoever is making them ends up on that commit too. */
export function switchTo({ checkout, report }: Run, commit: string, action: string): void {
  if (commit === checkout.head) return;
  report({ kind: 'switch', action, files: pathsOf(checkout.files.filter(isUncommitted)) });
  carryTo(checkout, commit);
}

export function carryTo(checkout: Checkout, commit: string): void {
  const versionOf = checkout.versionsIn(commit);
  for (const file of checkout.files) {
    if (!isUncommitted(file) && !isStaged(file)) file.index = file.work = versionOf(file);
  }
  checkout.moveHead(commit);
}
