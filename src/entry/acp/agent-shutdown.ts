import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { descendantsOf } from '../../agents/processes.js';

/** How long an agent has to end by itself after its stdin is closed, and then after SIGTERM. */
const GRACE_MS = 5000;
const TERM_MS = 2000;
const POLL_MS = 50;

type Agent = Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode' | 'stdin'>;

/** Ends an agent whose client has left: by closing its stdin, as a client does, and failing that by signals. */
export class AgentShutdown {
  readonly #agent: Agent;
  readonly #warn: (message: string) => void;
  #timer?: NodeJS.Timeout;
  #ending?: Promise<void>;

  constructor(agent: Agent, warn: (message: string) => void) {
    [this.#agent, this.#warn] = [agent, warn];
  }

  begin(): void {
    this.#agent.stdin?.end();
    this.#timer ??= setTimeout(() => {
      this.#ending = this.#force();
    }, GRACE_MS).unref();
  }

  /** Call once the agent's output is over. It waits for what the agent had started, if that is being ended. */
  async finish(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#ending;
  }

  async #force(): Promise<void> {
    const { pid, exitCode, signalCode } = this.#agent;
    if (pid === undefined || exitCode !== null || signalCode !== null) return;
    this.#warn(
      `The client left ${GRACE_MS / 1000} seconds ago and the agent still runs, so it is being ended.`,
    );
    // The agent is often behind a wrapper, such as `npx` or a shell, that passes no signal on.
    let running = signal([pid, ...descendantsOf([pid])], 'SIGTERM');
    for (let waited = 0; running.length > 0 && waited < TERM_MS; waited += POLL_MS) {
      await sleep(POLL_MS);
      running = signal(running, 0);
    }
    signal([...running, ...descendantsOf(running)], 'SIGKILL');
  }
}

/** Returns those that were still there. */
function signal(pids: number[], name: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => {
    try {
      return process.kill(pid, name);
    } catch {
      return false;
    }
  });
}
