import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Guard } from '../../agents/guard.js';
import { type AgentAtWork, followAgents } from '../../insight/agents-at-work.js';
import { GuardError } from '../../lib/errors.js';
import { oneLine, plural } from '../../lib/text.js';
import type { Outcome } from '../define.js';
import type { Paint, Terminal } from './terminal.js';
import { table } from './views/layout.js';

const REFRESH_MS = 1000;
const CLEAR_SCREEN = '\u001b[H\u001b[J';

/** Redraws a terminal, and prints each new state to anything else, until it is stopped. */
export function watchAgents(guard: Guard, terminal: Terminal): Promise<Outcome> {
  if (terminal.json) throw new GuardError('usage', '--watch does not go with --json.');
  const agentsNow = followAgents(guard);
  return terminal.untilStopped(async (signal) => {
    for (let shown = ''; !signal.aborted; ) {
      const screen = agentsScreen(agentsNow(), terminal.paint);
      if (screen !== shown)
        terminal.write(`${terminal.io.isTerminal?.('stdout') ? CLEAR_SCREEN : ''}${screen}\n\n`);
      shown = screen;
      await setTimeout(REFRESH_MS, undefined, { signal }).catch(() => {});
    }
  });
}

function agentsScreen(agents: AgentAtWork[], paint: Paint): string {
  if (agents.length === 0) return 'No agent is here.';
  const rows = agents.map(({ name, state, worktree, uncommitted, task }) => [
    oneLine(name, 32),
    state,
    worktree ? oneLine(path.basename(worktree), 24) : '-',
    uncommittedText(uncommitted),
    oneLine(task ?? '-', 40),
  ]);
  const waiting = agents.filter(({ state }) => state === 'waiting').map(({ name }) => oneLine(name, 32));
  const call = waiting.length > 0 ? `\n\n${paint('yellow', `Waiting for you: ${waiting.join(', ')}`)}` : '';
  return table([['agent', 'state', 'worktree', 'uncommitted', 'task'], ...rows]) + call;
}

function uncommittedText(uncommitted: AgentAtWork['uncommitted']): string {
  if (!uncommitted) return 'unknown';
  const { files, inConflict } = uncommitted;
  const total = (key: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[key], 0);
  const lines =
    files.length > 0 && `+${total('added')} -${total('removed')} in ${plural(files.length, 'file')}`;
  return (
    [lines, inConflict > 0 && `${plural(inConflict, 'file')} in conflict`].filter(Boolean).join(', ') || '-'
  );
}
