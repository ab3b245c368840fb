import { setTimeout as sleep } from 'node:timers/promises';
import type { SinkRecord } from './record.js';

const RETRY_DELAYS_MS = [200, 1000];

/** Resolves only once the destination has the whole batch. */
export type Deliver = (batch: SinkRecord[]) => Promise<void>;

/** A failure that is worth retrying, such as a refused connection. */
export class TransientError extends Error {
  /** `retryAfterMs` is how long the destination asked us to wait. */
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

/** Sends one request again after a transient failure. */
export async function withRetries<T>(send: () => Promise<T>): Promise<T> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
      await sleep(Math.max(delay, error.retryAfterMs));
    }
  }
  return send();
}
