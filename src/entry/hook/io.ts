import fs from 'node:fs';
import path from 'node:path';
import { errnoOf, ignoringErrors, messageOf } from '../../lib/errors.js';
import { LIMITS, tooLargeError } from '../../lib/limits.js';
import { sleepSync } from '../../lib/time.js';
import { forward } from '../../server/client.js';
import { killSilentServer, startServer } from '../../server/control.js';
import { folderOfCall, isServerOff } from '../../server/endpoint.js';
import { DEADLINE_MS, NOT_BEGUN, parseAttempt } from '../../server/protocol.js';
import { loadBundle } from '../bundles.js';

const FIRST_BUFFER_BYTES = 64 * 1024;

/**
 * Serves one hook call on the standard streams. Whatever happens, the exit code stays 0 and the tool runs. `byShim` is
 * set when one of our shims started this process, as opposed to a hook that a person configured by hand.
 */
export async function serveHook(host: string, { byShim = false } = {}): Promise<void> {
  // The shim passes its folder, and the outcome of its attempt to reach the server. Child processes must not inherit
  // them.
  const { SESSION_GUARD_SHIM: shimFolder, SESSION_GUARD_ATTEMPT: attempt } = process.env;
  delete process.env.SESSION_GUARD_SHIM;
  delete process.env.SESSION_GUARD_ATTEMPT;
  try {
    const payload = readPayload();
    if (process.env.SESSION_GUARD_PROBE) return write(JSON.stringify({ sessionGuardProbe: host }));

    const { env } = process;
    const cwd = ignoringErrors(() => process.cwd()) ?? '/';
    const folder = shimFolder && !isServerOff(env) && ignoringErrors(() => folderOfCall(shimFolder, cwd));
    const forwarded =
      folder && !attempt
        ? await forward(folder, { host, payload, cwd, env })
        : { attempt: attempt || NOT_BEGUN };
    if ('answer' in forwarded) return write(forwarded.answer);

    const earlier = parseAttempt(forwarded.attempt);
    killSilentServer(earlier);
    const caller = {
      cwd,
      retryOf: earlier.since,
      deadline: earlier.since && earlier.since + DEADLINE_MS,
      otherRelease: byShim && shimFolder === undefined,
    };
    write(await loadBundle<typeof import('./handler.js')>('handler').runHook(host, payload, env, caller));
    if (folder) ignoringErrors(() => startServer(path.join(import.meta.dirname, 'server.cjs'), folder, env));
  } catch (error) {
    write(JSON.stringify({ systemMessage: `session-guard did not check this call: ${messageOf(error)}` }));
  }
}

// Descriptors, not `process.stdin` and `process.stdout`: setting those streams up costs more than a decision.

function readPayload(): string {
  let buffer = Buffer.allocUnsafe(FIRST_BUFFER_BYTES);
  for (let length = 0; length <= LIMITS.payloadBytes; ) {
    if (length === buffer.length) buffer = grown(buffer);
    const count = retryUntilReady(() => fs.readSync(0, buffer, length, buffer.length - length, null));
    if (count === 0) return buffer.toString('utf8', 0, length);
    length += count;
  }
  throw tooLargeError('The payload', LIMITS.payloadBytes);
}

/** Grows to the size limit in one step: untouched pages cost no memory, whereas repeated copying costs time. */
function grown(buffer: Buffer): Buffer<ArrayBuffer> {
  const larger = Buffer.allocUnsafe(LIMITS.payloadBytes + 1);
  buffer.copy(larger);
  return larger;
}

function write(text: string): void {
  const sent = process.platform === 'win32' ? inAscii(text) : text;
  // Room for the longest encoding, which saves measuring a long text first.
  const bytes = Buffer.allocUnsafe(sent.length * 3);
  const length = bytes.write(sent);
  for (let done = 0; done < length; )
    done += retryUntilReady(() => fs.writeSync(1, bytes, done, length - done));
}

/** Windows PowerShell may pass a program's output through the console's code page. JSON's escapes survive that. */
function inAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/**
 * Retries a read or write while a non-blocking pipe is not ready. A pipe that the client has closed ends the transfer.
 */
function retryUntilReady(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (errnoOf(error) === 'EPIPE') return Infinity;
      if (errnoOf(error) === 'EOF') return 0;
      if (errnoOf(error) !== 'EAGAIN') throw error;
      sleepSync(1);
    }
  }
}
