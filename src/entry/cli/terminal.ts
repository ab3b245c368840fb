import type { Readable, Writable } from 'node:stream';
import { styleText } from 'node:util';
import type { Environment } from '../../lib/environment.js';
import { asGuardError, type GuardError } from '../../lib/errors.js';
import type { JsonObject } from '../../lib/json.js';
import { printable } from '../../lib/text.js';
import type { ChildEnding } from '../../spawn/child-process.js';
import type { Notice } from '../../workspace/store.js';
import type { Outcome } from '../define.js';

/** All that the CLI takes from the process that it runs in. */
export interface Io {
  readonly env: Environment;
  readonly cwd: string;
  readonly stdin: Readable;
  readonly stdout: Writable;
  readonly stderr: Writable;
  /** By default, no stream is a terminal. */
  isTerminal?(stream: 'stdin' | 'stdout' | 'stderr'): boolean;
  /** A faster way to write to stdout than through the stream. */
  write?(text: string): void;
  /** Trades some speed for a lower peak of memory, for the rest of the process. */
  limitHeapGrowth?(): void;
  onSignal?(signal: NodeJS.Signals, listener: () => void): void;
  /** Ends the process with this signal. */
  raise?(signal: NodeJS.Signals): void;
}

type Style = Parameters<typeof styleText>[0];
type Kill = (signal: NodeJS.Signals) => void;

/** Colour must never carry meaning alone. */
export type Paint = (style: Style, text: string) => string;

const PROGRESS_EVERY_MS = { terminal: 100, pipe: 2000 };
const CHUNK_CHARACTERS = 64 * 1024;
const FORWARDED_SIGNALS: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP', 'SIGUSR2'];

/** JSON on one line. Control characters that JSON allows raw are escaped too, for terminals. */
export function jsonText(value: unknown): string {
  return printable(JSON.stringify(value));
}

/** A failure as `--json` and MCP give it. */
export function errorDocument({ code, message, hints, facts }: GuardError): JsonObject {
  return { ok: false, error: { code, message, hints, ...facts } };
}

/** A command's output and signals. */
export class Terminal {
  readonly io: Io;
  /** Whether `--json` was given. */
  readonly json: boolean;
  /** Colours text for stdout. */
  readonly paint: Paint;
  readonly #colourAllowed: boolean;

  /** `--no-color` is kept here and not in the environment, which the program under `exec` would inherit. */
  constructor(io: Io, { json = false, color = true } = {}) {
    this.io = io;
    this.json = json;
    this.#colourAllowed = color && !json;
    this.paint = this.#painterFor('stdout');
  }

  write(text: string): void {
    if (this.io.write) this.io.write(text);
    else this.io.stdout.write(text);
  }

  printJson(document: unknown): void {
    this.write(`${jsonText(document)}\n`);
  }

  /** Prints as fast as the reader reads, so that output of any size takes little memory. */
  async printAll(pieces: Iterable<string>): Promise<void> {
    let chunk = '';
    let isFirstChunk = true;
    const flush = (): Promise<unknown> => {
      const text = chunk;
      chunk = '';
      return new Promise((resume) => this.io.stdout.write(text, resume));
    };
    try {
      for (const piece of pieces) {
        chunk += piece;
        if (chunk.length < CHUNK_CHARACTERS) continue;
        if (isFirstChunk) this.io.limitHeapGrowth?.();
        isFirstChunk = false;
        await flush();
      }
    } finally {
      if (chunk) await flush();
    }
  }

  /** Streams one JSON document. `ok` comes last, so that a failure half-way still leaves it well formed. */
  async printJsonList(key: string, items: Iterable<unknown>): Promise<Outcome> {
    let exitCode = 0;
    function* pieces(): Generator<string> {
      let count = 0;
      let ending: JsonObject = { ok: true };
      yield `{"${key}":[`;
      try {
        for (const item of items) yield (count++ > 0 ? ',' : '') + jsonText(item);
      } catch (thrown) {
        const error = asGuardError(thrown);
        [ending, exitCode] = [errorDocument(error), error.exitCode];
      }
      yield `],${jsonText({ count, ...ending }).slice(1)}\n`;
    }
    await this.printAll(pieces());
    return { exitCode };
  }

