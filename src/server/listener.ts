// The server's second thread: it listens, publishes the endpoint file, and decides when the server exits.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import type { MessagePort } from 'node:worker_threads';
import { ignoringErrors } from '../lib/errors.js';
import { GUARD_DIR, STATE_DIR } from '../workspace/layout.js';
import { type Outcome, serveConnection } from './connection.js';
import { isPaused, type ServerSettings, startingFile } from './control.js';
import { type Endpoint, endpointText, readEndpoint, TOUCH_EVERY_MS } from './endpoint.js';
import { claimJob, type Job, type JobResult, newClaim } from './jobs.js';
import { processScope, startTimeOf } from './process-identity.js';
import { DEADLINE_MS, type Request } from './protocol.js';

const IDLE_MS = 15 * 60_000;
/** How long a call waits for its turn before it is sent back to run in its own process. */
const QUEUE_MS = 600;
/** A handler that runs this far past its deadline is stuck. */
const STUCK_MS = DEADLINE_MS + 3000;
const STUCK = JSON.stringify({ systemMessage: 'session-guard did not check this call: it took too long.' });

const MEMORY = { bytes: 130e6, settledAfterCalls: 1000, growth: 1.15 };

/**
 * Returns a test of whether the server should make way for a fresh one. The C library keeps much of what one heavy call
 * took, such as comparing a very large file, and exiting is the one way to give that back.
 * A very large checkout needs more than the limit from the start, so there only growth counts.
 */
export function memoryCheck(): (calls: number, bytes: number) => boolean {
  let settled: number | undefined;
  return (calls, bytes) => {
    if (calls < MEMORY.settledAfterCalls) return false;
    settled ??= bytes;
    return bytes > Math.max(MEMORY.bytes, settled * MEMORY.growth);
  };
}

/** Changes when the workspace is moved or replaced, the package is upgraded, or `init` records another copy. */
export function fingerprint({ folder, packageFiles }: ServerSettings): string {
  const statsOf = (file: string): fs.Stats | undefined =>
    ignoringErrors(() => fs.statSync(file, { throwIfNoEntry: false }));
  const folders = [folder, path.join(folder, GUARD_DIR)].map((name) => statsOf(name)?.ino);
  const files = [...packageFiles, path.join(folder, STATE_DIR, 'runtime')].map(statsOf);
  return [...folders, ...files.flatMap((stats) => [stats?.ino, stats?.ctimeMs])].join();
}

/** Resolves when the server has retired and every caller has had its reply. `main` leads to the main thread. */
export async function listen(
  settings: ServerSettings,
  startedWith: string,
  main: MessagePort,
): Promise<void> {
  const { endpointFile } = settings;
  const server = net.createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = publish(endpointFile, (server.address() as net.AddressInfo).port);
  const isPublished = (): boolean => readEndpoint(endpointFile)?.password === endpoint.password;
  const isOutdated = (): boolean => fingerprint(settings) !== startedWith || isPaused(settings.folder);
  const retire = (): void => {
    if (isPublished()) ignoringErrors(() => fs.rmSync(endpointFile));
    if (server.listening) server.close();
  };

  let [calls, lastCallAt] = [0, performance.now()];
  const runOnMain = dispatcher(main, retire);
  const handle = async (request: Request, since: number): Promise<Outcome> => {
    calls++;
    lastCallAt = performance.now();
    if (isOutdated()) retire();
    return server.listening ? runOnMain(request, since) : { begun: false };
  };
  const answerFile = (): string => `${endpointFile}.answer-${randomUUID()}`;
  server.on('connection', (socket) => void serveConnection(socket, { endpoint, answerFile, handle }));
  main.on('message', (message) => message === 'retire' && retire());

  const hasGrown = memoryCheck();
  const upkeep = setInterval(() => {
    const isIdle = performance.now() - lastCallAt > IDLE_MS;
    if (isIdle || !isPublished() || isOutdated() || hasGrown(calls, process.memoryUsage.rss())) retire();
    else ignoringErrors(() => fs.utimesSync(endpointFile, new Date(), new Date()));
  }, TOUCH_EVERY_MS);
  await once(server, 'close');
  clearInterval(upkeep);
  removeEmptyFolders(path.dirname(endpointFile));
}

/** It fails if the server was stopped while it started, since that removes the starting file. */
function publish(file: string, port: number): Endpoint {
  const endpoint = {
    pid: process.pid,
    port,
    password: randomUUID(),
    countersign: randomUUID(),
    startTime: startTimeOf(process.pid) ?? '-',
    scope: processScope(),
  };
  // A killed server may have left an answer behind.
  const folder = path.dirname(file);
  for (const name of fs.readdirSync(folder))
    if (name.startsWith(`${path.basename(file)}.answer-`))
      fs.rmSync(path.join(folder, name), { force: true });
  fs.writeFileSync(startingFile(file), endpointText(endpoint), { flag: 'r+' });
  fs.renameSync(startingFile(file), file);
  return endpoint;
}

/** Returns the function that offers a call to the main thread. */
function dispatcher(
  main: MessagePort,
  retire: () => void,
): (request: Request, since: number) => Promise<Outcome> {
  const waiting = new Map<number, (outcome: Outcome) => void>();
  let lastId = 0;
  main.on('message', ({ id, answer }: JobResult) =>
    waiting.get(id)?.(answer === undefined ? { begun: true } : { answer }),
  );
  return (request, since) =>
    new Promise((resolve) => {
      const job: Job = { id: ++lastId, request, deadline: since + DEADLINE_MS, claim: newClaim() };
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
        if (claimJob(job)) settle({ begun: false });
        else timer = setTimeout(giveUp, STUCK_MS - QUEUE_MS);
      }, QUEUE_MS);
      waiting.set(job.id, settle);
      main.postMessage(job);
    });
}

/** The mirror of the workspace's path, as far up as no other server uses it. */
function removeEmptyFolders(start: string): void {
  ignoringErrors(() => {
    for (let folder = start; path.basename(folder) !== 'servers'; folder = path.dirname(folder))
      fs.rmdirSync(folder);
  });
}
