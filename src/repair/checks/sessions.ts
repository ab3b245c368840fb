import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import { hasPendingIntent, readIntent } from '../../sessions/commit/intent.js';
import { withOtherBranches } from '../../sessions/other-branches.js';
import { readPointer } from '../../sessions/pointer.js';
import { type Problem, problemsOf, type SessionScan } from '../../sessions/scan.js';
import type { Session } from '../../sessions/session.js';
import { walk } from '../../workspace/files.js';
import { METADATA_FILE, SESSIONS_DIR } from '../../workspace/layout.js';
import { isWellFormedId, looksLikeSession } from '../../workspace/session-id.js';
import type { Workspace } from '../../workspace/workspace.js';
import { type Advice, byFix, byHand, errorFinding, type Finding } from '../findings.js';
import { sessionsMarkedActive, suggestKept } from '../fix-plan.js';
import { unendedSessions } from '../unended.js';

const ADVICE: Record<string, Advice> = {
  'broken-metadata': byFix('writes it afresh, and keeps the old bytes beside it.'),
  'status-changed': byFix(
    'accepts the change, and makes the backup and log entry of a session that it finished. To undo it instead: `session-guard resume <id>`.',
  ),
  'session-removed': byHand('Put its folder back, or start another session.'),
  'unreadable-metadata': byHand('Make it a readable file of at most 4 MB.'),
  'newer-metadata': byHand('Upgrade session-guard to the version that wrote it.'),
};

const UNENDED = byFix('ends it, with a backup and a log entry.');

export function sessionFindings({ workspace }: Guard, sessionScan: SessionScan): Finding[] {
  // Half-way through an operation the pointer lags by design.
  const problems = problemsOf(sessionScan, hasPendingIntent(workspace) ? undefined : readPointer(workspace));
  const unended = new Set(unendedSessions(workspace, sessionScan).map(({ id }) => id));
  const adviceOnUnended = ({ code, sessions: [id = ''] }: Problem): Advice | undefined =>
    code === 'broken-metadata' && unended.has(id) ? UNENDED : undefined;
  return [
    ...problems.map((problem) => ({
      ...problem,
      ...(adviceOnUnended(problem) ?? adviceOn(problem, workspace, sessionScan)),
    })),
    ...withOtherBranches(workspace, sessionScan.sessions).flatMap((session) => [
      ...metadataFindings(session, unended.has(session.id)),
      ...shapeFindings(session),
    ]),
  ];
}

function adviceOn({ code }: Problem, workspace: Workspace, sessionScan: SessionScan): Advice {
  if (code !== 'several-active') return ADVICE[code] ?? byHand('See `session-guard status`.');
  // Not always `active`: the suggested session may be one whose metadata is broken.
  const kept = suggestKept(workspace, sessionsMarkedActive(sessionScan));
  return byFix(
    `keeps ${kept?.id} (or the one given to --keep) and ends the rest, each with a backup. \`session-guard merge <id>\` folds a duplicate in.`,
  );
}

function* metadataFindings({ id, defect, status }: Session, isUnended: boolean): Generator<Finding> {
  if (defect?.heldIn) return;
  if (defect?.kind === 'missing' && isUnended) {
    const message = `${id}/${METADATA_FILE} was deleted while the session was active.`;
    const remedy = `${UNENDED.remedy} To carry on with it instead: \`session-guard resume <id>\`.`;
    yield { code: 'missing-metadata', message, sessions: [id], ...UNENDED, remedy };
  } else if (defect?.kind === 'missing') {
    yield {
      code: 'missing-metadata',
      message: `${id} has no ${METADATA_FILE}: it was made by hand, was partly deleted, or is still active in another clone.`,
      sessions: [id],
      ...byFix('writes one that says closed. If it was deleted, try `session-guard restore <id>` first.'),
    };
  } else if (!defect && status === 'unknown') {
    yield {
      code: 'unknown-status',
      message: `${id}/${METADATA_FILE} has no status that session-guard knows, so it counts as not active.`,
      sessions: [id],
      ...byHand(
        'End it with `session-closeout <id>`, or reopen it with `session-guard resume <id>`.',
        'untidy',
      ),
    };
  }
}

function* shapeFindings(session: Session): Generator<Finding> {
  const { id } = session;
  const archiving = '`session-guard archive <id>`';
  if (!isWellFormedId(id)) {
    yield {
      code: 'misnamed',
      message: `${id} is not named session-YYYYMMDD-HHMMSS-<topic>.`,
      sessions: [id],
      ...byHand(
        `It works as it is, and a name is an identity, so --fix leaves it. Once it is finished, rename it, or put it away with ${archiving}.`,
        'untidy',
      ),
    };
  }
  const nested = nestedSession(session);
  if (nested) {
    yield {
      code: 'nested-sessions',
      message: `${id} has a session inside it, at ${nested}: a relative path was used from within the session.`,
      sessions: [id],
      ...byHand(
        `Move its files to where they belong, or put the whole session away with ${archiving}.`,
        'untidy',
      ),
    };
  }
}

function nestedSession(session: Session): string | undefined {
  try {
    for (const { name, stats } of walk(session.path)) {
      const inSessions = path.posix.basename(path.posix.dirname(name)) === SESSIONS_DIR;
      if (inSessions && stats.isDirectory() && looksLikeSession(path.posix.basename(name))) return name;
    }
  } catch {
    // A folder that cannot be listed must not stop the rest of the report.
  }
  return undefined;
}

export function intentFindings({ workspace }: Guard): Finding[] {
  try {
    const intent = readIntent(workspace);
    if (!intent) return [];
    const message = `The ${intent.operation} that began at ${intent.at} was interrupted, or is still under way.`;
    return [
      {
        code: 'interrupted',
        message,
        sessions: [],
        ...byFix('finishes it, as does any command that changes state.'),
      },
    ];
  } catch (error) {
    return [errorFinding('damaged-intent', error, 'Make the file readable.')];
  }
}
