import type { ChildProcess } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Guard } from '../../agents/guard.js';
import { descendantsOf } from '../../agents/processes.js';
import { PROXY_RECORDS_VARIABLE } from '../../history/exclusions.js';
import { errnoOf, GuardError, ignoringErrors } from '../../lib/errors.js';
import { type ChildEnding, cannotRunError, endedBy, HEARTBEAT_MS } from '../../spawn/child-process.js';
import { unnamedAgent } from '../../spawn/environment.js';
import type { ExecOptions, ExecResult } from '../../spawn/exec.js';
import { GuardedAgent } from './guarded-agent.js';
import { Peer } from './peer.js';
import { AcpProxy } from './proxy.js';

/** How long an agent that has exited may stay silent before its output counts as over. */
const LINGER_MS = 500;
/** How much of the client's input is held for an agent that has stopped reading. */
const STALLED_AGENT_BYTES = 16 * 1024 * 1024;
/** How long an agent has to end by itself after its stdin is closed, and then after SIGTERM. */
const GRACE_MS = 5000;
const TERM_MS = 2000;
const POLL_MS = 50;

export interface AcpOptions extends ExecOptions {
  /** The client's messages. It is destroyed when the agent ends. */
  input: Readable;
  /** Protocol messages for the client, and nothing else. It is left open. */
  output: Writable;
  /** False leaves the recording to the agent's own hooks, or to `watch`. */
  record?: boolean;
}

/** Runs an ACP agent behind the proxy until it exits. Its stderr is this process's own. */
export async function acp(guard: Guard, command: string[], options: AcpOptions): Promise<ExecResult> {
  const [program] = command;
  if (!program) throw new GuardError('usage', 'There is no agent to run.');
  const name = options.agent ?? unnamedAgent(program);
  const history = guard.config.history && options.record !== false;
  const store = { ...guard, config: { ...guard.config, history } };
  const guardedAgent = new GuardedAgent(store, name);
  await guardedAgent.enrol();
  try {
    return { agent: name, ...(await supervise(store, guardedAgent, command, options)) };
  } finally {
    guardedAgent.leave();
  }
}

async function supervise(
  guard: Guard,
  guardedAgent: GuardedAgent,
  [program = '', ...args]: string[],
  { input, output, onSpawn }: AcpOptions,
): Promise<ChildEnding> {
  const { execa } = await import('execa');
  const ours = { ...guardedAgent.variables(), [PROXY_RECORDS_VARIABLE]: guard.config.history ? '1' : '' };
  // An empty value unsets an inherited one.
  const variables = Object.entries(ours).map(([name, value]) => [name, value || undefined]);
  const child = execa(program, args, {
    cwd: guard.cwd,
    env: { ...guard.env, ...Object.fromEntries(variables) },
    extendEnv: false,
    stderr: 'inherit',
    buffer: false,
    reject: false,
    // The agent decides how long it needs to answer a signal.
    forceKillAfterDelay: false,
  });
  if (child.pid === undefined) throw cannotRunError(program, errnoOf(await child));
  onSpawn?.((signal) => child.kill(signal));
  const exited = new Promise<[number | null, NodeJS.Signals | null]>((resolve) =>
    child.once('exit', (...ending) => resolve(ending)),
  );

  const client = new Peer(input, output);
  const agent = new Peer(child.stdout, child.stdin, { stalledBytes: STALLED_AGENT_BYTES });
  const warn = (message: string): void => guard.notify({ kind: 'warning', message });
  const proxy = new AcpProxy({ client, agent, guardedAgent, store: guard, warn });
  // What the agent says until it exits is still recorded.
  const over = new AbortController();
  let shutdown: Promise<void> | undefined;
  const hangUp = (): void => {
    shutdown ??= shutDown(child, over.signal, warn);
  };
  output.once('error', hangUp);
  const clientEnded = proxy.relayFromClient().finally(hangUp);
  const agentEnded = proxy.relayFromAgent();
  // Only a running turn is a sign of life: an editor left open must not keep a session from going idle.
  const heartbeat = setInterval(() => proxy.busy && guardedAgent.heartbeat(), HEARTBEAT_MS);

  const [exitCode, signal] = await exited;
  clearInterval(heartbeat);
  input.destroy();
  // A process that the agent left behind may hold its stdout open for good.
  const linger = setInterval(() => agent.silentFor() >= LINGER_MS && child.stdout.destroy(), LINGER_MS);
  await Promise.all([clientEnded, agentEnded]);
  clearInterval(linger);
  proxy.close();
  over.abort();
  await shutdown;
  await client.flushed();
  return signal ? endedBy(signal) : { exitCode: exitCode ?? 1 };
}

/**
 * Ends an agent whose client has left: by closing its stdin, as a client does, and failing that by signals.
 * Abort `over` once the agent's output has ended. If signals were sent by then, this still waits for their effect.
 */
async function shutDown(
  agent: Pick<ChildProcess, 'pid' | 'exitCode' | 'signalCode' | 'stdin'>,
  over: AbortSignal,
  warn: (message: string) => void,
): Promise<void> {
  agent.stdin?.end();
  await sleep(GRACE_MS, undefined, { signal: over, ref: false }).catch(() => {});
  const { pid, exitCode, signalCode } = agent;
  if (over.aborted || pid === undefined || exitCode !== null || signalCode !== null) return;
  warn(`The client left ${GRACE_MS / 1000} seconds ago and the agent still runs, so it is being ended.`);
  // The agent is often behind a wrapper, such as `npx` or a shell, that passes no signal on.
  let running = signalAll([pid, ...descendantsOf([pid])], 'SIGTERM');
  for (let waited = 0; running.length > 0 && waited < TERM_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    running = signalAll(running, 0);
  }
  signalAll([...running, ...descendantsOf(running)], 'SIGKILL');
}

/** Returns those that were still there. */
function signalAll(pids: number[], name: NodeJS.Signals | 0): number[] {
  return pids.filter((pid) => ignoringErrors(() => process.kill(pid, name)));
}
