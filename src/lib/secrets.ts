import { argumentSecrets } from './secrets/arguments.js';
import { namedSecrets } from './secrets/assignments.js';
import { looksGenerated, looksRandom } from './secrets/literals.js';
import { shapedSecrets } from './secrets/shapes.js';
import { type Span, sourceOf } from './secrets/source.js';

export const MASK = '[masked]';

/**
 * Replaces secrets with `[masked]`: those of a well-known shape, and those given to a name or an option
 * that is for one. Call it before cutting or escaping text. Its time is linear in the text's length.
 */
export function maskSecrets(text: string): string {
  return replaceSecrets(text, () => MASK);
}

/**
 * For what a person wrote to be kept, such as a summary, where "the --password flag" is ordinary and the original is
 * stored nowhere else. Beside a name or an option, only a value that looks random is masked.
 */
export function maskSecretsInProse(text: string): string {
  const source = sourceOf(text);
  const random = [...namedSecrets(source), ...argumentSecrets(source)].filter(({ start, end }) =>
    text
      .slice(start, end)
      .split(/\s+/)
      .some((word) => looksRandom(word) || looksGenerated(word)),
  );
  return replaceSpans(text, [...shapedSecrets(source), ...random], () => MASK);
}

/** Puts what `mask` makes of each secret in its place: in the text, or in `copy`, which has the same length. */
export function replaceSecrets(text: string, mask: (secret: string) => string, copy = text): string {
  const source = sourceOf(text);
  return replaceSpans(
    copy,
    [...shapedSecrets(source), ...namedSecrets(source), ...argumentSecrets(source)],
    mask,
  );
}

/** Spans that overlap count as one secret. */
function replaceSpans(text: string, spans: Span[], mask: (secret: string) => string): string {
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
