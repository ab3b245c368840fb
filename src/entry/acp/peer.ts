import type { Readable, Writable } from 'node:stream';
import { messageOf } from '../../lib/errors.js';
import { Frame } from './frame.js';
import { LineSplitter, type Piece } from './lines.js';

/** The longest line that any known client accepts. A longer line is streamed through unread, and never held whole. */
const LONGEST_LINE_MB = 64;
/** A peer that has not caught up on its input in this long has stalled. */
const STALL_MS = 1000;

/** Deals with one frame, which includes passing it on. Nothing more is read from its sender until it is done. */
type Handler = (frame: Frame) => void | Promise<void>;

/** The client or the agent, as the proxy sees it. */
export class Peer {
  /** Requests that this peer has yet to answer. Each side numbers its own, so each peer has its own table. */
  readonly #pending = new Map<string, Handler>();
  /** Frames that must wait, because an overlong line is only partly written. */
  #deferred: Buffer[] | undefined;
  readonly #stalledBytes: number;
  #stalled = false;
  #gone = false;
  #silentSince: number | undefined;

  /**
   * If this peer stalls, up to `stalledBytes` are buffered for it. The end of the other peer's stream comes after
   * its data, so without reading on the proxy would never see that peer leave.
   */
  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    { stalledBytes = 0 } = {},
  ) {
    this.#stalledBytes = stalledBytes;
    output.on('drain', () => {
      this.#stalled = false;
    });
    // A broken pipe is the usual way for a peer to leave.
    output.on('error', () => {
      this.#gone = true;
    });
  }

  /** With `onAnswer`, the answer to this request goes there, and is not passed on by itself. */
  send(frame: Frame, onAnswer?: Handler): void {
    if (onAnswer && frame.key !== undefined) this.#pending.set(frame.key, onAnswer);
    if (this.#deferred) this.#deferred.push(frame.bytes);
    else this.#write(frame.bytes);
  }

  /** Resolves once this peer has room for more, or has gone. */
  async ready(): Promise<void> {
    if (!this.output.writableNeedDrain || this.#gone) return;
    const mayBuffer = this.output.writableLength < this.#stalledBytes;
    if (this.#stalled && mayBuffer) return;
    await new Promise<void>((resolve) => {
      const events = ['drain', 'error', 'close'];
      const wake = (): void => {
        for (const event of events) this.output.off(event, wake);
        clearTimeout(timer);
        resolve();
      };
      const stall = (): void => {
        this.#stalled = true;
        wake();
      };
      const timer = mayBuffer ? setTimeout(stall, STALL_MS) : undefined;
      for (const event of events) this.output.on(event, wake);
    });
  }

  /** How long the proxy has been waiting for this peer's next bytes, in milliseconds. */
  silentFor(): number {
    return this.#silentSince === undefined ? 0 : performance.now() - this.#silentSince;
  }

  /** Resolves once all that was sent has left this process. */
  async flushed(): Promise<void> {
    if (this.#writable) await new Promise((resolve) => this.output.write('', resolve));
  }

  /**
   * Reads this peer to its end, no faster than `other` takes what is passed on. It never waits for this
   * peer to read: one that is itself blocked on a write would deadlock with the proxy.
   */
  async relayTo(other: Peer, onCall: Handler, warn: (message: string) => void): Promise<void> {
    const splitter = new LineSplitter(LONGEST_LINE_MB * 1024 * 1024);
    const dispatch = async (frame: Frame): Promise<void> => {
      const handle = frame.method === undefined ? this.#takePending(frame) : onCall;
      try {
        if (handle) return await handle(frame);
      } catch (error) {
        // Sending is a handler's last step, so a frame whose handler threw has not been passed on yet.
        warn(`A message was passed on as it came, since handling it failed: ${messageOf(error)}`);
      }
      other.send(frame);
    };
    const deliver = async (pieces: Iterable<Piece>): Promise<void> => {
      for (const piece of pieces) {
        if (piece.kind === 'line') await dispatch(new Frame(piece.bytes));
        else other.#stream(piece, warn);
      }
      await other.ready();
    };
    for await (const chunk of this.#chunks()) await deliver(splitter.push(chunk));
    await deliver(splitter.finish());
  }

  async *#chunks(): AsyncGenerator<Buffer> {
    try {
      this.#silentSince = performance.now();
      for await (const chunk of this.input) {
        this.#silentSince = undefined;
        yield chunk;
        this.#silentSince = performance.now();
      }
    } catch {
      // A reset or destroyed stream has ended, like one that was closed in good order.
    }
  }

  #takePending({ key = '' }: Frame): Handler | undefined {
    const handler = this.#pending.get(key);
    this.#pending.delete(key);
    return handler;
  }

  #stream({ bytes, kind }: Piece, warn: (message: string) => void): void {
    if (!this.#deferred)
      warn(`A line of over ${LONGEST_LINE_MB} MB is being passed on unread and unrecorded.`);
    this.#deferred ??= [];
    this.#write(bytes);
    if (kind !== 'last-part') return;
    for (const waiting of this.#deferred) this.#write(waiting);
    this.#deferred = undefined;
  }

  get #writable(): boolean {
    return !this.#gone && this.output.writable;
  }

  #write(bytes: Buffer): void {
    if (!this.#writable) return;
    // The lines of one chunk leave in one system call.
    if (!this.output.writableCorked) {
      this.output.cork();
      process.nextTick(() => this.output.uncork());
    }
    this.output.write(bytes);
  }
}
