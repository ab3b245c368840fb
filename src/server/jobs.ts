// What the server's two threads say to each other. The main thread runs the calls, which block it, one at a time.
// The listener's thread stays free to send heartbeats, and to turn away the calls that would wait too long.
import type { MessagePort } from 'node:worker_threads';
import type { Outcome } from './connection.js';
import { DEADLINE_MS, type Request } from './protocol.js';

/** How long a call waits for its turn before it is sent back to run in its own process. */
const QUEUE_MS = 600;
/** A handler that runs this far past its deadline is stuck. */
const STUCK_MS = DEADLINE_MS + 3000;
const STUCK = JSON.stringify({ systemMessage: 'session-guard did not check this call: it took too long.' });

export interface Job extends Request {
  id: number;
  deadline: number;
}

/** Without an answer, the call has to run in the caller's own process. */
export interface JobResult {
  id: number;
  answer?: string;
}

/**
 * True for exactly one of the two: the main thread, which then runs the job, or the listener, which declines it.
 * Both take jobs in order, so their shared memory `claims` holds only the id of the last one claimed.
 */
export function claimJob(claims: Int32Array, id: number): boolean {
  return Atomics.compareExchange(claims, 0, id - 1, id) === id - 1;
}

/** Returns the function that offers a call to the main thread. */
export function dispatcher(
  main: MessagePort,
  claims: Int32Array,
  retire: () => void,
): (request: Request, since: number) => Promise<Outcome> {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let lastId = 0;
  main.on('message', ({ id, answer }: JobResult) =>
    waiting.get(id)?.(answer === undefined ? { begun: true } : { answer }),
  );
  return (request, since) =>
    new Promise((resolve) => {
      const job: Job = { ...request, id: ++lastId, deadline: since + DEADLINE_MS };
      const settle = (outcome: Outcome): void => {
        clearTimeout(timer);
        waiting.delete(job.id);
        resolve(outcome);
      };
      const giveUp = (): void => {
        settle({ answer: STUCK });
        retire();
        // The main thread cannot be asked to exit. The delay lets the reply go out first.
        setImmediate(() => process.kill(process.pid, 'SIGKILL'));
      };
      let timer = setTimeout(() => {
        if (claimJob(claims, job.id)) settle({ begun: false });
        else timer = setTimeout(giveUp, STUCK_MS - QUEUE_MS);
      }, QUEUE_MS);
      waiting.set(job.id, settle);
      main.postMessage(job);
    });
}
