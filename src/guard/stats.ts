import type { Guard } from '../agents/guard.js';
import { figuresOf, type Stats } from '../report/figures.js';
import { readPeriod } from '../report/records.js';

export interface StatsOptions {
  /** A date, or a duration before now such as `7d`. */
  since?: string | Date;
}

export function stats(guard: Guard, { since }: StatsOptions = {}): Stats {
  return figuresOf(readPeriod(guard, since));
}
