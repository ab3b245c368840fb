import type { Guard } from '../agents/guard.js';
import { type Stats, statsOf } from './figures.js';
import { readPeriod } from './period.js';

export interface StatsOptions {
  /** A date, or a duration before now such as `7d`. */
  since?: string | Date;
}

export function stats(guard: Guard, { since }: StatsOptions = {}): Stats {
  return statsOf(readPeriod(guard, since));
}
