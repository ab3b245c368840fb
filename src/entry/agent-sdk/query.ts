import { agentSdkHooks } from './hooks.js';
import type { AgentSdkOptions, AgentSdkQuery } from './types.js';

/** Wraps the SDK's `query`, so that each call is one guarded agent, which ends however the query does. */
export function guardQuery<Run extends AgentSdkQuery>(query: Run): Run {
  const guarded = (parameters: { options?: AgentSdkOptions }): AsyncIterable<unknown> => {
    const { options, end } = agentSdkHooks(parameters.options);
    // Nothing is on disk yet, so a query that throws here needs no end.
    const running = query({ ...parameters, options } as never);
    const signal = options.abortController?.signal;
    const finish = (): Promise<void> => {
      signal?.removeEventListener('abort', finish);
      return end();
    };
    signal?.addEventListener('abort', finish);
    return endingWith(running, finish);
  };
  return guarded as unknown as Run;
}

/** The same object, but every way to finish it calls `end`, and waits for that where it can. */
function endingWith<Source extends object>(source: Source, end: () => Promise<void>): Source {
  return new Proxy(source, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== 'function') return member;
      const call = (...args: unknown[]): unknown => member.apply(target, args);
      if (key === Symbol.asyncIterator) return () => endingWith(call() as object, end);
      if (key === 'close') {
        return () => {
          try {
            return call();
          } finally {
            void end();
          }
        };
      }
      if (!['next', 'return', 'throw', Symbol.asyncDispose].includes(key)) return call;
      return async (...args: unknown[]) => {
        let step: IteratorResult<unknown> | undefined;
        try {
          step = (await call(...args)) as IteratorResult<unknown> | undefined;
          return step;
        } finally {
          if (!step || step.done) await end();
        }
      };
    },
  });
}
