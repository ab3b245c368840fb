import { hasPendingIntent } from '../sessions/commit/intent.js';
import { readPointer } from '../sessions/pointer.js';
import { type Problem, problemsOf, type SessionScan } from '../sessions/scan.js';
import type { Workspace } from '../workspace/workspace.js';

/** What is wrong with the sessions, in the words of `status`. */
export function sessionProblems(workspace: Workspace, roster: SessionScan): Problem[] {
  if (!hasPendingIntent(workspace)) return problemsOf(roster, readPointer(workspace));
  // Half-way through an operation the pointer lags by design, so it is no evidence of tampering.
  const message =
    'An operation is under way or was interrupted. The next command that changes state finishes it.';
  return [...problemsOf(roster, undefined), { code: 'interrupted', message, sessions: [] }];
}
