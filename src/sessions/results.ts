import type { SessionEvent } from './event-types.js';
import type { SessionDetails, SessionLog } from './queries.js';
import { type Session, type SessionJson, sessionJson } from './session.js';

export function listJson(
  sessions: Session[],
  archivedCount: number,
): { sessions: SessionJson[]; archivedCount: number } {
  return { sessions: sessions.map(sessionJson), archivedCount };
}

export function showJson({ session, artifacts }: SessionDetails): {
  session: SessionJson;
  artifacts: string[];
} {
  return { session: sessionJson(session), artifacts };
}

export function logJson({ session, events, damagedLines }: SessionLog): {
  session_id: string;
  events: SessionEvent[];
  damagedLines: number;
} {
  return { session_id: session.id, events, damagedLines };
}

export function checkJson(active: Session | undefined): { active: SessionJson | null } {
  return { active: active ? sessionJson(active) : null };
}
