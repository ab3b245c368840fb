import type { Guard } from '../../agents/guard.js';
import { ignoringErrors } from '../../lib/errors.js';
import { hasPendingIntent, readIntent } from '../../sessions/commit/intent.js';
import { withOtherBranches } from '../../sessions/other-branches.js';
import { readPointer } from '../../sessions/pointer.js';
import { problemsOf, type SessionScan } from '../../sessions/scan.js';
import type { Session } from '../../sessions/session.js';
import { walk } from '../../workspace/files.js';
import { METADATA_FILE, SESSIONS_DIR } from '../../workspace/layout.js';
import { isWellFormedId, looksLikeSession } from '../../workspace/session-id.js';
import type { Workspace } from '../../workspace/workspace.js';
import { unendedSessions } from '../endings.js';
import { errorFinding, type Finding, fault, fixable, untidy } from '../findings.js';
import { sessionsMarkedActive, suggestKept } from '../fix-plan.js';

/** For the problems that a person has to mend. */
const REMEDIES: Record<string, string> = {
  'session-removed': 'Put its folder back, or start another session.',
  'unreadable-metadata': 'Make it a readable file of at most 4 MB.',
  'newer-metadata': 'Upgrade session-guard to the version that wrote it.',
};

const ENDS_IT = 'ends it, with a backup and a log entry.';

export function* sessionFindings({ workspace }: Guard, scan: SessionScan): Generator<Finding> {
  const unended = new Set(unendedSessions(workspace, scan).map(({ id }) => id));
  // Half-way through an operation the pointer lags by design.
  const pointer = hasPendingIntent(workspace) ? undefined : readPointer(workspace);
  for (const { code, message, sessions } of problemsOf(scan, pointer)) {
    const does = whatFixDoes(workspace, scan, code, unended.has(sessions[0] ?? ''));
    if (does) yield fixable(code, message, does, sessions);
    else yield fault(code, message, REMEDIES[code] ?? 'See `session-guard status`.', sessions);
  }
  for (const session of withOtherBranches(workspace, scan.sessions)) {
    if (!session.defect?.heldIn) yield* metadataFindings(session, unended.has(session.id));
    yield* shapeFindings(session);
  }
}

function whatFixDoes(
  workspace: Workspace,
  scan: SessionScan,
  code: string,
  isUnended: boolean,
): string | undefined {
  if (code === 'broken-metadata')
    return isUnended ? ENDS_IT : 'writes it afresh, and keeps the old bytes beside it.';
  if (code === 'status-changed')
    return 'accepts the change, and makes the backup and log entry of a session that it finished. To undo it instead: `session-guard resume <id>`.';
  if (code !== 'several-active') return undefined;
  // Not always `scan.active`: the suggested session may be one whose metadata is broken.
  const kept = suggestKept(workspace, sessionsMarkedActive(scan));
  return `keeps ${kept?.id} (or the one given to --keep) and ends the rest, each with a backup. \`session-guard merge <id>\` folds a duplicate in.`;
}

function* metadataFindings({ id, defect, status }: Session, isUnended: boolean): Generator<Finding> {
  if (defect?.kind === 'missing' && isUnended) {
    const message = `${id}/${METADATA_FILE} was deleted while the session was active.`;
    const does = `${ENDS_IT} To carry on with it instead: \`session-guard resume <id>\`.`;
    yield fixable('missing-metadata', message, does, [id]);
  } else if (defect?.kind === 'missing') {
    const message = `${id} has no ${METADATA_FILE}: it was made by hand, was partly deleted, or is still active in another clone.`;
    const does = 'writes one that says closed. If it was deleted, try `session-guard restore <id>` first.';
    yield fixable('missing-metadata', message, does, [id]);
  } else if (!defect && status === 'unknown') {
    const message = `${id}/${METADATA_FILE} has no status that session-guard knows, so it counts as not active.`;
    const remedy = 'End it with `session-closeout <id>`, or reopen it with `session-guard resume <id>`.';
    yield untidy('unknown-status', message, remedy, [id]);
  }
}

function* shapeFindings(session: Session): Generator<Finding> {
  const { id } = session;
  const archiving = '`session-guard archive <id>`';
  if (!isWellFormedId(id)) {
    const remedy = `It works as it is, and a name is an identity, so --fix leaves it. Once it is finished, rename it, or put it away with ${archiving}.`;
    yield untidy('misnamed', `${id} is not named session-YYYYMMDD-HHMMSS-<topic>.`, remedy, [id]);
  }
  // A folder that cannot be listed must not stop the rest of the report.
  const nested = ignoringErrors(() => nestedSession(session));
  if (nested) {
    const message = `${id} has a session inside it, at ${nested}: a relative path was used from within the session.`;
    const remedy = `Move its files to where they belong, or put the whole session away with ${archiving}.`;
    yield untidy('nested-sessions', message, remedy, [id]);
  }
}

function nestedSession(session: Session): string | undefined {
  for (const { name, stats } of walk(session.path)) {
    const [parent, folder = ''] = name.split('/').slice(-2);
    if (parent === SESSIONS_DIR && stats.isDirectory() && looksLikeSession(folder)) return name;
  }
  return undefined;
}

export function* intentFindings({ workspace }: Guard): Generator<Finding> {
  try {
    const intent = readIntent(workspace);
    if (!intent) return;
    const message = `The ${intent.operation} that began at ${intent.at} was interrupted, or is still under way.`;
    yield fixable('interrupted', message, 'finishes it, as does any command that changes state.');
  } catch (error) {
    yield errorFinding('damaged-intent', error, 'Make the file readable.');
  }
}
