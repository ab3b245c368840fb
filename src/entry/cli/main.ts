// Connects the CLI to this process. Nothing else in the CLI uses the process's streams, environment or signals.
import fs from 'node:fs';
import { asGuardError, errnoOf } from '../../lib/errors.js';
import { printable } from '../../lib/text.js';
import { runCli } from './cli.js';
import type { Io } from './terminal.js';

const DESCRIPTORS = { stdin: 0, stdout: 1, stderr: 2 };

export async function main(argv: string[]): Promise<void> {
  process.exitCode = await runCli(argv, new ProcessIo());
}

/** The streams are opened on first use: that loads Node's socket code, which would be a good part of what `status` costs. */
class ProcessIo implements Io {
  readonly env = process.env;
  #stdout?: NodeJS.WriteStream;
  #stderr?: NodeJS.WriteStream;

  get cwd(): string {
    return process.cwd();
  }

  get stdin(): NodeJS.ReadStream {
    return process.stdin;
  }

  get stdout(): NodeJS.WriteStream {
    this.#stdout ??= process.stdout.on('error', (error) => this.#exitAfter(error));
    return this.#stdout;
  }

  /** A failure is ignored, because a notice that nobody can read must not stop an operation half-way. */
  get stderr(): NodeJS.WriteStream {
    this.#stderr ??= process.stderr.on('error', () => {});
    return this.#stderr;
  }

  isTerminal(stream: keyof typeof DESCRIPTORS): boolean {
    const descriptor = DESCRIPTORS[stream];
    return (
      fs.fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule('node:tty').isatty(descriptor)
    );
  }

  /** Writes to the descriptor, unless the stream is open: this must not overtake output that it has buffered. */
  write(text: string): void {
    if (this.#stdout || this.isTerminal('stdout')) {
      this.stdout.write(text);
      return;
    }
    const bytes = Buffer.from(text);
    let written = 0;
    try {
      while (written < bytes.length) written += fs.writeSync(DESCRIPTORS.stdout, bytes, written);
    } catch (error) {
      // A non-blocking pipe is full, so let the stream wait for room.
      if (errnoOf(error) === 'EAGAIN') this.stdout.write(bytes.subarray(written));
      else this.#exitAfter(error);
    }
  }

  /**
   * During a long listing V8 would let about 40 MB of garbage build up in its old space between collections. The flag
   * is not set at startup, because V8 accepts a code cache only under the flags that it was saved with.
   */
  limitHeapGrowth(): void {
    process.getBuiltinModule('node:v8').setFlagsFromString('--heap-growing-percent=25');
  }

  onSignal(signal: NodeJS.Signals, listener: () => void): void {
    process.on(signal, listener);
  }

  raise(signal: NodeJS.Signals): void {
    process.removeAllListeners(signal).kill(process.pid, signal);
  }

  /** Ends the process after a failed write to stdout. A closed pipe, as under `| head`, ends it quietly. */
  #exitAfter(failure: unknown): never {
    if (errnoOf(failure) === 'EPIPE') process.exit();
    const { message, exitCode } = asGuardError(failure);
    this.stderr.write(`session-guard: ${printable(message)}\n`);
    process.exit(exitCode);
  }
}
