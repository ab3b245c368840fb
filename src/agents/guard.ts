import type { Environment } from '../lib/environment.js';
import { asGuardError } from '../lib/errors.js';
import type { Config } from '../workspace/config.js';
import type { Notice, Store } from '../workspace/store.js';
import { findWorkspace, readConfig, usableConfig, type Workspace } from '../workspace/workspace.js';
import { detectActor, judgeCaller } from './actor.js';
import type { Actor } from './identity.js';

/** A workspace and who is acting in it. Every operation takes one. */
export interface Guard extends Store {
  /** Read on first use; a bad config throws then. */
  readonly config: Config;
  actor: Actor;
  cwd: string;
  env: Environment;
}

export interface GuardOptions {
  /** The workspace itself, like `-C`. Without it, the workspace is found from `cwd`. */
  directory?: string;
  cwd?: string;
  env?: Environment;
  /** By default an agent if `env` has an agent marker, else a script. An agent's process stays an agent. */
  actor?: Actor;
  now?: () => Date;
  onNotice?: (notice: Notice) => void;
}

export function openGuard(options: GuardOptions = {}): Guard {
  const { cwd = process.cwd(), env = process.env } = options;
  try {
    const workspace = findWorkspace(cwd, env, options.directory);
    const guard = guardFor(workspace, { ...options, cwd, env });
    const seeming = guard.actor;
    let judged: Actor | undefined;
    // Computed lazily: it may have to list processes, and the status line never needs it.
    return Object.defineProperty(guard, 'actor', {
      get: () => (judged ??= judgeCaller(seeming, workspace, env)),
      set(actor: Actor) {
        judged = actor;
      },
    });
  } catch (error) {
    throw asGuardError(error);
  }
}

/** For work that a typo must not hold up: a bad value in the config is warned of, and that key takes its safer value. */
export function tolerateBadConfig(guard: Guard): void {
  const value = usableConfig(guard.workspace, (message) => guard.notify({ kind: 'warning', message }));
  Object.defineProperty(guard, 'config', { value });
}

export function guardFor(
  workspace: Workspace,
  options: Omit<GuardOptions, 'directory'> & { cwd: string; env: Environment; config?: Config },
): Guard {
  let { config } = options;
  return {
    workspace,
    get config() {
      config ??= readConfig(workspace, (message) => options.onNotice?.({ kind: 'warning', message }));
      return config;
    },
    actor: options.actor ?? detectActor(options.env),
    cwd: options.cwd,
    env: options.env,
    now: options.now ?? (() => new Date()),
    notify: options.onNotice ?? (() => {}),
  };
}
