import { oneLine } from '../../lib/text.js';
import { localParts } from '../../lib/time.js';

/** A stored timestamp as local date and time, or as it is if it does not parse. */
export function localTime(at: string): string {
  const moment = new Date(at);
  return Number.isNaN(moment.getTime()) ? oneLine(at) : Object.values(localParts(moment)).join(' ');
}

/** The first `most` items, indented, one to a line, and a count of the rest. */
export function shortList(items: string[], most: number, hint = ''): string {
  const rest = items.length > most ? [`and ${items.length - most} more${hint}`] : [];
  return [...items.slice(0, most), ...rest].map((line) => `  ${oneLine(line, 200)}`).join('\n');
}
