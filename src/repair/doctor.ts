import type { Guard } from '../agents/guard.js';
import { readForgotten } from '../history/forgotten/markers.js';
import { type SessionScan, sessionScanOf } from '../sessions/scan.js';
import { scanSessions } from '../sessions/store.js';
import { changeFindings } from './checks/changes.js';
import { layoutFindings } from './checks/layout.js';
import { cloneFindings, gitFindings } from './checks/repository.js';
import { intentFindings, sessionFindings } from './checks/sessions.js';
import { clientFindings, hookFindings, sinkFindings } from './checks/setup.js';
import { backupFindings, eventFindings, historyFindings } from './checks/stored-data.js';
import { type Check, errorFinding, type Finding, ifUnreadable } from './findings.js';

/** What `doctor` runs, in the order of its report. A check that throws is reported as `<name>-unchecked`. */
const CHECKS: Record<string, Check> = {
  clone: cloneFindings,
  layout: layoutFindings,
  config: (guard) =>
    ifUnreadable('bad-config', () => guard.config, 'Correct the file, or delete it to use the defaults.'),
  intent: intentFindings,
  sessions: sessionFindings,
  events: eventFindings,
  history: historyFindings,
  // A marker of `history forget` that cannot be read stops all recording.
  markers: ({ workspace }) =>
    ifUnreadable('damaged-marker', () => readForgotten(workspace), 'Make the file readable.'),
  sinks: sinkFindings,
  changes: changeFindings,
  hooks: hookFindings,
  clients: clientFindings,
  git: gitFindings,
  backups: backupFindings,
};

const FOR_AGENTS = 'Tell the person: they can repair this from their own terminal.';
const RUN_AGAIN = 'Mend that, then run doctor again.';

/** Every problem in the workspace, with its cause and remedy. It changes nothing. */
export async function doctor(guard: Guard): Promise<Finding[]> {
  const findings: Finding[] = [];
  let scan: SessionScan;
  try {
    scan = scanSessions(guard.workspace);
  } catch (error) {
    scan = sessionScanOf([], undefined, () => 0);
    findings.push(errorFinding('sessions-unchecked', error, RUN_AGAIN));
  }
  const isSessionsRead = findings.length === 0;
  for (const [name, check] of Object.entries(CHECKS)) {
    // With no sessions to compare it with, the pointer would seem to name one that was removed.
    if (name === 'sessions' && !isSessionsRead) continue;
    try {
      for await (const finding of check(guard, scan)) findings.push(finding);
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
