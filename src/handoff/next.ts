import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { messageOf } from '../lib/errors.js';
import {
  type Activation,
  type ActivationPlan,
  activate,
  type ConsentQuestion,
  replaceActive,
} from '../lifecycle/activation.js';
import { newSession, usableTopic } from '../lifecycle/start.js';
import { liveAgents } from '../sessions/active.js';
import type { Step } from '../sessions/commit/intent.js';
import { discardDraft, newDraft, requireDraft } from '../sessions/commit/leftovers.js';
import { consentVoidError, declinedError } from '../sessions/refusals.js';
import { isSameActivePeriod, type Session } from '../sessions/session.js';
import { scanSessions, sessionFolder } from '../sessions/store.js';
import { decideOpening } from '../sessions/transitions.js';
import { copyFile } from '../workspace/files/copy.js';
import { exists } from '../workspace/files.js';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import { stateFile } from '../workspace/workspace.js';
import type { Move } from '../writes/merge-session.js';
import { promote } from '../writes/promote.js';
import { checkNote, HANDOFF_FILE, type Handoff, handoffBrief, handoffDocument } from './document.js';
import { type NextChoices, type NextPlan, planNext } from './plan.js';

export interface NextOptions extends NextChoices {
  /** Asks the person whether the active session may end. Without it, an active session refuses. */
  approve?(question: ConsentQuestion & { plan: NextPlan }): boolean | Promise<boolean>;
  /** The session that the person was shown, or null for none. If that has changed since, nothing is done. */
  shown?: Session | null;
}

export interface Transition extends Activation {
  promoted: Move[];
  /** Promotions that failed after the handoff, which stands. Each artifact is still where it was. */
  unpromoted: (Move & { reason: string })[];
  /** Under the successor's `artifacts/`. */
  carried: string[];
}

/** Ends the active session and starts its successor in one commit. With none active, it starts one. */
export async function next(guard: Guard, given: string, options: NextOptions = {}): Promise<Transition> {
  const { approve, shown } = options;
  const topic = usableTopic(guard, given);
  checkNote(options.note ?? '');
  const scan = scanSessions(guard.workspace);
  if (shown !== undefined && !isSameActivePeriod(shown ?? undefined, scan.active)) throw consentVoidError();
  const decision = decideOpening(scan, guard.actor, { name: topic });
  if (decision.verdict !== 'ask' || !approve) return startWithNote(guard, topic, options);

  // Ask here instead of in `activate`, which would count a "no" as a duplicate session prevented.
  const { ending } = decision;
  const question = { ending, liveAgents: liveAgents(guard, ending), attempted: topic };
  if (!(await approve({ ...question, plan: planNext(guard, ending, options) }))) {
    throw declinedError(`${ending.id} is still active.`);
  }
  return handOver(guard, topic, ending, options);
}

/** No one can approve an ending, so this is `start` with a note: it refuses if a session is active. */
async function startWithNote(guard: Guard, topic: string, choices: NextChoices): Promise<Transition> {
  const open = (): ActivationPlan => planSuccessor(guard, topic, planNext(guard, undefined, choices).handoff);
  const activation = await activate(guard, { operation: 'next', name: topic, open });
  return { ...activation, promoted: [], unpromoted: [], carried: [] };
}

async function handOver(
  guard: Guard,
  topic: string,
  approved: Session,
  choices: NextChoices,
): Promise<Transition> {
  const { workspace } = guard;
  if (!isSameActivePeriod(scanSessions(workspace).active, approved)) throw consentVoidError();
  // Planned again, because files may have come or gone while the question was open.
  const { handoff, promotions, carries } = planNext(guard, approved, choices);
  // Copying is slow, so it happens outside the lock. The commit then only moves the copies into place.
  const draft = newDraft(stateFile(workspace), approved.id);
  const copyOf = (index: number): string => path.join(draft, String(index));
  const copySteps = (artifacts: string): Step[] => {
    requireDraft(
      carries.every((_, index) => exists(copyOf(index))),
      'The copy of an artifact to carry over',
    );
    const moves = carries.map(
      ({ to }, index): Step => ({ do: 'move', path: copyOf(index), to: path.join(artifacts, to) }),
    );
    return [...moves, { do: 'remove', path: draft }];
  };
  try {
    for (const [index, { from }] of carries.entries()) copyFile(from, copyOf(index));
    const open = (): ActivationPlan => planSuccessor(guard, topic, handoff, copySteps);
    const note = handoff.note || undefined;
    const activation = await replaceActive(
      guard,
      { operation: 'next', name: topic, reason: 'handoff', note, open },
      approved,
    );
    return { ...activation, ...promoteEach(guard, promotions), carried: handoff.carried };
  } finally {
    discardDraft(workspace, draft);
  }
}

/**
 * Runs after the commit, which may touch only the guard's folders. A refused handoff then leaves no copies in the
 * project.
 */
function promoteEach(guard: Guard, moves: Move[]): Pick<Transition, 'promoted' | 'unpromoted'> {
  const promoted: Move[] = [];
  const unpromoted: Transition['unpromoted'] = [];
  for (const move of moves) {
    try {
      promoted.push(promote(guard, move.from, move.to));
    } catch (error) {
      unpromoted.push({ ...move, reason: messageOf(error) });
    }
  }
  return { promoted, unpromoted };
}

function planSuccessor(
  guard: Guard,
  topic: string,
  handoff: Handoff,
  copySteps?: (artifacts: string) => Step[],
): ActivationPlan {
  // With a note, `handoffBrief` returns only the note. Add the line that points to open items and carried files.
  const besideNote = handoff.note && handoffBrief({ ...handoff, note: '' });
  const brief = [handoffBrief(handoff), besideNote].filter(Boolean).join('\n');
  const { id, steps } = newSession(guard, topic, {
    ...(handoff.from && { previous_session: handoff.from }),
    ...(brief && { handoff: brief }),
  });
  const artifacts = path.join(sessionFolder(guard.workspace, id).path, ARTIFACTS_FOLDER);
  const files = copySteps?.(artifacts) ?? [];
  if (brief)
    files.push({ do: 'create', path: path.join(artifacts, HANDOFF_FILE), text: handoffDocument(handoff) });
  // The last step makes it active, and by then an agent must find everything that its briefing names.
  return { id, steps: steps.toSpliced(-1, 0, ...files), forPredecessor: { next_session: id } };
}
