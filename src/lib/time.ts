import { GuardError } from './errors.js';
import { oneLine } from './text.js';

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 } as const;

export const DURATION_HELP = 'a duration such as 90s, 30m, 24h, 7d or 1h30m';

/** Milliseconds. Strict on purpose: a bare `10` or a `-5m` is a mistake, not a timeout. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replace(/\s+/g, '');
  if (compact.length > 40 || !/^(\d+(\.\d+)?(ms|[dhms]))+$/.test(compact)) return undefined;
  let total = 0;
  for (const [, amount, unit] of compact.matchAll(/([\d.]+)(ms|[dhms])/g)) {
    total += Number(amount) * UNITS[unit as keyof typeof UNITS];
  }
  return total > 0 ? total : undefined;
}

/** The two largest units, such as `3h 12m`. */
export function formatDuration(milliseconds: number): string {
  const span = Math.max(0, milliseconds);
  const both = (large: keyof typeof UNITS, small: keyof typeof UNITS): string => {
    const rest = Math.floor((span % UNITS[large]) / UNITS[small]);
    return `${Math.floor(span / UNITS[large])}${large}${rest ? ` ${rest}${small}` : ''}`;
  };
  if (span >= UNITS.d) return both('d', 'h');
  if (span >= UNITS.h) return both('h', 'm');
  return span >= UNITS.m ? `${Math.floor(span / UNITS.m)}m` : `${Math.floor(span / UNITS.s)}s`;
}

/** The local date as `YYYY-MM-DD` and time as `HH:MM:SS`. */
export function localParts(moment: Date): { date: string; time: string } {
  const shifted = new Date(moment.getTime() - moment.getTimezoneOffset() * UNITS.m).toISOString();
  return { date: shifted.slice(0, 10), time: shifted.slice(11, 19) };
}

/**
 * A timestamp as the guard writes it, which needs no parsing. Days after the 28th are left out, since they must be
 * checked against the month.
 */
const CANONICAL_ISO = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const YEAR_FIRST =
  /^(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[t _-]+(\d\d?)[:.-]?(\d\d)(?:[:.-]?(\d\d)([.,]\d+)?)?\s*([ap]m)?)?\s*(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?$/i;
const YEAR_LAST = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4})\b,?(.*)$/;
const MONTH_NAME = /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b/i;

/**
 * A moment as people write it, in ISO form. With no zone it is local time.
 * `01/02/2025` could be either of two days, so it is unknown rather than a guess.
 */
export function parseMoment(value: unknown): string | undefined {
  const text = typeof value === 'number' ? String(value) : typeof value === 'string' ? value.trim() : '';
  if (CANONICAL_ISO.test(text)) return text;
  const time = text.length > 80 ? Number.NaN : millisecondsOf(text);
  return Number.isNaN(time) ? undefined : new Date(time).toISOString();
}

function millisecondsOf(text: string): number {
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (/^\d{13}$/.test(text)) return Number(text);
  const yearFirst = YEAR_FIRST.exec(text);
  if (yearFirst) return fromFields(yearFirst);
  const [, first, second, year, rest] = YEAR_LAST.exec(text) ?? [];
  if (year) {
    if (Number(first) > 12) return millisecondsOf(`${year}-${second}-${first}${rest}`);
    const certain = Number(second) > 12 || Number(first) === Number(second);
    return certain ? millisecondsOf(`${year}-${first}-${second}${rest}`) : Number.NaN;
  }
  const spelled = MONTH_NAME.test(text) && /\d{4}/.test(text);
  return spelled ? Date.parse(text.replace(/(\d)(st|nd|rd|th)\b/i, '$1')) : Number.NaN;
}

function fromFields(fields: RegExpExecArray): number {
  const [, year, month = '', day = '', hour = '0', minute = '00', second = '00', fraction = '', half, zone] =
    fields;
  const two = (part: string | number): string => String(part).padStart(2, '0');
  // `Date.parse` would take 30 February for a day in March.
  if (Number(day) > new Date(Date.UTC(Number(year), Number(month), 0)).getUTCDate()) return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0) : hour;
  const digits = zone?.replace(':', '').padEnd(5, '0') ?? '';
  const offset = /^[+-]/.test(digits) ? `${digits.slice(0, 3)}:${digits.slice(3)}` : zone ? 'Z' : '';
  const clock = `${two(hours)}:${minute}:${second}${fraction.replace(',', '.')}`;
  return Date.parse(`${year}-${two(month)}-${two(day)}T${clock}${offset}`);
}

/** Blocks the thread, for synchronous code that must wait on another process. */
export function sleepSync(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** The value of `--since`, a date or a duration before `now`, as a moment in ISO form. */
export function parseSince(since: string | Date, now: Date): string {
  const ago = typeof since === 'string' ? parseDuration(since) : undefined;
  const moment = new Date(
    since instanceof Date ? since : ago ? Math.max(0, now.getTime() - ago) : (parseMoment(since) ?? ''),
  );
  if (!Number.isNaN(moment.getTime())) return moment.toISOString();
  throw new GuardError('usage', `--since is "${oneLine(String(since))}", which names no one moment.`, {
    hints: [`Give a date with the year first, such as 2026-03-01, or ${DURATION_HELP}.`],
  });
}
