import os from 'node:os';
import { GuardError } from '../core/errors.js';
import { oneLine } from '../core/text.js';
import { mark } from '../store/presence.js';
import { peekRoster } from './active.js';
import { leave } from './attendance.js';
import { enrol, unnamedAgent } from './environment.js';
import type { Guard } from './guard.js';

const HEARTBEAT_MS = 60_000;

export interface ExecOptions {
  agent?: string;
  /** Given a way to signal the child once it runs. The library installs no signal handlers of its own. */
  onSpawn?: (kill: (signal: NodeJS.Signals) => void) => void;
}

export interface ExecResult {
  agent: string;
  /** As a shell reports it: 128 plus the number, after a signal. */
  exitCode: number;
  signal?: NodeJS.Signals;
}

/** Runs a program as an agent of the active session, on this process's own standard streams. */
export async function exec(guard: Guard, command: string[], options: ExecOptions = {}): Promise<ExecResult> {
  const [program, ...args] = command;
  if (!program) throw new GuardError('usage', 'There is no command to run.');
  const { execa } = await import('execa');
  const { agent, env } = await enrol(guard, options.agent ?? unnamedAgent(program));
  const heartbeat = setInterval(() => stillHere(guard, agent), HEARTBEAT_MS);
  try {
    const child = execa(program, args, {
      cwd: guard.cwd,
      env: { ...guard.env, ...env },
      extendEnv: false,
      stdio: 'inherit',
      reject: false,
      // The child decides how long it needs to answer a signal.
      forceKillAfterDelay: false,
    });
    options.onSpawn?.((signal) => child.kill(signal));
    const { exitCode, signal, code } = await child;
    if (signal) return { agent, exitCode: 128 + (os.constants.signals[signal] ?? 0), signal };
    if (exitCode !== undefined) return { agent, exitCode };
    const cause = code === 'ENOENT' ? 'there is no such program' : `it could not be started (${code})`;
    throw new GuardError('not-found', `Cannot run ${oneLine(program)}: ${cause}.`);
  } finally {
    clearInterval(heartbeat);
    leave(guard, agent, peekRoster(guard).active);
  }
}

function stillHere(guard: Guard, agent: string): void {
  try {
    mark(guard.workspace, 'seen', agent);
  } catch {
    // A missed beat only makes the agent look quiet. It is no reason to take the child down.
  }
}
