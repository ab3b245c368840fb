import type { Guard } from '../agents/guard.js';
import { diffstat, sumOf } from '../changes/diffstat.js';
import { NetEffects } from '../changes/net.js';
import { openRecord } from '../changes/open.js';
import { selectChanges } from '../changes/select.js';
import { workIn } from '../continuity/digest.js';
import { ignoringErrors } from '../lib/errors.js';
import { type Stats, statsOf } from './figures.js';
import { readPeriod } from './period.js';

export interface StatsOptions {
  /** A date, or a duration before now such as `7d`. */
  since?: string | Date;
}

export function stats(guard: Guard, { since }: StatsOptions = {}): Stats {
  const period = readPeriod(guard, since);
  return { ...statsOf(period), changed: ignoringErrors(() => netTotals(guard, period.since)) ?? null };
}

function netTotals(guard: Guard, since: string | undefined): Stats['changed'] {
  const record = openRecord(guard);
  const histories = workIn(record, selectChanges(record, { since: since ? new Date(since) : undefined }));
  const [everybody] = diffstat(record, histories, (history, blobs) => {
    const net = new NetEffects(history, blobs).of(() => true);
    return net ? [[undefined, net]] : [];
  });
  const { files = [], uncountedFiles = 0 } = everybody ?? {};
  return { files: files.length + uncountedFiles, added: 0, removed: 0, ...sumOf(files), uncountedFiles };
}
