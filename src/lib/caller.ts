// One process can serve the hooks of many others, and their calls can interleave. So code that needs "the"
// environment, folder or process id asks for the caller's, and keeps what it has found out for one call only.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Environment } from './environment.js';

/** The process on whose behalf a hook runs. */
export interface Caller {
  cwd: string;
  /** Where a look at the hook's ancestry starts: the hook's own process, the shim, or a client with a plugin. */
  pid: number;
  /** When the client stops waiting for an answer, on the scale of `Date.now()`. */
  deadline: number;
  /** The call came through the hook server, which has only the sender's word for `pid`. */
  forwarded?: boolean;
  /** When an earlier attempt at this call began, whose answer never reached the client. */
  retryOf?: number;
}

interface Scope extends Omit<Caller, 'deadline'> {
  env: Environment;
  /** On the steady clock, so that setting the system's clock moves no deadline. */
  expiresAt: number;
  values: Map<() => unknown, unknown>;
}

/** File times come from a coarser clock than `Date`, and may lag it by this much. */
export const FILE_CLOCK_LAG_MS = 10;

const scopes = new AsyncLocalStorage<Scope>();

/** Milliseconds on a steady clock. The first use of `performance` would cost a hook a millisecond. */
export const steadyNow = (): number => process.uptime() * 1000;

/** Runs `work`, and all that it awaits, on behalf of `caller`. */
export async function onBehalfOf<T>(
  { deadline, ...caller }: Caller,
  env: Environment,
  work: () => Promise<T>,
): Promise<T> {
  const scope = { ...caller, env, expiresAt: steadyNow() + deadline - Date.now(), values: new Map() };
  try {
    return await scopes.run(scope, work);
  } finally {
    // A timer or a watcher that the call started is still in its scope, and must not find its time used up.
    scope.expiresAt = Infinity;
  }
}

/** Outside a hook, the caller is this process. */
export function currentCaller(): Omit<Scope, 'expiresAt' | 'values'> {
  return scopes.getStore() ?? { cwd: process.cwd(), pid: process.pid, env: process.env };
}

/** Thrown in the hook server before a call has been judged. The hook's own process then runs it again. */
export class NeedsOwnProcess extends Error {}

export function callerEnv(): Environment {
  return scopes.getStore()?.env ?? process.env;
}

/** Brings the hook's deadline forward, so that it is at most `milliseconds` from now. */
export function limitTime(milliseconds: number): void {
  const scope = scopes.getStore();
  if (scope) scope.expiresAt = Math.min(scope.expiresAt, steadyNow() + milliseconds);
}

/** Whether something that was stored at `time` may be the work of this call's earlier attempt. */
export function isFromFailedAttempt(time = 0): boolean {
  return time + FILE_CLOCK_LAG_MS >= (scopes.getStore()?.retryOf ?? Infinity);
}

/**
 * How long a wait may last, in whole milliseconds: `limit`, or less if the hook's deadline comes first. It is at
 * least 1, since to `child_process` a timeout of 0 means none.
 */
export function timeLeft(limit: number): number {
  const left = (scopes.getStore()?.expiresAt ?? Infinity) - steadyNow();
  return Math.max(1, Math.floor(Math.min(limit, left)));
}

/** `find`, asked once for each key in a hook call, and every time outside one. */
export function oncePerCall<Key, Value>(find: (key: Key) => Value): (key: Key) => Value {
  const found = perCall(() => new Map<Key, Value>());
  return (key) => {
    const known = found();
    if (known && !known.has(key)) known.set(key, find(key));
    return known ? (known.get(key) as Value) : find(key);
  };
}

/**
 * Replaces a module's variable. The returned function gives a value that `create` makes afresh for each hook call,
 * and undefined outside one.
 */
export function perCall<T>(create: () => T): () => T | undefined {
  return () => {
    const values = scopes.getStore()?.values;
    if (values && !values.has(create)) values.set(create, create());
    return values?.get(create) as T | undefined;
  };
}
