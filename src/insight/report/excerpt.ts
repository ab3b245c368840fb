import { maskSecrets } from '../../lib/secrets.js';

/** Masked before it is cut, since half a secret no longer has the shape that gives it away. */
export function maskedExcerpt(text: string, most: number, mask = maskSecrets): string {
  const masked = mask(text);
  return masked.length > most ? `${masked.slice(0, most)}… (cut short)` : masked;
}
