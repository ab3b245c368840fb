import os from 'node:os';
import path from 'node:path';
import type { Scope, WiredHost } from '../hosts/host.js';
import type { Environment } from '../lib/environment.js';
import { GUARD_DIR, USER_DIR } from '../workspace/layout.js';
import { physicalPath, within } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';

/** Where one scope's files go. */
export interface InstallTarget {
  scope: Scope;
  /** What the wirings' paths are relative to: the checkout, or the home folder. */
  base: string;
  /** Holds the shims and the receipt. */
  hooks: string;
  /** Holds this machine's paths. */
  state: string;
  locate(host: WiredHost, file: string): string;
}

export function projectTarget({ checkout, state }: Workspace): InstallTarget {
  return {
    scope: 'project',
    base: checkout,
    hooks: path.join(checkout, GUARD_DIR, 'hooks'),
    state,
    locate: (_host, file) => path.join(checkout, file),
  };
}

export function userTarget(env: Environment): InstallTarget {
  const base = physicalPath(path.resolve(env.HOME || os.homedir()));
  return {
    scope: 'user',
    base,
    hooks: path.join(base, USER_DIR, 'hooks'),
    state: path.join(base, USER_DIR, 'state'),
    locate({ wiring: { home } }, file) {
      const [moved, inside] = [env[home.variable], within(home.folder, file)];
      return moved && inside !== undefined ? path.resolve(moved, inside) : path.join(base, file);
    },
  };
}

/** Every place whose wiring may guard this checkout: itself, the main checkout, and the home folder. */
export function targetsOf(workspace: Workspace, env: Environment): InstallTarget[] {
  const checkouts = [...new Set([workspace.checkout, workspace.root])];
  return [...checkouts.map((checkout) => projectTarget({ ...workspace, checkout })), userTarget(env)];
}

/** The files through which the client would call the guard. */
export function hookFiles(target: InstallTarget, host: WiredHost): string[] {
  return host.wiring.files[target.scope].map((file) => target.locate(host, file));
}

/** A path as reports and the receipt give it: relative to the target's base, if it is inside that. */
export function nameIn(target: InstallTarget, file: string): string {
  return within(target.base, file) ?? file;
}

/** The command that wires these clients in this target. */
export function initCommand({ scope }: InstallTarget, ...hosts: { name: string }[]): string {
  return `session-guard init${scope === 'user' ? ' --user' : ''} --host ${hosts.map(({ name }) => name).join(',')}`;
}
