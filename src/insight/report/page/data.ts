import type { ReportData } from '../work.js';
import { byId } from './dom.js';

export type Session = ReportData['sessions'][number];
export type Kind = 'write' | 'redirect' | 'refusal' | 'other';

export interface SessionEvent {
  at: number;
  type: string;
  kind: Kind;
  /** An index into the session's lanes, or -1 for no agent. */
  lane: number;
  subject: string;
  aside: string;
  explanation?: string;
}

const KIND_OF = new Map<string, Kind>([
  ['wrote', 'write'],
  ['redirected', 'redirect'],
  ['folded', 'redirect'],
  ['refused', 'refusal'],
  ['start-refused', 'refusal'],
]);

export const report: ReportData = JSON.parse(byId('data').textContent);

/** Newest first. */
export const sessions: Session[] = report.sessions.toReversed();

const sessionsById = new Map(report.sessions.map((session) => [session.id, session]));

export function sessionNamed(id: string | undefined): Session | undefined {
  return id === undefined ? undefined : sessionsById.get(id);
}

/** The data keeps events as rows, to be small. Only the session on show needs them as objects. */
export function eventsOf(session: Session): SessionEvent[] {
  return session.events.map(([at, type, lane, subject, aside, explanation]) => ({
    at,
    type,
    kind: KIND_OF.get(type) ?? 'other',
    lane,
    subject,
    aside,
    explanation,
  }));
}
