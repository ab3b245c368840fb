import { NeedsOwnProcess, timeLeft } from '../lib/caller.js';
import { asGuardError } from '../lib/errors.js';
import { mayDiscard } from '../shell/git/subcommands.js';
import { lstatOf } from '../workspace/files.js';
import { isTimeout } from '../workspace/git.js';
import { warnOnError } from '../workspace/store.js';
import type { CallContext } from '../writes/call-context.js';
import { locate } from '../writes/write-facts.js';
import { lastRead } from './last-read.js';
import { agentsHere } from './live-agents.js';
import type { Intent } from './objections.js';
import { type Concern, type Stop, stopOnce } from './stop-once.js';

const LAST_MOMENT_MS = 20;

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

/** A cheap filter, so that the ordinary calls of an agent working alone never load the rules. */
function mayDestroy(callContext: CallContext, { changes, git = [], cwd }: Intent): boolean {
  return (
    git.some(mayDiscard) ||
    changes.some(({ action, path, movedFrom, copied }) => {
      if (action !== 'write' && action !== 'remove') return false;
      const { file } = locate(callContext.guard.workspace, path, cwd, action === 'remove');
      const stats = lstatOf(file);
      if (!stats) return false;
      return action === 'remove' || movedFrom || copied || stats.mtimeMs > lastRead(callContext, file).at;
    })
  );
}

/**
 * For the hook. A destructive call that cannot be judged in time is stopped once. After any other failure the call
 * passes with a warning, so that a broken guard holds nobody up.
 */
export async function judgeProtection(
  callContext: CallContext,
  intent: Intent,
  canAsk: boolean,
): Promise<Stop | undefined> {
  let concerns: Concern[] = [];
  let isLate = false;
  try {
    concerns = await concernsAbout(callContext, intent, true);
  } catch (error) {
    if (error instanceof NeedsOwnProcess) throw error;
    isLate = isTimeout(error);
    const message = `A call was not checked against others' work: ${asGuardError(error).message}`;
    if (!isLate || !mayDestroy(callContext, intent)) callContext.guard.notify({ kind: 'warning', message });
  }
  // A scan that the deadline cut short may have missed somebody's work.
  isLate ||= timeLeft(Infinity) <= LAST_MOMENT_MS;
  if (
    isLate &&
    concerns.length === 0 &&
    callContext.guard.config.protect &&
    mayDestroy(callContext, intent)
  ) {
    const harm = 'it could destroy uncommitted work, and there was no time to find out whose.';
    concerns = [{ rule: 'not-checked', harm, files: [JSON.stringify([intent.changes, intent.git])] }];
  }
  return warnOnError(callContext.guard, () => stopOnce(callContext, concerns, canAsk));
}
