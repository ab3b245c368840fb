import type { EndReason } from '../core/lifecycle.js';
import type { Session } from '../core/session.js';
import type { SummaryFacts } from '../core/summary.js';
import { listArtifacts } from '../store/sessions.js';
import type { Guard } from './guard.js';

export async function gatherSummaryFacts(
  guard: Guard,
  session: Session,
  reason: EndReason,
  note: string | undefined,
): Promise<SummaryFacts> {
  return { session, reason, note, endedAt: guard.now(), artifacts: listArtifacts(session) };
}
