// A session's events as the page shows them. Paths are whole, and say where a file is today.
import { shortName } from '../../agents/identity.js';
import type { ReviewedFile } from '../../changes/review/types.js';
import { isUnder } from '../../lib/relative-paths.js';
import { andMore, plural } from '../../lib/text.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import { isRefusal } from '../../sessions/tally.js';
import { LOG_FOLDER, SESSIONS_DIR } from '../../workspace/layout.js';
import { ruleInWords } from '../../writes/rules/reasons.js';
import type { SessionRecord } from '../period.js';
import type { Allowance } from './allowance.js';

/** Over all sessions. More would take memory without limit here, and make the page slow to open. */
const MAX_EVENTS = 100_000;
/** A change is recorded within this time of its event. */
const SLACK_MS = 2000;

/**
 * A row and not an object, because there may be hundreds of thousands. `lane` is -1 for no agent, `aside` is a few
 * words beside the subject, and `explanation` is sentences below it.
 */
export type EventRow = [
  at: number,
  type: string,
  lane: number,
  subject: string,
  aside: string,
  explanation?: string,
];

interface RowContext {
  laneOf: Map<string, number>;
  /** Where a path that was recorded is today. It differs for the files of an archived session. */
  placeOf(recorded: string): string;
  explanations: Allowance;
  commandOf(change: string): string | undefined;
}

/** The most events that one session may have on the page. Short sessions stay whole, and the long ones share the rest. */
export function eventsAllowedEach(counts: number[], total = MAX_EVENTS): number {
  let left = total;
  for (const [index, count] of counts.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (counts.length - index));
    if (count > share) return share;
    left -= count;
  }
  return total;
}

export function omittedEvents({ tally }: SessionRecord, allowed: number): number {
  return Math.max(0, tally.events - allowed);
}

/** The events for the page. Past the allowance, the oldest plain writes are left out, and then the oldest others. */
export function* eventsToShow(record: SessionRecord, allowed: number): Generator<SessionEvent> {
  const omitted = omittedEvents(record, allowed);
  const writes = Math.min(omitted, record.tally.writes);
  const toOmit = { writes, others: omitted - writes };
  for (const event of record.events()) {
    if (toOmit[event.type === 'wrote' ? 'writes' : 'others']-- > 0) continue;
    if (!event.type.startsWith('history-')) yield event;
  }
}

/** In order of time. */
export function eventRows(events: SessionEvent[], files: ReviewedFile[], context: RowContext): EventRow[] {
  const logged = events.map((event) => eventRow(event, context));
  return logged.concat(unnamedWrites(files, logged, context)).sort(([a], [b]) => a - b);
}

function eventRow(event: SessionEvent, context: RowContext): EventRow {
  const { at, type, agent, from, path } = event;
  const lane = context.laneOf.get(agent ?? '') ?? -1;
  const paths = [from, path && context.placeOf(path)].filter(Boolean).join(' → ');
  const explanation = explanationOf(event, context);
  const aside = [explanation ? undefined : asideOf(event), lane < 0 && agent && `by a ${agent}`];
  const row = [Date.parse(at), type, lane, paths, aside.filter(Boolean).join(', ')] as const;
  return explanation ? [...row, explanation] : [...row];
}

/**
 * The event log has the writes that a call named. The record of changes also has a script's, a person's, and
 * what git took away.
 */
function unnamedWrites(
  files: ReviewedFile[],
  logged: EventRow[],
  { laneOf, commandOf }: RowContext,
): EventRow[] {
  const times = new Map(files.map(({ path }): [string, number[]] => [path, []]));
  for (const [at, type, , subject] of logged)
    if (type === 'wrote' || type === 'removed') times.get(subject)?.push(at);
  // The guard itself writes the captain's log.
  const written = files.filter(({ path }) => !isUnder(path, `${SESSIONS_DIR}/${LOG_FOLDER}`));
  return written.flatMap(({ path, edits }) =>
    edits.flatMap(({ change, file }): EventRow[] => {
      const { agent = '', candidates, certainty, byGit, undoes } = change;
      const at = Date.parse(change.at);
      const isLogged = times.get(path)?.some((time) => Math.abs(time - at) < SLACK_MS);
      const lane = laneOf.get(agent) ?? -1;
      if (byGit) return [[at, 'reverted', lane, path, 'by git', commandOf(change.id)]];
      if (certainty === 'named' || undoes || isLogged) return [];
      const names = (agent ? [agent] : (candidates ?? [])).map(shortName).join(' or ');
      const aside = lane >= 0 ? 'found after its command' : names ? `by ${names}` : 'author unknown';
      return [[at, file.after ? 'wrote' : 'removed', lane, path, aside]];
    }),
  );
}

function asideOf({ type, reason, ms }: SessionEvent): string {
  const why = type === 'contested' && reason ? `just written by ${shortName(reason)}` : reason;
  return [why, ms && `${ms} ms`].filter(Boolean).join(', ');
}

function explanationOf(event: SessionEvent, context: RowContext): string | undefined {
  const { type, reason, message } = event;
  if (type === 'folded') return foldedFiles(event, context);
  if (type === 'redirected') return ruleInWords(reason);
  if (!isRefusal(event)) return undefined;
  if (message && !context.explanations.isSpent) return context.explanations.spend(message);
  const rule = ruleInWords(reason) ?? `It broke ${reason ? `the rule "${reason}"` : 'a rule'}.`;
  return `${rule} (The refusal's own words ${message ? 'are too many for this page' : 'were not recorded'}.)`;
}

function foldedFiles({ moves = [], count }: SessionEvent, { placeOf, explanations }: RowContext): string {
  const listed = explanations.isSpent ? [] : moves;
  const files = typeof count === 'number' ? plural(count, 'file') : 'files';
  const lines = listed.map(({ from, path }) => `${from} → ${placeOf(path)}`);
  if (moves.length === 0 && count !== 0) lines.push('(Their paths were not recorded.)');
  else lines.push(...andMore((count ?? 0) - lines.length));
  return explanations.spend(
    [`That session was merged into this one, with its ${files}.`, ...lines].join('\n'),
  );
}
