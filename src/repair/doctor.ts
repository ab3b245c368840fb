import type { Guard } from '../agents/guard.js';
import { type SessionScan, sessionScanOf } from '../sessions/scan.js';
import { scanSessions } from '../sessions/store.js';
import { backupFindings } from './checks/backups.js';
import { changeFindings } from './checks/changes.js';
import { cloneFindings } from './checks/clone.js';
import { configFindings, sinkFindings } from './checks/config.js';
import { eventFindings } from './checks/events.js';
import { gitFindings } from './checks/git.js';
import { historyFindings, markerFindings } from './checks/history.js';
import { clientFindings, hookFindings } from './checks/hooks.js';
import { layoutFindings } from './checks/layout.js';
import { intentFindings, sessionFindings } from './checks/sessions.js';
import type { Check } from './findings.js';
import { errorFinding, type Finding } from './findings.js';

/** What `doctor` runs, in the order of its report. A check that throws is reported as `<name>-unchecked`. */
const CHECKS: Record<string, Check> = {
  clone: cloneFindings,
  layout: layoutFindings,
  config: configFindings,
  intent: intentFindings,
  sessions: sessionFindings,
  events: eventFindings,
  history: historyFindings,
  markers: markerFindings,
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
  let sessionScan: SessionScan;
  try {
    sessionScan = scanSessions(guard.workspace);
  } catch (error) {
    sessionScan = sessionScanOf([], undefined, () => 0);
    findings.push(errorFinding('sessions-unchecked', error, RUN_AGAIN));
  }
  const isSessionsRead = findings.length === 0;
  for (const [name, check] of Object.entries(CHECKS)) {
    // With no sessions to compare it with, the pointer would seem to name one that was removed.
    if (name === 'sessions' && !isSessionsRead) continue;
    try {
      findings.push(...(await check(guard, sessionScan)));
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
