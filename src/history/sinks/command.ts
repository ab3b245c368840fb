import { toJsonLines } from '../../lib/json.js';
import type { SinkContext } from './approval.js';
import { type Deliver, TransientError, withRetries } from './delivery.js';

const TIMEOUT_MS = 60_000;
const STDERR_KEPT = 300;

/** Runs the command once a batch, with no shell and the records on its stdin. Exit code 0 accepts them all. */
export function commandSink({ workspace, env }: SinkContext, [program = '', ...args]: string[]): Deliver {
  const run: Deliver = async (batch) => {
    const { execa } = await import('execa');
    const child = execa(program, args, {
      cwd: workspace.root,
      env,
      extendEnv: false,
      input: toJsonLines(batch),
      stdout: 'ignore',
      buffer: false,
      reject: false,
      timeout: TIMEOUT_MS,
    });
    let stderrTail = '';
    child.stderr?.on('data', (chunk) => {
      stderrTail = `${stderrTail}${chunk}`.slice(-STDERR_KEPT);
    });
    // A process that the command left behind may hold this pipe open for good.
    child.once('exit', () => setTimeout(() => child.stderr?.destroy(), 1000).unref());
    const { exitCode, signal, code, timedOut } = await child;
    if (timedOut) throw new Error(`${program} did not finish within ${TIMEOUT_MS / 1000} s`);
    if (exitCode === 0) return;
    if (exitCode === undefined && !signal) throw new Error(`${program} could not be started (${code})`);
    const ending = signal ? `was ended by ${signal}` : `exited with ${exitCode}`;
    throw new TransientError(`${program} ${ending}${stderrTail.trim() && `: ${stderrTail.trim()}`}`);
  };
  return (batch) => withRetries(() => run(batch));
}
