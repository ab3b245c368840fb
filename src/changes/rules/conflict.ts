// Why an undo leaves a file as it is, as callers are told.
import { shortName } from '../../agents/identity.js';
import { named } from '../../lib/text.js';
import type { Conflict } from '../undo/plan.js';

export interface UndoConflict {
  path: string;
  reason: 'changed' | 'in-the-way' | 'not-kept' | 'cannot-store' | 'cannot-write';
  /** Who has since changed the same lines, and by which change. Null where that is not known. */
  agent: string | null;
  change: string | null;
  /** For a file that the record does not cover: the kept copy, which `undo --change` restores all the same. */
  copy?: string;
}

export function explained({ path, reason, by: rivals = [] }: Conflict): UndoConflict {
  const rival = rivals.findLast((other) => other?.agent) ?? rivals.at(-1);
  return { path, reason, agent: rival?.agent ?? null, change: rival?.id ?? null };
}

export function whyLeft({ reason, agent, change, copy }: UndoConflict): string {
  if (copy)
    return `it has been written since. To restore it all the same: session-guard undo --change ${copy}`;
  switch (reason) {
    case 'changed':
      return `${agent ? named(shortName(agent)) : 'somebody'} has since changed the same lines${change ? ` (change ${change})` : ''}`;
    case 'in-the-way':
      return 'something else is now in its place';
    case 'not-kept':
      return 'its earlier bytes were not kept';
    case 'cannot-store':
      return 'it is over 10 MB or unreadable, so what is there could not be recorded first';
    case 'cannot-write':
      return 'it could not be written';
  }
}
