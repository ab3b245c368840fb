import { type Session, type SessionJson, sessionJson } from '../sessions/session.js';
import type { Activation } from './activation.js';
import type { Closeout } from './closeout.js';
import type { Pause } from './pause.js';

export interface ActivationJson {
  session: SessionJson;
  created: boolean;
  replaced: SessionJson | null;
}

/** For `start` and `resume`. */
export function activationJson(activation: Activation): ActivationJson {
  const { replaced } = activation;
  return { ...ensureJson(activation), replaced: replaced ? sessionJson(replaced.session) : null };
}

export function ensureJson({ session, created }: Activation): Omit<ActivationJson, 'replaced'> {
  return { session: sessionJson(session), created };
}

export function closeoutJson({ session, ended, backup, log }: Closeout): {
  session: SessionJson;
  ended: boolean;
  backup?: string;
  log?: string;
} {
  return { session: sessionJson(session), ended, backup, log };
}

export function pauseJson({ session, paused }: Pause): { session: SessionJson; paused: boolean } {
  return { session: sessionJson(session), paused };
}

export function archiveJson(
  sessions: Session[],
  dryRun = false,
): { archived: SessionJson[]; dryRun: boolean } {
  return { archived: sessions.map(sessionJson), dryRun };
}
