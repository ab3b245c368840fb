import { Readable, Writable } from 'node:stream';
import { runCli } from '../../src/entry/cli/cli.js';

/** These start other programs, take over the standard streams, or run until a signal ends them. */
const OWN_PROCESS = new Set(['exec', 'acp', 'mcp', 'hook', 'watch', '--follow', '-f', '/dev/stdout']);

export function needsOwnProcess(args, env = {}) {
  return 'NODE_OPTIONS' in env || args.some((word) => OWN_PROCESS.has(word));
}

/** Runs the CLI in this process, and gives what a process would have: `{ code, signal, stdout, stderr, json }`. */
export async function cliInProcess(args, { cwd, env, input = '' }) {
  const [stdout, stderr] = [collector(), collector()];
  const stdin = Readable.from([Buffer.from(input)], { objectMode: false });
  const defined = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined));
  const code = await runCli(args, { cwd, env: defined, stdin, stdout, stderr });
  return withJson({ code, signal: null, stdout: stdout.text(), stderr: stderr.text() });
}

/** `json` is inherited, so that printing a failed assertion does not try to parse plain text. */
class Result {
  get json() {
    return JSON.parse(this.stdout);
  }
}

export function withJson(fields) {
  return Object.assign(new Result(), fields);
}

function collector() {
  const chunks = [];
  const stream = new Writable({
    write(chunk, _encoding, done) {
      chunks.push(chunk);
      done();
    },
  });
  return Object.assign(stream, { text: () => Buffer.concat(chunks).toString() });
}
