import { NeedsOwnProcess } from '../lib/caller.js';
import { asGuardError } from '../lib/errors.js';
import { mayDiscard } from '../shell/git/subcommands.js';
import { lstatOf } from '../workspace/files.js';
import type { CallContext } from '../writes/call-context.js';
import { locate } from '../writes/write-facts.js';
import { lastLook } from './last-look.js';
import { agentsHere } from './live-agents.js';
import type { Intent } from './objections.js';
import { type Concern, type Stop, stopOnce } from './stop-once.js';

/**
 * The reasons to stop a call. It changes nothing, unless `scan` is set: then the record is brought up to date
 * before a call that would remove work is judged by it.
 */
export async function concernsAbout(
  callContext: CallContext,
  intent: Intent,
  scan = false,
): Promise<Concern[]> {
  const { guard, agent } = callContext;
  const mayHarm =
    intent.changes.some(({ action }) => action === 'write' || action === 'remove') || intent.git?.length;
  if (!mayHarm || !guard.config.protect) return [];
  const agents = agentsHere(callContext);
  const isAlone = agents.live.size < 2 && callContext.claims().every(({ holder }) => holder === agent.id);
  if (isAlone && !mayDestroy(callContext, intent)) return [];
  return (await import('./objections.js')).findObjections(callContext, agents, intent, scan);
}

/** Spares a lone agent's ordinary calls the loading of the rules. */
function mayDestroy(callContext: CallContext, { changes, git = [], cwd }: Intent): boolean {
  return (
    git.some(mayDiscard) ||
    changes.some(({ action, path, movedFrom, copied }) => {
      if (action !== 'write' && action !== 'remove') return false;
      const { file } = locate(callContext.guard.workspace, path, cwd, action === 'remove');
      const stats = lstatOf(file);
      if (!stats) return false;
      return action === 'remove' || movedFrom || copied || stats.mtimeMs > lastLook(callContext, file).at;
    })
  );
}

/** For the hook. If whose work is at stake cannot be found out, the call passes with a warning. */
export async function judgeProtection(
  callContext: CallContext,
  intent: Intent,
  canAsk: boolean,
): Promise<Stop | undefined> {
  try {
    return stopOnce(callContext, await concernsAbout(callContext, intent, true), canAsk);
  } catch (error) {
    if (error instanceof NeedsOwnProcess) throw error;
    const message = `A call was not checked against others' work: ${asGuardError(error).message}`;
    callContext.guard.notify({ kind: 'warning', message });
    return undefined;
  }
}
