import { GuardError } from './errors.js';
import { oneLine } from './text.js';
import { DURATION_HELP, parseDuration, parseMoment } from './time.js';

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
