// The worktrees that Claude Code makes. This is the one file outside src/hosts/ that knows a client: the
// workspace must be found before any client's code can run, since that code reads files through it.
import type { Environment } from '../../lib/environment.js';

/** Claude Code makes these for a subagent, and deletes them when it ends. */
export function isSubagentWorktree(top: string): boolean {
  return /[\\/]\.claude[\\/]worktrees[\\/]agent-[^\\/]+$/.test(top);
}

/** Claude Code keeps an agent's file tools inside a worktree that it made. */
export function isClientWorktree(checkout: string): boolean {
  return /[\\/]\.claude[\\/]worktrees[\\/]/.test(checkout);
}

/** Where the client that made a subagent's worktree was launched. */
export function clientLaunchDir(env: Environment): string | undefined {
  return env.CLAUDE_PROJECT_DIR;
}
