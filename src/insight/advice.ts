import type { Actor } from '../agents/identity.js';
import { commandWord } from '../lib/text.js';
import { hasPendingIntent } from '../sessions/commit/intent.js';
import { decideConsent } from '../sessions/consent.js';
import { readPointer } from '../sessions/pointer.js';
import { type Problem, problemsOf, type SessionScan } from '../sessions/scan.js';
import { type Session, wasClosedAsIdle } from '../sessions/session.js';
import type { Workspace } from '../workspace/workspace.js';

export interface Situation {
  active?: Session;
  /** The newest finished session. */
  previous?: Session;
  /** The session that was paused last, if any is paused. */
  paused?: Session;
  hooksPaused: boolean;
  /** Whether `init` has been run, for this workspace or for the user. */
  wired: boolean;
  /** Whether agents have joined the active session while changes are recorded. */
  hasWorkToShow: boolean;
  /** Whether anything is wrong that a repair would mend. */
  hasProblems: boolean;
}

export interface Advice {
  /** Absent when the thing to do is not a command. */
  command?: string;
  why: string;
}

export const SEE_DOCTOR: Advice = { command: 'session-guard doctor', why: 'see each problem and its remedy' };

/** What to do next, most sensible first. An agent is never shown a command that overrides the guard. */
export function adviceFor(actor: Actor, situation: Situation): Advice[] {
  const { active, hooksPaused, wired, hasWorkToShow, hasProblems } = situation;
  const opening = active || hasProblems ? [] : openingAdvice(actor, situation);
  if (actor.kind === 'agent') {
    if (hasProblems) return [{ why: 'Tell the person about the problems above.' }];
    if (active) return [{ why: 'Work in this session, and keep your artifacts in its folder.' }];
    return opening.length > 0 ? opening : [{ why: 'Edit project files as usual, and create no session.' }];
  }
  const advice: (Advice | false | undefined)[] = [
    hasProblems && SEE_DOCTOR,
    hooksPaused && { command: 'session-guard on', why: 'guard the agents again' },
    !wired && { command: 'session-guard init', why: 'wire the agent clients to the guard' },
    ...opening,
    hasWorkToShow && { command: 'session-guard changes', why: 'see all that the agents changed' },
    active && !hasProblems && { command: 'session-guard next', why: 'hand off to a new session' },
    active && !hasProblems && { command: 'session-closeout', why: 'summarise, back up and end this one' },
  ];
  return advice.flatMap((item) => item || []);
}

function openingAdvice(actor: Actor, { previous, paused }: Situation): Advice[] {
  if (decideConsent(actor, { action: 'open' }).verdict !== 'allow') return [];
  const start = { command: 'session-start <topic>', why: 'begin a session' };
  const resuming = previous && wasClosedAsIdle(previous) ? previous : paused;
  if (!resuming || decideConsent(actor, { action: 'open', resuming }).verdict !== 'allow') return [start];
  return [{ command: `session-guard resume ${commandWord(resuming.id)}`, why: 'carry on with it' }, start];
}

/** What is wrong with the sessions, in the words of `status`. */
export function sessionProblems(workspace: Workspace, sessionScan: SessionScan): Problem[] {
  if (!hasPendingIntent(workspace)) return problemsOf(sessionScan, readPointer(workspace));
  // Half-way through an operation the pointer lags by design, so it is no evidence of tampering.
  const message =
    'An operation is under way or was interrupted. The next command that changes state finishes it.';
  return [...problemsOf(sessionScan, undefined), { code: 'interrupted', message, sessions: [] }];
}
