import type { Verdict } from '../hosts/hook-event.js';

/** One verdict from several. Texts add up; the rest is set by at most one of them. */
export function combine(...verdicts: (Verdict | undefined)[]): Verdict {
  const joined = (key: 'context' | 'notice'): Verdict => {
    const texts = [...new Set(verdicts.map((verdict) => verdict?.[key]).filter(Boolean))];
    return texts.length > 0 ? { [key]: texts.join('\n') } : {};
  };
  // An empty text is left out, so that a pass stays silent.
  const rest = verdicts.map(({ context, notice, ...others } = {}) => others);
  return Object.assign({}, ...rest, joined('context'), joined('notice'));
}
