// A passage is indexed under the day and month in which it was said, so that "in March" or "on 4 March" finds it.
// These terms begin with a sign that no word can hold.

const MONTH_NAMES = 'january february march april may june july august september october november december';
const MONTHS = MONTH_NAMES.split(' ');
const MONTH = `(${MONTHS.map((name) => `${name.slice(0, 3)}(?:${name.slice(3)})?`).join('|')})`;
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th)?`;
const SPELLED = new RegExp(
  String.raw`\b(in |of )?(?:${DAY} (?:of )?)?${MONTH}\b(?: ${DAY}\b)?(?:,? (\d{4})\b)?`,
  'gi',
);
const NUMERIC = /\b(\d{4})-(\d\d)(?:-(\d\d))?\b/g;

function termsFor(year: number | undefined, month: number, day: number | undefined): string[] {
  const ofMonth = `§${year ?? ''}m${month}`;
  return day ? [ofMonth, `${ofMonth}d${day}`] : [ofMonth];
}

/** By UTC, so that the index does not depend on who built it. */
export function termsOfMoment(at: string): string[] {
  const moment = new Date(at);
  if (Number.isNaN(moment.getTime())) return [];
  const [month, day] = [moment.getUTCMonth() + 1, moment.getUTCDate()];
  return [...termsFor(moment.getUTCFullYear(), month, day), ...termsFor(undefined, month, day)];
}

export function datesIn(question: string): string[] {
  const number = (digits: string | undefined): number | undefined => (digits ? Number(digits) : undefined);
  const spelled = [...question.matchAll(SPELLED)].flatMap(([, lead, before, name = '', after, year]) => {
    // Alone, "may" and "dec" are more often other words.
    if (name.length === 3 && !(lead ?? before ?? after ?? year)) return [];
    const month = MONTHS.findIndex((full) => full.startsWith(name.toLowerCase())) + 1;
    return termsFor(number(year), month, number(before ?? after));
  });
  const numeric = [...question.matchAll(NUMERIC)].flatMap(([, year, month, day]) =>
    termsFor(number(year), Number(month), number(day)),
  );
  return [...spelled, ...numeric];
}
