import type { Scope } from '../hosts/host.js';
import type { LeftAlone, Plan, Step } from './plan.js';
import { type InstallTarget, nameIn } from './target.js';

export type InstallChange =
  { action: 'create' | 'update' | 'remove'; path: string } | { action: 'move'; path: string; to: string };

export interface InstallReport {
  scope: Scope;
  /** What the paths are relative to: the workspace, or the home folder. */
  base: string;
  dryRun: boolean;
  changes: InstallChange[];
  leftAlone: LeftAlone[];
}

export function reportOf({ target, steps, leftAlone }: Plan, dryRun: boolean): InstallReport {
  return {
    scope: target.scope,
    base: target.base,
    dryRun,
    changes: steps.map((step) => changeOf(target, step)),
    leftAlone,
  };
}

function changeOf(target: InstallTarget, step: Step): InstallChange {
  const path = nameIn(target, step.file);
  if (step.kind === 'move') return { action: 'move', path, to: nameIn(target, step.to) };
  if (step.kind === 'discard' || !step.after) return { action: 'remove', path };
  return { action: step.before ? 'update' : 'create', path };
}
