import { setTimeout as sleep } from 'node:timers/promises';
import type { SinkRecord } from './record.js';

const RETRY_DELAYS_MS = [200, 1000];

/** Resolves only once the destination has the whole batch. */
export type Deliver = (batch: SinkRecord[]) => Promise<void>;

/** A failure that is worth retrying, such as a refused connection. */
export class TransientError extends Error {}

export async function deliverWithRetries(deliver: Deliver, batch: SinkRecord[]): Promise<void> {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await deliver(batch);
    } catch (error) {
      if (!(error instanceof TransientError)) throw error;
    }
    await sleep(delay);
  }
  return deliver(batch);
}
