const NEWLINE = 0x0a;

export interface Piece {
  /** With the line's newline, if it had one. */
  bytes: Buffer;
  /** A `part` belongs to a line too long to hold, and the `last-part` ends that line. */
  kind: 'line' | 'part' | 'last-part';
}

/** Cuts at byte 0x0A and nowhere else: U+2028 and a lone carriage return are ordinary text here. */
export class LineSplitter {
  #held: Buffer[] = [];
  #size = 0;

  constructor(private readonly longest: number) {}

  *push(chunk: Buffer): Generator<Piece> {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      this.#held.push(chunk.subarray(start, end));
      this.#size += end - start;
      start = end;
      if (newline >= 0) yield* this.finish();
      else if (this.#size > this.longest) yield* this.#parts();
    }
  }

  /** Ends the current line. At the end of the input, that gives a last line which lacks its newline. */
  *finish(): Generator<Piece> {
    if (this.#size > this.longest) {
      yield* this.#parts();
      yield { kind: 'last-part', bytes: Buffer.alloc(0) };
    } else if (this.#size > 0) {
      const held = this.#held.splice(0);
      yield { kind: 'line', bytes: held.length === 1 ? (held[0] as Buffer) : Buffer.concat(held) };
    }
    this.#size = 0;
  }

  *#parts(): Generator<Piece> {
    for (const bytes of this.#held.splice(0)) yield { kind: 'part', bytes };
  }
}
