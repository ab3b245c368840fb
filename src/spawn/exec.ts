import type { Guard } from '../agents/guard.js';
import { markSeen } from '../agents/presence.js';
import { programRecorder } from '../changes/program.js';
import { GuardError, ignoringErrors } from '../lib/errors.js';
import { peekActive } from '../sessions/active.js';
import { leave } from '../sessions/attendance.js';
import { type ChildEnding, cannotRunError, endedBy, HEARTBEAT_MS } from './child-process.js';
import { enrol, unnamedAgent } from './environment.js';

export interface ExecOptions {
  agent?: string;
  /** Given a way to signal the child once it runs. The library installs no signal handlers of its own. */
  onSpawn?: (kill: (signal: NodeJS.Signals) => void) => void;
}

export interface ExecResult extends ChildEnding {
  agent: string;
}

/** Runs a program as an agent of the active session, on this process's own standard streams. */
export async function exec(guard: Guard, command: string[], options: ExecOptions = {}): Promise<ExecResult> {
  const [program, ...args] = command;
  if (!program) throw new GuardError('usage', 'There is no command to run.');
  const { execa } = await import('execa');
  const { agent, env } = await enrol(guard, options.agent ?? unnamedAgent(program));
  const parent = (guard.actor.kind === 'agent' && guard.actor.agent.id) || undefined;
  const identity = { id: agent, host: 'exec', parent: parent === agent ? undefined : parent, subagent: true };
  const recorder = programRecorder(guard, identity, () => peekActive(guard).active?.id);
  recorder.begin();
  const heartbeat = setInterval(() => {
    // A missed heartbeat only makes the agent look idle, which is no reason to end the child.
    ignoringErrors(() => markSeen(guard.workspace, agent));
    recorder.stillRunning();
  }, HEARTBEAT_MS);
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
    if (signal) return { agent, ...endedBy(signal) };
    if (exitCode !== undefined) return { agent, exitCode };
    throw cannotRunError(program, code);
  } finally {
    clearInterval(heartbeat);
    recorder.end();
    leave(guard, agent, peekActive(guard).active);
  }
}
