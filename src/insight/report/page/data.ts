import type { PageData } from '../page-data.js';
import { byId } from './dom.js';

export type Session = PageData['sessions'][number];
export type Agents = Session['agents'];
export type Kind = 'write' | 'redirect' | 'refusal' | 'other';

export type SessionEvent = ReturnType<typeof eventsOf>[number];

const KIND_OF = new Map<string, Kind>([
  ['wrote', 'write'],
  ['redirected', 'redirect'],
  ['folded', 'redirect'],
  ['refused', 'refusal'],
  ['start-refused', 'refusal'],
]);

export const report: PageData = JSON.parse(byId('data').textContent);

/** Newest first. */
export const { sessions } = report;

const sessionsById = new Map(sessions.map((session) => [session.id, session]));

export function sessionNamed(id: string | undefined): Session | undefined {
  return id === undefined ? undefined : sessionsById.get(id);
}

/** The data keeps events as rows, to be small. Only the session on show needs them as objects. */
export function eventsOf(session: Session) {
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
