import { BOUNDS } from '../bounds.js';

/** The text is not PowerShell as far as this reader knows it, or is past a limit. */
export class Unreadable extends Error {}

/** A position in a script. Its patterns must be sticky. */
export class Scanner {
  private at = 0;
  private taken = 0;
  private depth = 0;

  constructor(private readonly source: string) {}

  get ended(): boolean {
    return this.at >= this.source.length;
  }

  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.source);
  }

  take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.source);
    if (!match) return undefined;
    if (++this.taken > BOUNDS.source) throw new Unreadable();
    this.at = pattern.lastIndex;
    return match;
  }

  expect(pattern: RegExp): RegExpExecArray {
    const match = this.take(pattern);
    if (!match) throw new Unreadable();
    return match;
  }

  nested<T>(read: () => T): T {
    if (++this.depth > BOUNDS.nesting) throw new Unreadable();
    const result = read();
    this.depth--;
    return result;
  }
}
