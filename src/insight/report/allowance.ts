import { maskSecrets } from '../../lib/secrets.js';

/** How many characters of one kind of text, or items of one kind of list, a report may still take. */
export class Allowance {
  constructor(private left: number) {}

  get isSpent(): boolean {
    return this.left <= 0;
  }

  /**
   * Charges for `part` and returns it whole. The last part can therefore exceed the allowance, so each needs its own
   * limit.
   */
  spend<T extends { length: number }>(part: T): T {
    this.left -= part.length;
    return part;
  }
}

/** Masked before it is cut, since half a secret no longer has the shape that gives it away. */
export function maskedExcerpt(text: string, most: number, mask = maskSecrets): string {
  const masked = mask(text);
  return masked.length > most ? `${masked.slice(0, most)}… (cut short)` : masked;
}
