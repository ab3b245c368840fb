import type { Guard } from '../agents/guard.js';
import { type SessionScan, sessionScanOf } from '../sessions/scan.js';
import { scanSessions } from '../sessions/store.js';
import { CHECKS } from './checks/index.js';
import { errorFinding, type Finding } from './findings.js';

const FOR_AGENTS = 'Tell the person: they can repair this from their own terminal.';
const RUN_AGAIN = 'Mend that, then run doctor again.';

/** Every problem in the workspace, with its cause and remedy. It changes nothing. */
export async function doctor(guard: Guard): Promise<Finding[]> {
  const findings: Finding[] = [];
  let roster: SessionScan;
  try {
    roster = scanSessions(guard.workspace);
  } catch (error) {
    roster = sessionScanOf([], undefined, () => 0);
    findings.push(errorFinding('sessions-unchecked', error, RUN_AGAIN));
  }
  const isSessionsRead = findings.length === 0;
  for (const [name, check] of Object.entries(CHECKS)) {
    // With no sessions to compare it with, the pointer would seem to name one that was removed.
    if (name === 'sessions' && !isSessionsRead) continue;
    try {
      findings.push(...(await check(guard, roster)));
    } catch (error) {
      findings.push(errorFinding(`${name}-unchecked`, error, RUN_AGAIN));
    }
  }
  findings.sort((a, b) => Number(a.severity === 'untidy') - Number(b.severity === 'untidy'));
  // An agent would run any command that it is shown, so it gets no remedies.
  return guard.actor.kind === 'agent'
    ? findings.map((finding) => ({ ...finding, remedy: FOR_AGENTS }))
    : findings;
}
