import path from 'node:path';

export type Environment = Readonly<Record<string, string | undefined>>;

/** A relative path would resolve into the workspace, so it counts as unset, as the XDG rules also say. */
export function userStateFolder(env: Environment): string | undefined {
  const home = env.HOME ?? env.USERPROFILE;
  return [env.XDG_STATE_HOME, home && path.join(home, '.local', 'state')].find(
    (folder) => folder && path.isAbsolute(folder),
  );
}

/** The folder that holds the kept copies of all of the user's workspaces. */
export function keptRoot(env: Environment): string | undefined {
  const state = userStateFolder(env);
  return state && path.join(state, 'session-guard', 'kept');
}