  printError(error: GuardError): void {
    if (this.json) {
      this.printJson(errorDocument(error));
      return;
    }
    const { code, message, hints, cause } = error;
    const lines = [`${this.#painterFor('stderr')('red', 'session-guard:')} ${printable(message)}`];
    lines.push(...hints.map((hint) => `  - ${printable(hint)}`));
    if (code === 'internal' && cause instanceof Error) lines.push(printable(cause.stack ?? ''));
    this.io.stderr.write(`${lines.join('\n')}\n`);
  }

  /** Notices go to stderr. Progress appears only once the work is slow enough to notice. */
  noticePrinter(): (notice: Notice) => void {
    let shownAt = Date.now();
    let lineOpen = false;
    return (notice) => {
      const isTerminal = this.io.isTerminal?.('stderr') ?? false;
      const due = Date.now() - shownAt > PROGRESS_EVERY_MS[isTerminal ? 'terminal' : 'pipe'];
      const finished = notice.kind !== 'progress' || notice.done >= notice.total;
      if (lineOpen && (due || finished)) this.io.stderr.write('\r\x1b[K');
      if (finished) lineOpen = false;
      if (notice.kind !== 'progress') this.io.stderr.write(`${printable(notice.message)}\n`);
      else if (due && !finished) {
        const { message, done, total, unit = 'files' } = notice;
        lineOpen = isTerminal;
        this.io.stderr.write(`${printable(message)}: ${done} of ${total} ${unit}${lineOpen ? '' : '\n'}`);
        shownAt = Date.now();
      }
    };
  }

  /** Runs a command that goes on until it is told to stop. Ctrl-C gives 130, and SIGTERM a clean exit. */
  async untilStopped(run: (signal: AbortSignal) => Promise<void>): Promise<Outcome> {
    const stopping = new AbortController();
    for (const name of ['SIGINT', 'SIGTERM'] as const)
      this.io.onSignal?.(name, () =>
        stopping.signal.aborted ? this.io.raise?.(name) : stopping.abort(name),
      );
    await run(stopping.signal);
    return { exitCode: stopping.signal.reason === 'SIGINT' ? 130 : 0 };
  }

  /**
   * Runs a child process, forwards our signals to it except those in `delivered`, which it gets anyway, and ends as it
   * ended. Listening starts first: a signal just after the spawn would otherwise end this process and orphan the child.
   */
  async superviseChild(
    run: (onSpawn: (kill: Kill) => void) => Promise<ChildEnding>,
    delivered: NodeJS.Signals[] = [],
  ): Promise<Outcome> {
    let killChild: Kill | undefined;
    for (const name of FORWARDED_SIGNALS) {
      this.io.onSignal?.(name, () => {
        if (!killChild) this.io.raise?.(name);
        else if (!delivered.includes(name)) killChild(name);
      });
    }
    const { exitCode, signal } = await run((kill) => {
      killChild = kill;
    });
    // Dying of the same signal lets the caller tell it from an exit code.
    if (signal && FORWARDED_SIGNALS.includes(signal)) this.io.raise?.(signal);
    return { exitCode };
  }

  #painterFor(stream: 'stdout' | 'stderr'): Paint {
    let coloured: boolean | undefined;
    return (style, text) => {
      const { env } = this.io;
      coloured ??=
        this.#colourAllowed &&
        (env.FORCE_COLOR !== undefined || this.io.isTerminal?.(stream) === true) &&
        process.getBuiltinModule('node:tty').WriteStream.prototype.getColorDepth(env) > 2;
      return coloured ? styleText(style, text, { validateStream: false }) : text;
    };
  }
}
