import fs from 'node:fs';
import path from 'node:path';
import { exists } from '../workspace/files.js';
import { packageRoot } from '../workspace/package-root.js';
import type { Workspace } from '../workspace/workspace.js';
import { withLineEnds } from './edit/text-file.js';
import type { Plan } from './plan.js';
import type { InstallTarget } from './target.js';

/** Under `core.autocrlf` a checkout would get CRLF, which `sh` cannot run. */
const ATTRIBUTES = '* text eol=lf\n';

function shimNames({ scope }: InstallTarget): string[] {
  return scope === 'user' ? ['run.sh', 'outer.sh', 'run.cjs'] : ['run.sh', 'run.cjs', '.gitattributes'];
}

export function addShims(plan: Plan): void {
  for (const name of shimNames(plan.target)) {
    const source = path.join(packageRoot(), 'hooks', name);
    const text = name === '.gitattributes' ? ATTRIBUTES : fs.readFileSync(source, 'utf8');
    plan.write(path.join(plan.target.hooks, name), withLineEnds(text));
  }
}

/** Tells the shim where this machine keeps Node and the package, since a hook's PATH may have neither. */
export function addRuntime(plan: Plan): void {
  const lines = [process.execPath, path.join(packageRoot(), 'dist', 'hook.cjs')];
  plan.write(path.join(plan.target.state, 'runtime'), `${lines.join('\n')}\n`);
}

export function removeShims(plan: Plan): void {
  for (const name of shimNames(plan.target)) plan.write(path.join(plan.target.hooks, name), undefined);
}

/** Where there are sessions the rest of `state/` stays, since a command may be using it this moment. */
export function removeRuntime(plan: Plan, workspace: Workspace): void {
  const { scope, state } = plan.target;
  // A worktree's `state/` is the main checkout's, which may still be wired.
  if (scope === 'project' && workspace.checkout !== workspace.root) return;
  if (scope === 'user' || !exists(workspace.sessions)) plan.discard(state);
  else plan.write(path.join(state, 'runtime'), undefined);
}
