import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { inlineList, named, plural } from '../../lib/text.js';
import { eventOf } from '../../sessions/events.js';
import type { SessionScan } from '../../sessions/scan.js';
import { lstatOf, readTextLines } from '../../workspace/files.js';
import { EVENTS_FILE } from '../../workspace/layout.js';
import { linkOnWayTo } from '../../workspace/own-folders.js';
import { byHand, errorFinding, type Finding } from '../findings.js';

/** Sessions pile up, and `doctor` must stay quick. The newest are read first. */
const MOST_BYTES_READ = 64 * 1024 * 1024;
const MOST_NAMED = 10;
const REMEDY = 'Every other line still counts. Mend or delete the damaged ones, while no agent is at work.';

export function eventFindings(_guard: Guard, { sessions }: SessionScan): Finding[] {
  let bytesLeft = MOST_BYTES_READ;
  return sessions
    .toSorted((a, b) => (a.id < b.id ? 1 : -1))
    .flatMap(({ id, path: folder, defect }): Finding[] => {
      const file = path.join(folder, EVENTS_FILE);
      // These have findings of their own, as has anything here that is not a file.
      if (defect?.kind === 'unreadable' || linkOnWayTo(file) || bytesLeft <= 0) return [];
      try {
        const stats = lstatOf(file);
        if (!stats?.isFile()) return [];
        bytesLeft -= stats.size;
        const lines = damagedLines(file);
        if (lines.length === 0) return [];
        const message = `${named(`${id}/${EVENTS_FILE}`)} has ${plural(lines.length, 'damaged line')}: line ${inlineList(lines, MOST_NAMED)}.`;
        return [{ code: 'damaged-events', message, sessions: [id], ...byHand(REMEDY, 'untidy') }];
      } catch (error) {
        return [{ ...errorFinding('unreadable-events', error, 'Make it a readable file.'), sessions: [id] }];
      }
    });
}

/** Their numbers, counted from 1. */
function damagedLines(file: string): number[] {
  const damaged: number[] = [];
  let number = 0;
  for (const line of readTextLines(file)) {
    number++;
    if (line.trim() !== '' && !eventOf(line)) damaged.push(number);
  }
  return damaged;
}
