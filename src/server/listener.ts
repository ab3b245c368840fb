// The server's second thread: it listens, publishes the endpoint file, and decides when the server exits.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import path from 'node:path';
import type { MessagePort } from 'node:worker_threads';
import { ignoringErrors } from '../lib/errors.js';
import { GUARD_DIR, STATE_DIR } from '../workspace/layout.js';
import { tryStat } from '../workspace/paths.js';
import { type Outcome, serveConnection } from './connection.js';
import { isPaused, type ServerSettings, startingFile } from './control.js';
import { type Endpoint, endpointText, readEndpoint, TOUCH_EVERY_MS } from './endpoint.js';
import { dispatcher } from './jobs.js';
import { processScope, startTimeOf } from './process-identity.js';
import type { Request } from './protocol.js';

const IDLE_MS = 15 * 60_000;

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
  const folders = [folder, path.join(folder, GUARD_DIR)].map((name) => tryStat(name)?.ino);
  const files = [...packageFiles, path.join(folder, STATE_DIR, 'runtime')].map(tryStat);
  return [...folders, ...files.flatMap((stats) => [stats?.ino, stats?.ctimeMs])].join();
}

export interface ListenerData {
  settings: ServerSettings;
  /** The fingerprint from before the guard's code was loaded. */
  startedWith: string;
  /** See `claimJob`. */
  claims: Int32Array;
}

/** Resolves when the server has retired and every caller has had its reply. `main` leads to the main thread. */
export async function listen(
  { settings, startedWith, claims }: ListenerData,
  main: MessagePort,
): Promise<void> {
  const { endpointFile } = settings;
  const server = createServer({ noDelay: true }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = publish(endpointFile, (server.address() as AddressInfo).port);
  const isPublished = (): boolean => readEndpoint(endpointFile)?.password === endpoint.password;
  const isOutdated = (): boolean => fingerprint(settings) !== startedWith || isPaused(settings.folder);
  const retire = (): void => {
    if (isPublished()) ignoringErrors(() => fs.rmSync(endpointFile));
    if (server.listening) server.close();
  };

  let [calls, lastCallAt] = [0, performance.now()];
  const runOnMain = dispatcher(main, claims, retire);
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

/** The mirror of the workspace's path, as far up as no other server uses it. */
function removeEmptyFolders(start: string): void {
  ignoringErrors(() => {
    for (let folder = start; path.basename(folder) !== 'servers'; folder = path.dirname(folder))
      fs.rmdirSync(folder);
  });
}
