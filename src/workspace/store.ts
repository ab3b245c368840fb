import { asGuardError } from '../lib/errors.js';
import type { Workspace } from './workspace.js';

/** Something that the person may want to hear while an operation runs. The library itself never prints. */
export type Notice =
  | { kind: 'waiting' | 'recovered' | 'idle-closed' | 'stale-id' | 'warning'; message: string }
  /** It counts files, unless it names a `unit`. */
  | { kind: 'progress'; message: string; done: number; total: number; unit?: string };

export interface Store {
  workspace: Workspace;
  now(): Date;
  notify(notice: Notice): void;
}

/**
 * Runs bookkeeping whose failure, as on a full disk, must not stop the caller. A throw or a rejection becomes
 * a warning that starts with `prefix`, and the result is then undefined.
 */
export function warnOnError<T>(
  store: Pick<Store, 'notify'>,
  work: () => Promise<T>,
  prefix?: string,
): Promise<T | undefined>;
export function warnOnError<T>(store: Pick<Store, 'notify'>, work: () => T, prefix?: string): T | undefined;
export function warnOnError(store: Pick<Store, 'notify'>, work: () => unknown, prefix = ''): unknown {
  const warn = (error: unknown): void => {
    store.notify({ kind: 'warning', message: prefix + asGuardError(error).message });
  };
  try {
    const result = work();
    return result instanceof Promise ? result.catch(warn) : result;
  } catch (error) {
    return warn(error);
  }
}
