// The slow part of `status`. Its bundle loads this file, as dist/check-wiring.cjs, only when the last result is stale.

import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { inspectClients } from '../install/checks/clients.js';
import { type InstallFinding, staleWiring } from '../install/checks/installed-files.js';
import type { AskedVersions } from '../install/checks/programs.js';
import { hasUncommittedShim, missingHooksProblem } from '../install/in-git.js';
import { type InstallTarget, projectTarget, targetsOf, userTarget } from '../install/target.js';
import { GuardError, ignoringFileErrors } from '../lib/errors.js';
import type { Problem } from '../sessions/scan.js';
import { listFolder } from '../workspace/files.js';
import { repositoryHolding } from '../workspace/git/repository.js';
import { type Inputs, InputTracker } from '../workspace/input-tracker.js';
import { packageRoot } from '../workspace/package-root.js';

export interface WiringProblem extends Problem {
  /** Absent if the caller is an agent, or if the message already includes the remedy. */
  remedy?: string;
}

export interface WiringCheck {
  problems: WiringProblem[];
  /** Whether the files that `init` wrote are still uncommitted. */
  uncommitted: boolean;
  inputs: Inputs;
  asked: AskedVersions;
}

/** A file that cannot be read is for `doctor` to explain, and must not hide the session. */
export function checkWiring(guard: Guard, earlier: AskedVersions): WiringCheck {
  const { workspace } = guard;
  const inputTracker = new InputTracker(guard.env);
  const targets = targetsOf(workspace, inputTracker.env);
  for (const file of ['off', 'runtime']) inputTracker.note(path.join(workspace.state, file));
  // Installing another version of this package, or building it, replaces the file.
  inputTracker.note(path.join(packageRoot(), 'dist', 'hook.cjs'));
  for (const { hooks } of targets) {
    inputTracker.note(hooks);
    for (const { name } of ignoringFileErrors(() => listFolder(hooks)) ?? [])
      inputTracker.note(path.join(hooks, name));
  }

  const clients = ignoringFileErrors(() => inspectClients(guard, inputTracker, earlier));
  const [project, user] = [projectTarget(workspace), userTarget(guard.env)];
  const main = projectTarget({ ...workspace, checkout: workspace.root });
  const vanished = ignoringFileErrors(() => missingHooksProblem(project, main, user));
  const stale = [project, user].flatMap((target) => ignoringFileErrors(() => staleOrNewer(target)) ?? []);
  const findings = [...(clients?.findings ?? []), ...stale].map((finding) => ({ ...finding, sessions: [] }));
  return {
    problems: [...(vanished ? [vanished] : []), ...findings],
    uncommitted: checkCommitted(project, inputTracker),
    inputs: inputTracker.inputs,
    asked: clients?.asked ?? earlier,
  };
}

/**
 * Whether the wiring is uncommitted. The index changes constantly, so it is a cache input only while the answer is yes.
 * It is needed then, because a commit may leave no reflog entry.
 */
function checkCommitted(project: InstallTarget, inputTracker: InputTracker): boolean {
  const { gitDir = path.join(project.base, '.git'), commonDir = gitDir } =
    repositoryHolding(project.base) ?? {};
  for (const name of ['HEAD', 'logs/HEAD', 'reftable/tables.list'])
    inputTracker.note(path.join(gitDir, name));
  if (!hasUncommittedShim(project)) return false;
  inputTracker.note(path.join(gitDir, 'index'));
  inputTracker.note(path.join(commonDir, 'info', 'exclude'));
  inputTracker.note(path.join(project.base, '.gitignore'));
  return true;
}

function staleOrNewer(target: InstallTarget): InstallFinding[] {
  try {
    return staleWiring(target);
  } catch (error) {
    if (!(error instanceof GuardError) || error.code !== 'newer-format') throw error;
    return [{ code: 'hooks-newer', message: error.message, remedy: 'Upgrade session-guard.' }];
  }
}
