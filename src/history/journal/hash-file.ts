import fs from 'node:fs';
import { openToRead, openToWrite, statOf } from '../../workspace/files.js';

const HASH_BYTES = 8;
/** The file is searched through one small buffer, so a long conversation costs a hook no memory. */
const block = Buffer.allocUnsafeSlow(8192 * HASH_BYTES);

/** A file of 8-byte hashes, given in hex, of which only the first `trustedBytes` count. */
export class HashFile {
  readonly #file: string;
  #trustedBytes: number;
  #added: Buffer[] = [];

  constructor(file: string, trustedBytes: number) {
    this.#file = file;
    this.#trustedBytes = trustedBytes;
  }

  static holds(file: string, bytes: number): boolean {
    return bytes <= (statOf(file)?.size ?? 0);
  }

  add(hashes: string[]): void {
    this.#added.push(Buffer.from(hashes.join(''), 'hex'));
  }

  /** Deletes from `asked` every key that the file holds. */
  removeKnown(asked: Map<string, unknown>): void {
    if (asked.size === 0) return;
    // Comparing the first four bytes as a number avoids making a string of every stored hash.
    const prefixes = new Set([...asked.keys()].map((hash) => Number.parseInt(hash.slice(0, 8), 16) | 0));
    for (const bytes of this.#blocks()) {
      for (let at = 0; at < bytes.length; at += HASH_BYTES) {
        if (prefixes.has(bytes.readInt32BE(at))) asked.delete(bytes.toString('hex', at, at + HASH_BYTES));
      }
    }
  }

  /** Writes what was added, over anything that a crash left past the trusted part. Returns the new length. */
  save(): number {
    const added = Buffer.concat(this.#added);
    const descriptor = openToWrite(this.#file, 'a');
    try {
      if (fs.fstatSync(descriptor).size > this.#trustedBytes) fs.truncateSync(this.#file, this.#trustedBytes);
      fs.writeFileSync(descriptor, added);
    } finally {
      fs.closeSync(descriptor);
    }
    this.#added = [];
    this.#trustedBytes += added.length;
    return this.#trustedBytes;
  }

  *#blocks(): Generator<Buffer> {
    yield* this.#added;
    if (this.#trustedBytes === 0) return;
    const descriptor = openToRead(this.#file);
    try {
      for (let at = 0; at < this.#trustedBytes; at += block.length) {
        const length = fs.readSync(descriptor, block, 0, Math.min(block.length, this.#trustedBytes - at), at);
        yield block.subarray(0, length - (length % HASH_BYTES));
      }
    } finally {
      fs.closeSync(descriptor);
    }
  }
}
