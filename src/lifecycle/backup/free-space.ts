import fs from 'node:fs';
import { errnoOf, GuardError } from '../../lib/errors.js';

const NO_ROOM = new Set<unknown>(['ENOSPC', 'EDQUOT', 'EFBIG']);

export function isDiskFull(error: unknown): boolean {
  return NO_ROOM.has(error instanceof GuardError ? error.facts.errno : errnoOf(error));
}

/** Refuses at once what cannot fit, since finding out by writing would fill the disk under everything else. */
export function requireFreeSpace(folder: string, bytes: number): void {
  const free = freeBytes(folder);
  if (bytes <= free) return;
  const megabytes = (count: number): string => `${(count / 1e6).toFixed(1)} MB`;
  throw new GuardError(
    'io',
    `ENOSPC: the backup needs ${megabytes(bytes)}, and ${megabytes(free)} are free.`,
    {
      hints: ['Free some disk space, then run the command again.'],
      facts: { errno: 'ENOSPC' },
    },
  );
}

function freeBytes(folder: string): number {
  try {
    const { bavail, bfree, blocks, bsize } = fs.statfsSync(folder);
    // Some FUSE file systems report no size at all. Root may use the reserved blocks.
    return blocks > 0 ? (process.getuid?.() === 0 ? bfree : bavail) * bsize : Infinity;
  } catch {
    return Infinity;
  }
}
