// What git can do to a project's wiring: a stash, a clean or a checkout takes away files that were never committed.

import path from 'node:path';
import type { WiredHost } from '../hosts/host.js';
import { WIRED_HOSTS } from '../hosts/registry.js';
import type { Problem } from '../sessions/scan.js';
import { exists } from '../workspace/files.js';
import { parseStatus, STATUS_COMMAND } from '../workspace/git/status.js';
import { gitSync } from '../workspace/git.js';
import { Plan } from './plan.js';
import type { InstallTarget } from './target.js';
import { isWired, usesPlugin } from './wiring.js';

export const COMMIT_ADVICE =
  "Commit init's files. Until then, git stash -u or git clean takes them away, and the guard with them.";

export function hasUncommittedShim({ base, hooks }: InstallTarget): boolean {
  if (!exists(path.join(hooks, 'run.sh'))) return false;
  const changes = gitSync(base, ...STATUS_COMMAND, '--', `:(literal)${hooks}`);
  return parseStatus(changes ?? '').some(({ head }) => head === undefined);
}

/** `init` was run on this machine, and its files have gone since. `main` is the checkout that keeps the sessions. */
export function missingHooksProblem(
  project: InstallTarget,
  main: InstallTarget,
  user: InstallTarget,
): Problem | undefined {
  if (!exists(path.join(project.state, 'runtime'))) return undefined;
  const targets = [project, main].filter(({ hooks }) => exists(path.join(hooks, 'run.sh')));
  const expected = targets[0] && new Plan(targets[0]).receipt.hosts;
  const isGuarded = (host: WiredHost): boolean =>
    [...targets, user].some((target) => isWired(new Plan(target), host)) ||
    [project, user].some((target) => usesPlugin(new Plan(target), host));
  const unguarded = WIRED_HOSTS.filter((host) => !isGuarded(host)).map(({ name }) => name);
  // Without the shim there is no receipt to say which clients were wired, so report only if none is guarded.
  const lost = expected?.filter((name) => unguarded.includes(name));
  if (lost ? lost.length === 0 : unguarded.length < WIRED_HOSTS.length) return undefined;
  const message = `The hooks that init installed${lost ? ` for ${lost.join(', ')}` : ''} are missing, so agents are not guarded. A git stash, clean or checkout may have taken them: undo it, or run session-guard init and commit its files.`;
  return { code: 'hooks-missing', message, sessions: [] };
}
