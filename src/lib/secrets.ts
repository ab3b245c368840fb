import { argumentSecrets } from './secrets/arguments.js';
import { namedSecrets } from './secrets/assignments.js';
import { shapedSecrets } from './secrets/shapes.js';
import { sourceOf } from './secrets/source.js';

export const MASK = '[masked]';

/**
 * Replaces secrets with `[masked]`: those of a well-known shape, and those given to a name or an option
 * that is for one. Call it before cutting or escaping text. Its time is linear in the text's length.
 */
export function maskSecrets(text: string): string {
  return replaceSecrets(text, () => MASK);
}

/** Puts what `mask` makes of each secret in its place. */
export function replaceSecrets(text: string, mask: (secret: string) => string): string {
  const source = sourceOf(text);
  const spans = [...shapedSecrets(source), ...namedSecrets(source), ...argumentSecrets(source)];
  let [masked, from, copied] = ['', 0, 0];
  const lastSecret = (): string => (copied > from ? mask(text.slice(from, copied)) : '');
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= copied) {
      masked += lastSecret() + text.slice(copied, start);
      from = start;
    }
    copied = Math.max(copied, end);
  }
  return masked + lastSecret() + text.slice(copied);
}
