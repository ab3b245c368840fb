import type { Guard } from '../agents/guard.js';
import { ignoringErrors } from '../lib/errors.js';
import { requireAdministrator } from '../sessions/active.js';
import { hasPendingIntent, type Step } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import { type Session, salvagedMetadata } from '../sessions/session.js';
import { lastChange, readSession, scanSessions } from '../sessions/store.js';
import { DEFAULT_CONFIG } from '../workspace/config.js';
import { exists } from '../workspace/files.js';
import { matchId } from '../workspace/session-id.js';
import { doctor } from './doctor.js';
import { completeEnding, endDuplicate, requireStillActive } from './endings.js';
import type { Finding } from './findings.js';
import {
  type FixPlan,
  needsMetadata,
  planFix,
  type Repair,
  sessionsMarkedActive,
  sessionToKeep,
  suggestKept,
} from './fix-plan.js';

export interface KeepQuestion {
  /** Each session that says it is active, most recently used first. */
  candidates: { session: Session; lastUsed: string }[];
  suggested: Session;
}

export interface FixOptions {
  /** The session to keep active: its id, or a unique part of it. */
  keep?: string;
  /** Gives the id to keep when several are active and `keep` is not set. No lock is held meanwhile. */
  choose?: (question: KeepQuestion) => string | Promise<string>;
  /** Called with the plan before any of it is carried out. */
  onPlan?: (repairs: Repair[]) => void;
  /** Only plan. */
  dryRun?: boolean;
}

export interface Fix {
  repairs: Repair[];
  /** The session that is active afterwards. */
  kept?: Session;
  /** What is left for a person. */
  remaining: Finding[];
}

/** Each repair is one commit, so an interrupted run leaves fewer problems and the next one mends the rest. */
export async function fix(caller: Guard, options: FixOptions = {}): Promise<Fix> {
  const guard = withUsableConfig(caller);
  if (!options.dryRun) {
    requireAdministrator(guard, 'repair the workspace');
    if (hasPendingIntent(guard.workspace)) await transact(guard, 'repair', () => ({ result: undefined }));
  }
  const scan = scanSessions(guard.workspace);
  const kept =
    options.keep === undefined
      ? await chooseKept(guard, sessionsMarkedActive(scan), options)
      : sessionToKeep(guard, scan, options.keep);
  const plan = planFix(guard, scan, kept);
  const { repairs } = plan;
  options.onPlan?.(repairs);
  if (options.dryRun)
    return { repairs, kept, remaining: (await doctor(caller)).filter(({ fixable }) => !fixable) };
  if (repairs.length > 0) await carryOut(guard, plan);
  return { repairs, kept: kept && readSession(kept), remaining: await doctor(caller) };
}

/** A bad config is one of the findings, and must not stand in the way of mending the others. */
function withUsableConfig(guard: Guard): Guard {
  return ignoringErrors(() => guard.config)
    ? guard
    : Object.create(guard, { config: { value: DEFAULT_CONFIG } });
}

async function chooseKept(
  guard: Guard,
  markedActive: Session[],
  { choose, dryRun }: FixOptions,
): Promise<Session | undefined> {
  const suggested = suggestKept(guard.workspace, markedActive);
  if (!suggested || markedActive.length < 2 || !choose || dryRun) return suggested;
  const candidates = markedActive
    .map((session) => ({ session, lastUsed: new Date(lastChange(session)).toISOString() }))
    .sort((a, b) => Date.parse(b.lastUsed) - Date.parse(a.lastUsed));
  return matchId(markedActive, await choose({ candidates, suggested }));
}

async function carryOut(guard: Guard, { kept, ending, unended, needingMetadata }: FixPlan): Promise<void> {
  for (const session of unended) await completeEnding(guard, session);
  if (kept) for (const duplicate of ending) await endDuplicate(guard, 'repair', duplicate, kept);
  // After the endings, so that broken metadata is never rewritten as one more `active`.
  await transact(guard, 'repair', (scan) => {
    const { active } = scan();
    const steps = needingMetadata.map(readSession).flatMap(rebuildMetadata);
    const current = kept && requireStillActive(kept);
    if (!current || (active && active.id !== current.id))
      return { result: undefined, steps, active: active?.id ?? null };
    return { result: undefined, steps: [...steps, ...keepActive(current)], active: current.id };
  });
}

function keepActive(session: Session): Step[] {
  const { path, defect } = session;
  const rewrite: Step = { do: 'metadata', path, set: { ...salvagedMetadata(session), status: 'active' } };
  return [{ do: 'ignore', path, active: true }, ...(defect?.kind === 'broken' ? [rewrite] : [])];
}

function rebuildMetadata(session: Session): Step[] {
  if (!needsMetadata(session) || !exists(session.path)) return [];
  const closed_at = new Date(lastChange(session)).toISOString();
  const set = { ...salvagedMetadata(session), status: 'closed', closed_at, reconstructed: true };
  const write: Step = { do: 'metadata', path: session.path, set };
  // Ignore the reconstructed file, since the real one may still arrive by a pull: git overwrites an ignored file, but
  // refuses to overwrite an untracked one.
  return session.defect?.kind === 'missing'
    ? [{ do: 'ignore', path: session.path, active: true }, write]
    : [write];
}
