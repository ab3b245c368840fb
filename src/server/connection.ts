// The server's side of protocol.ts, for one connection.
import { timingSafeEqual } from 'node:crypto';
import fs from 'node:fs';
import type { Socket } from 'node:net';
import { ignoringErrors } from '../lib/errors.js';
import { LIMITS } from '../lib/limits.js';
import type { Endpoint } from './endpoint.js';
import { isInScope } from './process-identity.js';
import { attemptText, parseRequest, REQUEST_FIELDS, type Request, SILENCE_MS } from './protocol.js';

const HEARTBEAT_MS = SILENCE_MS / 5;
/** How long a caller may take to send its next bytes, or to hang up after the reply. */
const PATIENCE_MS = 10_000;
const LONGEST_INLINE_ANSWER = 2000;

/** An answer, or the call is declined. `begun` says that the handler may have done a part of it. */
export type Outcome = { answer: string } | { begun: boolean };

export interface Service {
  endpoint: Endpoint;
  /** A new path in the private folder. */
  answerFile(): string;
  /** `since` is when the caller connected. */
  handle(request: Request, since: number): Promise<Outcome>;
}

export async function serveConnection(socket: Socket, service: Service): Promise<void> {
  const { endpoint } = service;
  socket.on('error', () => {}).setTimeout(PATIENCE_MS, () => socket.destroy());
  if (!(await hearsPassword(socket, endpoint.password))) return void socket.destroy();

  const since = Date.now();
  socket.write(`${endpoint.countersign} ${attemptText({ since, server: endpoint })}\n`);
  const request = await receiveRequest(socket);
  const heartbeat = setInterval(() => socket.write('\n'), HEARTBEAT_MS);
  const isServable = request && isInScope(endpoint.scope, request.pid, request.stat);
  const outcome = isServable ? await service.handle(request, since) : { begun: false };
  clearInterval(heartbeat);

  const declined = (begun: boolean): string => `declined ${attemptText(begun ? { since } : {})}`;
  const reply =
    'answer' in outcome
      ? (ignoringErrors(() => answerLine(outcome.answer, socket, service)) ?? declined(true))
      : declined(outcome.begun);
  socket.end(`${reply}\n`);
}

function hearsPassword(socket: Socket, password: string): Promise<boolean> {
  const expected = Buffer.from(`${password}\n`);
  return new Promise((resolve) => {
    socket.once('close', () => resolve(false));
    socket.once('data', (heard: Buffer) =>
      resolve(heard.length === expected.length && timingSafeEqual(heard, expected)),
    );
  });
}

/** Undefined if it is cut short, malformed or too large. The caller's own process then says what is wrong. */
function receiveRequest(socket: Socket): Promise<Request | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let [size, fields] = [0, 0];
    socket.once('close', () => resolve(undefined));
    socket.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > LIMITS.payloadBytes) return resolve(undefined);
      chunks.push(chunk);
      for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) fields++;
      if (fields >= REQUEST_FIELDS) resolve(ignoringErrors(() => parseRequest(Buffer.concat(chunks))));
      // bash cannot turn off Nagle's algorithm, so it holds back the rest until this part is acknowledged. A heartbeat
      // carries the acknowledgement, which the kernel would otherwise delay by 40 ms.
      else socket.write('\n');
    });
  });
}

function answerLine(answer: string, socket: Socket, service: Service): string {
  const fitsOnLine = answer.length <= LONGEST_INLINE_ANSWER && !answer.includes('\n');
  if (fitsOnLine || socket.destroyed) return `answer ${answer}`;
  const file = service.answerFile();
  socket.once('close', () => ignoringErrors(() => fs.rmSync(file)));
  fs.writeFileSync(file, answer, { mode: 0o600, flag: 'wx' });
  return `file ${file}`;
}
