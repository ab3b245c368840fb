// The caller's side of protocol.ts, for Node and Bun. The clients' plugins bundle it, so it needs only built-in modules.
import fs from 'node:fs';
import { connect, type Socket } from 'node:net';
import type { Environment } from '../lib/environment.js';
import { ignoringErrors } from '../lib/errors.js';
import { type Endpoint, endpointFile, isOwnProcess, isServerOff, readEndpoint } from './endpoint.js';
import { ownStat } from './process-identity.js';
import { NOT_BEGUN, requestText, SILENCE_MS } from './protocol.js';

export interface HookCall {
  host: string;
  payload: string;
  cwd: string;
  env: Environment;
}

/** Without an answer, the hook is to run in its own process, with `attempt` in `SESSION_GUARD_ATTEMPT`. */
export type Forwarded = { answer: string } | { attempt: string };

/** Hands a call to the server of `folder`, if it has one. It never rejects. */
export async function forward(folder: string, call: HookCall): Promise<Forwarded> {
  const file = isServerOff(call.env) ? undefined : endpointFile(folder, call.env);
  const endpoint = file && readEndpoint(file);
  if (!endpoint || !isOwnProcess(endpoint)) return { attempt: NOT_BEGUN };
  const socket = connect({ host: '127.0.0.1', port: endpoint.port, noDelay: true });
  const outcome = await converse(socket, endpoint, call);
  socket.destroy();
  return outcome;
}

function converse(socket: Socket, { password, countersign }: Endpoint, call: HookCall): Promise<Forwarded> {
  return new Promise((resolve) => {
    let attempt: string | undefined;
    let unread = '';
    let silence: NodeJS.Timeout | undefined;
    const finish = (outcome: Forwarded = { attempt: attempt ?? NOT_BEGUN }): void => {
      clearTimeout(silence);
      resolve(outcome);
    };
    const awaitServer = (): void => {
      clearTimeout(silence);
      // If this process was the one that stalled, the server's output is waiting. `setImmediate` lets it be read first.
      const timer = setTimeout(() => setImmediate(() => silence === timer && finish()), SILENCE_MS);
      silence = timer;
    };
    const onLine = (line: string): void => {
      const [, word = line, rest = ''] = /^(\S+) (.*)/s.exec(line) ?? [];
      if (attempt === undefined && word !== countersign) socket.destroy();
      else if (attempt === undefined) {
        attempt = rest;
        socket.write(requestText({ ...call, pid: process.pid, stat: ownStat() }));
      } else if (word === 'answer') finish({ answer: rest });
      else if (word === 'file') finish(ignoringErrors(() => ({ answer: fs.readFileSync(rest, 'utf8') })));
      else if (word === 'declined') finish({ attempt: rest });
    };
    awaitServer();
    socket.on('error', () => finish()).on('close', () => finish());
    socket.setEncoding('utf8').on('data', (text: string) => {
      if (attempt !== undefined || text.includes('\n')) awaitServer();
      const lines = (unread + text).split('\n');
      unread = lines.pop() ?? '';
      for (const line of lines) if (!socket.destroyed) onLine(line);
    });
    socket.write(`${password}\n`);
  });
}
