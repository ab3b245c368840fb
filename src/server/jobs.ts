// What the server's two threads say to each other. The main thread runs the calls, which block it, one at a time.
// The listener's thread stays free to send heartbeats, and to turn away the calls that would wait too long.
import type { Request } from './protocol.js';

export interface Job {
  id: number;
  request: Omit<Request, 'stat'>;
  deadline: number;
  /** Shared between the threads. See `claimJob`. */
  claim: Int32Array;
}

/** Without an answer, the call has to run in the caller's own process. */
export interface JobResult {
  id: number;
  answer?: string;
}

export function newClaim(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

/** True for exactly one of the two: the main thread, which then runs the job, or the listener, which declines it. */
export function claimJob({ claim }: Pick<Job, 'claim'>): boolean {
  return Atomics.exchange(claim, 0, 1) === 0;
}
