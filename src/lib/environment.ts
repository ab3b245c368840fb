import path from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * A path in the guard's private folder under the user's state folder, or undefined if the user has none. A relative
 * variable would resolve into the workspace, so it counts as unset, as the XDG rules also say.
 */
export function userStatePath(env: Environment, ...names: string[]): string | undefined {
  const home = env.HOME ?? env.USERPROFILE;
  const state = [env.XDG_STATE_HOME, home && path.join(home, '.local', 'state')].find(
    (folder) => folder && path.isAbsolute(folder),
  );
  return state && path.join(state, 'session-guard', ...names);
}

/** The folder that holds the kept copies of all of the user's workspaces. */
export function keptRoot(env: Environment): string | undefined {
  return userStatePath(env, 'kept');
}
