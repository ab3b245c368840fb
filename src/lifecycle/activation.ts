import type { Guard } from '../agents/guard.js';
import { type AgentPresence, actorName } from '../agents/identity.js';
import type { GuardError } from '../lib/errors.js';
import type { JsonObject } from '../lib/json.js';
import { liveAgents } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { transact } from '../sessions/commit/transaction.js';
import type { NewEvent } from '../sessions/event-types.js';
import { recordEvents } from '../sessions/events.js';
import {
  consentVoidError,
  declinedError,
  errorText,
  messageForEventLog,
  sessionActiveError,
} from '../sessions/refusals.js';
import { isSameActivePeriod, type Session } from '../sessions/session.js';
import { readSession, sessionFolder } from '../sessions/store.js';
import { decideOpening, type OpeningDecision } from '../sessions/transitions.js';
import { type Ended, endSession } from './ending.js';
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
  open(): ActivationPlan;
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

/** What the first transaction found: the session is active now, or else why it is not. */
type FirstOutcome =
  { id: string; created: boolean } | (Exclude<OpeningDecision, { verdict: 'open' }> & { active?: Session });

/** Makes a session active. `start`, `ensure`, `resume` and `next` all come here. */
export async function activate(guard: Guard, request: ActivationRequest): Promise<Activation> {
  await closeIfIdle(guard);
  const { actor } = guard;
  const outcome = await transact<FirstOutcome>(guard, request.operation, (scan) => {
    const { active } = scan();
    if (active && request.satisfiedBy?.(active)) return { result: { id: active.id, created: false } };
    const decision = decideOpening(scan(), actor, request);
    if (decision.verdict !== 'open') return { result: { ...decision, active } };
    const { id, steps } = request.open();
    return { result: { id, created: true }, steps, active: id };
  });
  if ('id' in outcome) return { session: reread(guard, outcome.id), created: outcome.created };
  if (outcome.verdict === 'refuse') throw recordRefusal(guard, outcome.active, outcome.error);

  const { ending } = outcome;
  if (!request.approve) throw recordRefusal(guard, ending, sessionActiveError(actor, ending, request.name));
  if (!(await request.approve({ ending, liveAgents: liveAgents(guard, ending), attempted: request.name })))
    throw recordRefusal(guard, ending, declinedError(`${ending.id} is still active.`));
  return replaceActive(guard, request, ending);
}

/** Ends the session that a person has approved the end of, and opens its successor, in one commit. */
export async function replaceActive(
  guard: Guard,
  request: ActivationRequest,
  approved: Session,
): Promise<Activation> {
  const { actor } = guard;
  let successor = '';
  const replaced = await endSession(guard, approved, {
    operation: request.operation,
    reason: request.reason ?? 'replaced',
    note: request.note,
    plan(scan, endingSteps) {
      const decision = decideOpening(scan, actor, request);
      if (decision.verdict !== 'ask' || !isSameActivePeriod(decision.ending, approved)) return undefined;
      const { id, steps, forPredecessor } = request.open();
      successor = id;
      const via = actor.kind === 'person' ? actor.via : undefined;
      const event: NewEvent = { type: 'approved', agent: actorName(actor), reason: via, session: id };
      // End the old session first, so that a crash between steps never leaves two active.
      const ending = endingSteps({ replaced_by: id, ...forPredecessor });
      return { steps: [{ do: 'event', path: approved.path, event }, ...ending, ...steps], active: id };
    },
  });
  if (!replaced) throw consentVoidError();
  return { session: reread(guard, successor), created: true, replaced };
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
      message: messageForEventLog(guard.workspace, errorText(error)),
    });
  return error;
}
