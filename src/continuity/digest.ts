// Which files a session changed, and who did. The summary, the briefing, a handoff and `status` all take that from
// here, so that they agree. Nothing here is masked.
import type { Guard } from '../agents/guard.js';
import { latestWithinBudget, type NetChange, netByAgent, netHistories } from '../changes/net.js';
import type { Change } from '../changes/rules/change.js';
import type { FileHistory } from '../changes/rules/file-history.js';
import { authorOf } from '../changes/rules/line-history.js';
import { selectChanges } from '../changes/select.js';
import type { ChangeRecord } from '../changes/store/location.js';
import { BlobReader } from '../changes/store/objects.js';
import { isUnder } from '../lib/relative-paths.js';
import type { SessionEvent } from '../sessions/event-types.js';
import type { Session } from '../sessions/session.js';
import { orWarn, tryReadEvents } from '../sessions/tolerant-reads.js';
import { LOG_FOLDER, SESSIONS_DIR } from '../workspace/layout.js';

/** A list of files must be quick, so only this many changes are followed line by line for it. */
const MAX_FOLLOWED = 200;

/** One agent's work in one file. */
export interface FileContribution {
  path: string;
  agent?: string;
  deleted: boolean;
}

export interface TouchedFile {
  path: string;
  /** The agents that changed it. Empty if no agent is known to have. */
  agents: string[];
  deleted?: boolean;
}

export interface Digest {
  /**
   * The work that has not been undone, oldest first. If the change record has none, the files come from the event log.
   */
  touches: FileContribution[];
  /** Of every file that changed along the way. */
  histories: FileHistory[];
  /** Every path that the record has a change of, also where git made it or nothing is left of it. */
  recordedPaths: Set<string>;
}

/** With `resumedAt`, only the work since then. A record that cannot be read costs a warning, and is taken as empty. */
export function digestOf(
  guard: Guard,
  session: Session,
  open: (guard: Guard) => ChangeRecord,
  resumedAt?: string,
): Digest {
  const recorded = orWarn(guard, session, () => {
    const [record, since] = [open(guard), resumedAt ? new Date(resumedAt) : undefined];
    const changes = selectChanges(record, { session: session.id, since });
    const histories = workIn(record, changes);
    const recordedPaths = new Set(changes.flatMap(({ files }) => files.map(({ path }) => path)));
    return { histories, touches: touchesIn(record, histories, changes), recordedPaths };
  });
  if (recorded?.histories.length) return recorded;
  const { events } = tryReadEvents(guard, session);
  const touches = loggedTouches(resumedAt ? sinceResume(events) : events);
  return { histories: [], touches, recordedPaths: recorded?.recordedPaths ?? new Set() };
}

/** What git put in place is nobody's work, and neither is the Captain's Log, which the guard itself writes. */
export function workIn(record: ChangeRecord, changes: Change[]): FileHistory[] {
  return netHistories(record, changes).filter(
    ({ steps, now }) => steps.some(authorOf) && !isUnder(now.path, `${SESSIONS_DIR}/${LOG_FOLDER}`),
  );
}

function touchesIn(record: ChangeRecord, histories: FileHistory[], all: Change[]): FileContribution[] {
  const isMixed = ({ steps }: FileHistory): boolean =>
    steps.some((step) => !authorOf(step) || step.change?.agent !== steps[0]?.change?.agent);
  const followed = latestWithinBudget(record, histories.filter(isMixed), MAX_FOLLOWED);
  const blobs = new BlobReader(record);
  const places = new Map<Change | undefined, number>(all.map((change, index) => [change, index]));
  const placeOf = ({ changes }: NetChange): number => places.get(changes.at(-1)) ?? 0;
  return histories
    .flatMap((history) => netByAgent(history, followed.has(history) ? blobs : undefined))
    .sort(([, a], [, b]) => placeOf(a) - placeOf(b))
    .map(([agent, { path, after }]) => ({ path, agent, deleted: !after }));
}

export function loggedTouches(events: SessionEvent[]): FileContribution[] {
  return events.flatMap(({ type, path, agent }) =>
    path && ['wrote', 'promoted', 'removed'].includes(type)
      ? { path, agent, deleted: type === 'removed' }
      : [],
  );
}

/** The most recently changed first. */
export function byFile(touches: FileContribution[]): TouchedFile[] {
  const files = new Map<string, TouchedFile>();
  for (const { path, agent, deleted } of touches) {
    const agents = files.get(path)?.agents ?? [];
    if (agent && !agents.includes(agent)) agents.push(agent);
    files.delete(path);
    files.set(path, { path, agents, deleted });
  }
  return [...files.values()].reverse();
}

export function sinceResume(events: SessionEvent[]): SessionEvent[] {
  return events.slice(events.findLastIndex(({ type }) => type === 'resumed') + 1);
}
