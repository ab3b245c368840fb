import { isKnown } from '../unknown.js';
import { type Checkout, isStaged, isUncommitted, pathsOf } from './checkout.js';
import type { Run } from './run.js';

/** Checks out a commit. Uncommitted changes come along, so whoever is making them ends up on that commit too. */
export function switchTo({ checkout, report }: Run, commit: string, action: string): void {
  if (commit === checkout.head) return;
  report({ kind: 'switch', action, files: pathsOf(checkout.files.filter(isUncommitted)) });
  carryTo(checkout, commit);
}

/** Reports that branches are deleted, or moved `to` a commit. With no names, it is the one that is checked out. */
export function dropCommits({ checkout, report }: Run, action: string, names?: string[], to?: string): void {
  const { repository } = checkout;
  const branches = names?.filter(isKnown) ?? [repository.branch() ?? []].flat();
  const tips = names ? branches.map((name) => repository.resolve(`refs/heads/${name}`)) : [checkout.head];
  for (const tip of tips) {
    // A commit that the line itself makes or fetches cannot be looked up yet.
    const range = tip && isCommitId(tip) && { tip, to: to && isCommitId(to) ? to : undefined, branches };
    const isHeld = [...checkout.refs].some(([name, commit]) => commit === tip && !branches.includes(name));
    if (range && tip !== to && !isHeld) report({ kind: 'uncommit', action, files: [], range });
  }
}

function isCommitId(text: string): boolean {
  return /^[\da-f]+$/.test(text);
}

export function carryTo(checkout: Checkout, commit: string): void {
  const versionOf = checkout.versionsIn(commit);
  for (const file of checkout.files) {
    if (!isUncommitted(file) && !isStaged(file)) file.index = file.work = versionOf(file);
  }
  checkout.moveHead(commit);
}
