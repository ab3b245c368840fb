// The entry of dist/server.cjs, for both threads of the hook server. It owns no data: each call reads and writes the
// disk as it would in its own process, so a server may be killed at any moment, and two are harmless.
import path from 'node:path';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { Environment } from '../../lib/environment.js';
import type { ServerSettings } from '../../server/control.js';
import { claimJob, type Job, type JobResult } from '../../server/jobs.js';
import { fingerprint, type ListenerData, listen } from '../../server/listener.js';
import { loadBundle } from '../bundles.js';

if (parentPort) {
  // In a worker, this ends only the thread.
  void listen(workerData, parentPort).finally(() => process.exit());
} else {
  serve(JSON.parse(process.argv[2] ?? ''));
}

function serve(settings: ServerSettings): void {
  const startedWith = fingerprint(settings);
  // A code cache that was saved under this process's V8 flags would be of no use to any other.
  const { enableWatchers, runHook } = loadBundle<typeof import('./handler.js')>('handler', {
    savesCache: false,
  });
  enableWatchers();
  const claims = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const listener = new Worker(path.join(import.meta.dirname, 'server.cjs'), {
    workerData: { settings, startedWith, claims } satisfies ListenerData,
    resourceLimits: { maxYoungGenerationSizeMb: 2 },
  });
  const adoptEnvironment = environmentAdopter();

  const run = async ({ id, host, payload, env, cwd, pid, deadline }: Job): Promise<void> => {
    if (!claimJob(claims, id)) return;
    const caller = { cwd, pid, deadline, forwarded: true };
    const answer = await runHook(host, payload, adoptEnvironment(env), caller).catch(() => undefined);
    listener.postMessage({ id, answer } satisfies JobResult);
  };
  let queue = Promise.resolve();
  listener.on('message', (job: Job) => {
    queue = queue.then(() => run(job));
  });
  // A caller that has hung up leaves its call running, and that is finished first.
  listener.on('exit', () => queue.then(() => process.exit()));
  process.on('SIGTERM', () => listener.postMessage('retire'));
}

/**
 * Makes a caller's environment this process's own, for what Node and libraries read by themselves: the time zone, the
 * home and temporary folders, and what a child inherits. The function returns the environment to give the handler.
 */
function environmentAdopter(): (env: Environment) => Environment {
  let current: Environment = { ...process.env };
  return (env) => {
    for (const name in current) if (!(name in env)) delete process.env[name];
    for (const name in env) if (env[name] !== current[name]) process.env[name] = env[name];
    current = env;
    // Only the real one ignores the case of names, as Windows needs. A plain object is faster to read.
    return process.platform === 'win32' ? process.env : env;
  };
}
