// One hook call is one connection on loopback TCP. hooks/run.sh and client.ts are the two callers.
//
//   caller  <password>\n
//   server  <countersign> <attempt>\n
//   caller  <host>\0<pid>\0<its /proc/self/stat>\0<cwd>\0<environment>\0<payload>\0
//   server  \n                     a heartbeat, any number of times
//   server  answer <text>\n        or, since a shell reads a socket byte by byte, `file <path>\n` for a long text
//           declined <attempt>\n   the caller is to run the hook in its own process
//
// A caller that hears nothing for a second, or loses the connection, also runs the hook in its own process. It passes
// on the last <attempt>, by which that process first kills a silent server, and then skips what was already done.
import type { Environment } from '../lib/environment.js';

/** The shim's `read -t` takes whole seconds. */
export const SILENCE_MS = 1000;

/** Clients wait 30 s for a hook. This long after a server began a call its waits end, in a second attempt too. */
export const DEADLINE_MS = 25_000;

/** The attempt of a call that no server began. */
export const NOT_BEGUN = '0';

export const REQUEST_FIELDS = 6;

export interface Request {
  host: string;
  pid: number;
  stat: string;
  cwd: string;
  env: Environment;
  payload: string;
}

/** A server's try at one call. */
export interface Attempt {
  /** When it began, on the scale of `Date.now()`. */
  since?: number;
  /** The server, unless it said that it has let go of the call. */
  server?: { pid: number; startTime: string };
}

export function attemptText({ since = 0, server }: Attempt): string {
  return server ? `${since} ${server.pid} ${server.startTime}` : String(since);
}

export function parseAttempt(text: string): Attempt {
  const [since, pid, startTime] = text.split(' ');
  return {
    since: Number(since) || undefined,
    server: startTime ? { pid: Number(pid), startTime } : undefined,
  };
}

export function requestText({ host, pid, stat, cwd, env, payload }: Request): string {
  // No JSON text holds this character, and the shell drops it too.
  return `${[host, pid, stat, cwd, JSON.stringify(env), payload.replaceAll('\0', '')].join('\0')}\0`;
}

export function parseRequest(bytes: Buffer): Request {
  let start = 0;
  const next = (encoding: BufferEncoding = 'utf8'): string => {
    const end = bytes.indexOf(0, start);
    const field = bytes.toString(encoding, start, end);
    start = end + 1;
    return field;
  };
  const [host, pid, stat, cwd] = [next(), Number(next()), next('latin1'), next()];
  const env = bytes[start] === '{'.charCodeAt(0) ? JSON.parse(next()) : parseExports(next('latin1'));
  return { host, pid, stat, cwd, env, payload: next() };
}

const EXPORT = /^export (\w+)(?:="((?:[^"\\]|\\.)*)"|=\$'((?:[^'\\]|\\.)*)')?$/gms;
/** The letters of bash's escapes, and the characters that they stand for. */
const [LETTERS, ESCAPED] = ['abEfnrtv', '\x07\b\x1b\f\n\r\t\v'];

/** Reads what `export -p` prints in bash's POSIX mode, which is how the shim lists its environment without a fork. */
function parseExports(latin1: string): Environment {
  const env: Record<string, string> = {};
  for (const [, name = '', quoted, escaped] of latin1.matchAll(EXPORT)) {
    const value =
      quoted?.replace(/\\(["$\\`\n])/g, '$1') ??
      escaped?.replace(/\\(?:([0-7]{3})|(.))/g, (_, octal, letter) =>
        octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPED[LETTERS.indexOf(letter)] ?? letter),
      );
    if (value === undefined) continue;
    env[name] = /[\x80-\xff]/.test(value) ? Buffer.from(value, 'latin1').toString() : value;
  }
  return env;
}
