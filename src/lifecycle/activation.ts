import type { Guard } from '../agents/guard.js';
import type { AgentPresence } from '../agents/identity.js';
import { actorName } from '../agents/identity.js';
import { GuardError } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { liveAgents } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { type Plan, transact } from '../sessions/commit/transaction.js';
import { recordEvents } from '../sessions/events.js';
import { consentVoidError, errorText, messageForRecord, sessionActiveError } from '../sessions/refusals.js';
import type { SessionScan } from '../sessions/scan.js';
import { activePeriodOf, type Session } from '../sessions/session.js';
import { readSession, sessionFolder } from '../sessions/store.js';
import { decideOpening } from '../sessions/transitions.js';
import { commitEnding, type Ended, prepareEnding } from './ending.js';
import { closeIfIdle } from './idle.js';

/** What a person is asked to approve: the end of this one session. */
export interface ConsentQuestion {
  ending: Session;
  liveAgents: AgentPresence[];
  /** The topic or id that would take its place. */
  attempted: string;
}

/** Called only when the actor is a person, and with no lock held. */
export type Approver = (question: ConsentQuestion) => boolean | Promise<boolean>;

/** The steps that make one session active. */
export interface ActivationPlan {
  id: string;
  steps: Step[];
  /** Keys to add to the metadata of the session that it replaces. */
  forPredecessor?: JsonObject;
}

export interface ActivationRequest {
  operation: string;
  /** The topic or id, for messages. */
  name: string;
  resuming?: Session;
  /** Runs under the lock, and may throw to refuse. */
  open(replacing: Session | undefined): ActivationPlan;
  /** Whether the active session already satisfies the request, so that nothing need be done. */
  satisfiedBy?(active: Session): boolean;
  approve?: Approver;
  /** For the summary of the session that it replaces. */
  note?: string;
  reason?: 'handoff';
}

export interface Activation {
  session: Session;
  /** False if it was active already. */
  created: boolean;
  replaced?: Ended;
}

type FirstCommit =
  { done: string; created: boolean } | { ask: Session } | { refuse: GuardError; active?: Session };

/** The one way in which a session becomes active: `start`, `ensure`, `resume` and `next` all come here. */
export async function activate(guard: Guard, request: ActivationRequest): Promise<Activation> {
  await closeIfIdle(guard);
  const first = await transact(guard, request.operation, (scan) => planFirstCommit(guard, request, scan()));
  if ('done' in first) return { session: reread(guard, first.done), created: first.created };
  if ('refuse' in first) throw recordRefusal(guard, first.active, first.refuse);

  const ending = first.ask;
  if (!request.approve)
    throw recordRefusal(guard, ending, sessionActiveError(guard.actor, ending, request.name));
  if (!(await request.approve({ ending, liveAgents: liveAgents(guard, ending), attempted: request.name }))) {
    throw recordRefusal(
      guard,
      ending,
      new GuardError('declined', `Cancelled. ${ending.id} is still active.`),
    );
  }
  return replace(guard, request, ending);
}

function planFirstCommit(
  guard: Guard,
  request: ActivationRequest,
  sessionScan: SessionScan,
): Plan<FirstCommit> {
  const { active } = sessionScan;
  if (active && request.satisfiedBy?.(active)) return { result: { done: active.id, created: false } };
  const decision = decideOpening(sessionScan, guard.actor, request);
  if (decision.verdict === 'refuse') return { result: { refuse: decision.error, active } };
  if (decision.verdict === 'ask') return { result: { ask: decision.ending } };
  const { id, steps } = request.open(undefined);
  return { result: { done: id, created: true }, steps, active: id };
}

async function replace(guard: Guard, request: ActivationRequest, approved: Session): Promise<Activation> {
  const ending = await prepareEnding(guard, approved, request.reason ?? 'replaced', request.note);
  const done = await commitEnding(guard, request.operation, ending, (sessionScan) => {
    const decision = decideOpening(sessionScan, guard.actor, request);
    if (decision.verdict !== 'ask' || activePeriodOf(decision.ending) !== activePeriodOf(approved))
      return undefined;
    const opening = request.open(approved);
    const via = guard.actor.kind === 'person' ? guard.actor.via : undefined;
    const approval: Step = {
      do: 'event',
      path: approved.path,
      event: { type: 'approved', agent: actorName(guard.actor), reason: via, session: opening.id },
    };
    // End the old session first, so that a crash between steps never leaves two active.
    const steps = [
      approval,
      ...ending.steps({ replaced_by: opening.id, ...opening.forPredecessor }),
      ...opening.steps,
    ];
    return { result: opening.id, steps, active: opening.id };
  });
  if (!done) throw consentVoidError();
  return { session: reread(guard, done.result), created: true, replaced: done.ended };
}

function reread({ workspace }: Guard, id: string): Session {
  return readSession(sessionFolder(workspace, id));
}

function recordRefusal(guard: Guard, active: Session | undefined, error: GuardError): GuardError {
  if (active)
    recordEvents(guard, active, {
      type: 'start-refused',
      agent: actorName(guard.actor),
      reason: error.code,
      message: messageForRecord(guard.workspace, errorText(error)),
    });
  return error;
}
