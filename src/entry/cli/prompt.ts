import type { Socket } from 'node:net';
import { GuardError } from '../../lib/errors.js';
import { printable } from '../../lib/text.js';
import type { Io } from './terminal.js';

const ANSWER_TIMEOUT_MS = 2 * 60_000;

/** Asks the person questions on stderr, and reads the answers from a terminal, which does its own editing and echo. */
export class Prompt {
  readonly #io: Pick<Io, 'stdin' | 'stderr'>;
  /** One reader serves every question, so that answers typed ahead are not lost. */
  #lines?: AsyncIterator<string>;
  #hasAnswered = false;

  constructor(io: Pick<Io, 'stdin' | 'stderr'>) {
    this.#io = io;
  }

  /** Prints what the person needs to know before a question. */
  say(text: string): void {
    this.#io.stderr.write(`${printable(text)}\n`);
  }

  async line(question: string): Promise<string> {
    return (await this.#read(question)).trim();
  }

  /** Lines up to an empty one, with their indentation kept. */
  async paragraph(prefix: string): Promise<string> {
    const typed: string[] = [];
    for (let line = await this.#read(prefix); line.trim() !== ''; line = await this.#read(prefix))
      typed.push(line);
    return typed.join('\n');
  }

  /** Anything but yes is no. */
  async confirm(question: string): Promise<boolean> {
    return /^y(es)?$/i.test((await this.#read(`${printable(question)} [y/N] `, true)).trim());
  }

  /**
   * Ctrl-C stays a signal, and the end of input (Ctrl-D) cancels. Two minutes without input cancel too, unless the
   * person has answered before and is now typing text.
   */
  async #read(question: string, timesOut = !this.#hasAnswered): Promise<string> {
    const { createInterface } = await import('node:readline');
    const { stdin, stderr } = this.#io;
    this.#lines ??= createInterface({ input: stdin, terminal: false })[Symbol.asyncIterator]();
    stderr.write(question);
    // Stdin keeps the process alive only while a question is open.
    const handle = stdin as Partial<Socket>;
    handle.ref?.();
    let timer: NodeJS.Timeout | undefined;
    const timeout = new Promise<undefined>((resolve) => {
      if (timesOut) timer = setTimeout(() => resolve(undefined), ANSWER_TIMEOUT_MS);
    });
    const line = await Promise.race([this.#lines.next(), timeout]);
    clearTimeout(timer);
    handle.unref?.();
    if (line && !line.done) {
      this.#hasAnswered = true;
      return line.value;
    }
    stderr.write('\n');
    const why = line ? 'Cancelled' : 'No answer came in two minutes';
    throw new GuardError('declined', `${why}. Nothing was changed.`);
  }
}
