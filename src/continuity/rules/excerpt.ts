import { maskSecrets } from '../../lib/secrets.js';
import { oneLine } from '../../lib/text.js';

/** Masking a pasted log of megabytes would take longer than all the rest. */
const MAX_MASKED = 100_000;
const GAP = ' […] ';

/**
 * A text within `most` characters, masked before it is cut, since half a secret is not recognised. It keeps the
 * end as well as the start: an instruction often follows what was pasted.
 */
export function excerpt(text: string, most: number): string {
  if (text.length > MAX_MASKED) {
    const wholeWords = text.slice(0, MAX_MASKED).replace(/(?<!\S)\S*$/, '');
    return startOf(maskSecrets(wholeWords), most - GAP.length) + GAP.trimEnd();
  }
  return shortened(maskSecrets(text).trim(), most);
}

/** For a text that is masked already. */
export function shortened(masked: string, most: number): string {
  if (masked.length <= most) return masked;
  const end = Math.max(1, Math.floor((most - GAP.length) / 3));
  return startOf(masked, most - GAP.length - end) + GAP + masked.slice(-end).replace(/^[\udc00-\udfff]/, '');
}

function startOf(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, '');
}

export type TaskOf = (agent: string) => string | undefined;

/** The start of a prompt, masked, to show beside an agent's name. */
export function taskLine(prompt: string | undefined): string | undefined {
  return prompt ? oneLine(excerpt(prompt, 1000), 80) : undefined;
}
