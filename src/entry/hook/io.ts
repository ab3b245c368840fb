import fs from 'node:fs';
import { runHook } from '../../hooks/run.js';
import { errnoOf, messageOf } from '../../lib/errors.js';
import { LIMITS, tooLargeError } from '../../lib/limits.js';
import { sleepSync } from '../../lib/time.js';

const FIRST_BUFFER_BYTES = 64 * 1024;

/**
 * Serves one hook call on the standard streams. Whatever happens, the exit code stays 0 and the tool runs.
 * Returns a rough name for the outcome, for the code cache.
 */
export async function serveHook(host: string): Promise<string> {
  try {
    const payload = readPayload();
    const probing = process.env.SESSION_GUARD_PROBE;
    const answer = probing
      ? JSON.stringify({ sessionGuardProbe: host })
      : await runHook(host, payload, process.env);
    write(answer);
    return /"(deny|refuse|updatedInput|tool_input|args)"/.exec(answer.slice(0, 200))?.[1] ?? 'pass';
  } catch (error) {
    write(JSON.stringify({ systemMessage: `session-guard did not check this call: ${messageOf(error)}` }));
    return 'failure';
  }
}

// Descriptors, not `process.stdin` and `process.stdout`: setting those streams up costs more than a decision.

function readPayload(): string {
  let buffer = Buffer.allocUnsafe(FIRST_BUFFER_BYTES);
  for (let length = readHead(buffer); length <= LIMITS.payloadBytes; ) {
    if (length === buffer.length) buffer = grown(buffer);
    const count = patiently(() => fs.readSync(0, buffer, length, buffer.length - length, null));
    if (count === 0) return buffer.toString('utf8', 0, length);
    length += count;
  }
  throw tooLargeError('The payload', LIMITS.payloadBytes);
}

/** The shim of release 0.1 passes the payload's first bytes on descriptor 3, with a newline added. */
function readHead(buffer: Buffer): number {
  if (!process.env.SESSION_GUARD_PAYLOAD_HEAD) return 0;
  // Emptied, since a child has no descriptor 3. It stays set, which tells the change record that the shim is old.
  process.env.SESSION_GUARD_PAYLOAD_HEAD = '';
  let length = 0;
  for (let count = 1; count > 0; length += count)
    count = fs.readSync(3, buffer, length, buffer.length - length, null);
  return Math.max(0, length - 1);
}

/** Straight to the limit: pages that are never touched cost nothing, and copying would. */
function grown(buffer: Buffer): Buffer<ArrayBuffer> {
  const larger = Buffer.allocUnsafe(LIMITS.payloadBytes + 1);
  buffer.copy(larger);
  return larger;
}

function write(text: string): void {
  const bytes = Buffer.from(process.platform === 'win32' ? inAscii(text) : text);
  for (let done = 0; done < bytes.length; ) done += patiently(() => fs.writeSync(1, bytes, done));
}

/** Windows PowerShell may pass a program's output through the console's code page. JSON's escapes survive that. */
function inAscii(json: string): string {
  return json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A host may hand over a non-blocking pipe, or close its end early. */
function patiently(transfer: () => number): number {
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
