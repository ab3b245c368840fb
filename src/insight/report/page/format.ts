export const number = (value: number): string => value.toLocaleString('en');
export const counted = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const percent = (fraction: number): string => `${(fraction * 100).toFixed(3)}%`;

export function asSize(bytes: number): string {
  if (bytes < 1000) return counted(bytes, 'byte');
  return bytes < 999_950 ? `${(bytes / 1000).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Joins the facts that are known. */
export const dotted = (...facts: (string | false | undefined)[]): string => facts.filter(Boolean).join(' · ');

function formatter(options: Intl.DateTimeFormatOptions): (moment: string | number) => string {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (moment) => {
    const date = new Date(moment);
    return Number.isNaN(date.getTime()) ? 'time unknown' : format.format(date);
  };
}

export const asDay = formatter({ weekday: 'short', year: 'numeric', month: 'short', day: 'numeric' });
export const asMoment = formatter({ dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });
export const asClock = formatter({ timeStyle: 'short', hourCycle: 'h23' });
export const asSeconds = formatter({ timeStyle: 'medium', hourCycle: 'h23' });
export const asDate = formatter({ month: 'short', day: 'numeric' });
export const asFullDate = formatter({ dateStyle: 'medium' });
