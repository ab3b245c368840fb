import type { SessionEvent } from './event-types.js';
import type { EventLog } from './events.js';
import { type Session, type SessionJson, sessionJson } from './session.js';

export function listJson(
  sessions: Session[],
  archivedCount: number,
): { sessions: SessionJson[]; archivedCount: number } {
  return { sessions: sessions.map(sessionJson), archivedCount };
}

export function showJson({ session, artifacts }: { session: Session; artifacts: string[] }): {
  session: SessionJson;
  artifacts: string[];
} {
  return { session: sessionJson(session), artifacts };
}

export function logJson({ session, events, damagedLines }: EventLog & { session: Session }): {
  session_id: string;
  events: SessionEvent[];
  damagedLines: number;
} {
  return { session_id: session.id, events, damagedLines };
}

export function checkJson(active: Session | undefined): { active: SessionJson | null } {
  return { active: active ? sessionJson(active) : null };
}
