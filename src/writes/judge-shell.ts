import path from 'node:path';
import { perCall } from '../lib/caller.js';
import { ignoringErrors } from '../lib/errors.js';
import { variablesFor } from '../sessions/variables.js';
import { mayDiscard } from '../shell/git/subcommands.js';
import type { ShellEffects } from '../shell/types.js';
import { listFolder, lstatOf, statOf } from '../workspace/files.js';
import { gitSync } from '../workspace/git.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import type { CallContext } from './call-context.js';
import { destinationOf, type Judgement, judgeWrite } from './judge-write.js';

const analysed = perCall(() => new Map<string, Promise<ShellEffects>>());

/** What a command line would do. A hook call analyses each line once. */
export function effectsOf(
  context: CallContext,
  command: string,
  cwd: string,
  dialect?: 'powershell',
): Promise<ShellEffects> {
  const key = `${dialect}\0${cwd}\0${command}`;
  const effects = analysed()?.get(key) ?? analyse(context, command, cwd, dialect);
  analysed()?.set(key, effects);
  return effects;
}

async function analyse(
  { guard, active }: CallContext,
  command: string,
  cwd: string,
  dialect?: 'powershell',
): Promise<ShellEffects> {
  const { analyseShell } = await import('../shell/analyse.js');
  const hasPowerShell = dialect || /pwsh|powershell/.test(command);
  const reader = hasPowerShell ? await import('../shell/powershell.js') : undefined;
  const session = active
    ? variablesFor(guard.workspace, active)
    : { ACTIVE_SESSION_ID: '', SESSION_ARTIFACTS_DIR: undefined };
  const effects = analyseShell(
    command,
    {
      cwd,
      // The agent's shell gets these from the client or from `exec`; the hook's own environment does not.
      env: { ...guard.env, ...session, PWD: cwd },
      gitConfig: (folder, key) => gitSync(folder, 'config', '--get', key)?.replace(/\n$/, ''),
      // A path that the hook cannot look at is one that the command cannot use either.
      kindOf(file) {
        const stats = ignoringErrors(() => statOf(file));
        return stats && (stats.isDirectory() ? 'directory' : 'file');
      },
      ageOf(file) {
        const stats = ignoringErrors(() => lstatOf(file));
        return stats && Date.now() - stats.mtimeMs;
      },
      list: (folder) => ignoringErrors(() => listFolder(folder))?.map(({ name }) => name) ?? [],
    },
    { dialect, runPowerShell: reader?.runPowerShell },
  );
  const removing = effects.git?.filter(
    (git) => git.subcommand === 'stash' || git.subcommand === 'sparse-checkout' || mayDiscard(git),
  );
  if (!removing?.length) return effects;
  const { guardFilesRemoved } = await import('./guard-files.js');
  return { ...effects, changes: [...effects.changes, ...guardFilesRemoved(guard.workspace, removing)] };
}

/** The same table as for file tools. A command cannot be rewritten safely, so a redirect becomes a refusal. */
export function judgeShellChanges(
  callContext: CallContext,
  { changes }: ShellEffects,
  cwd: string,
): Judgement[] {
  return changes.map((change) => {
    const judged = judgeWrite(callContext, change, cwd);
    const destination = destinationOf(callContext, judged);
    if (destination === undefined) return judged;
    const right =
      destination === callContext.writableSessionDir ? path.join(destination, ARTIFACTS_FOLDER) : destination;
    const message = `refused to change ${judged.relative}. ${judged.reason} The active session is ${callContext.active?.id}: use ${right} instead.`;
    return { ...judged, refusal: { message } };
  });
}
