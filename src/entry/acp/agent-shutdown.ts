import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { descendantsOf } from '../../agents/processes.js';
import { ignoringErrors } from '../../lib/errors.js';

/** How long an agent has to end by itself after its stdin is closed, and then after SIGTERM. */
const GRACE_MS = 5000;
const TERM_MS = 2000;
const POLL_MS = 50;

type Agent = Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode' | 'stdin'>;

/**
 * Ends an agent whose client has left: by closing its stdin, as a client does, and failing that by signals.
 * Abort `over` once the agent's output has ended. If signals were sent by then, this still waits for their effect.
 */
export async function shutDown(
  agent: Agent,
  over: AbortSignal,
  warn: (message: string) => void,
): Promise<void> {
  agent.stdin?.end();
  await sleep(GRACE_MS, undefined, { signal: over, ref: false }).catch(() => {});
  const { pid, exitCode, signalCode } = agent;
  if (over.aborted || pid === undefined || exitCode !== null || signalCode !== null) return;
  warn(`The client left ${GRACE_MS / 1000} seconds ago and the agent still runs, so it is being ended.`);
  // The agent is often behind a wrapper, such as `npx` or a shell, that passes no signal on.
  let running = signal([pid, ...descendantsOf([pid])], 'SIGTERM');
  for (let waited = 0; running.length > 0 && waited < TERM_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    running = signal(running, 0);
  }
  signal([...running, ...descendantsOf(running)], 'SIGKILL');
}

/** Returns those that were still there. */
function signal(pids: number[], name: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => ignoringErrors(() => process.kill(pid, name)));
}
