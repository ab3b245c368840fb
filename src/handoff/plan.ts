import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { findTodos } from '../continuity/todos.js';
import { GuardError } from '../lib/errors.js';
import { openTodos } from '../lib/todos.js';
import { noActiveSessionError } from '../sessions/refusals.js';
import type { Session } from '../sessions/session.js';
import { listArtifacts } from '../sessions/store.js';
import { exists, statOf } from '../workspace/files.js';
import { ARTIFACTS_FOLDER, firstFree } from '../workspace/layout.js';
import { upward, within } from '../workspace/paths.js';
import type { Move } from '../writes/merge-session.js';
import { planPromotion } from '../writes/promote.js';
import { HANDOFF_FILE, type Handoff, matchArtifacts } from './document.js';

export interface Promotion {
  artifact: string;
  /** As for `promote`. */
  destination?: string;
}

export interface NextChoices {
  /** Markdown, for the agents of the next session and the summary of this one. */
  note?: string;
  /** Artifacts to copy into the project. */
  promote?: Promotion[];
  /** Artifacts, or folders of them, to copy into the next session. */
  carry?: string[];
}

export interface NextPlan {
  handoff: Handoff;
  promotions: Move[];
  /** `to` is relative to the successor's `artifacts/`. */
  carries: Move[];
}

/** Resolves the choices against the session that would end, and throws on any clash. It changes nothing. */
export function planNext(guard: Guard, ending: Session | undefined, choices: NextChoices): NextPlan {
  const { promote = [], carry = [] } = choices;
  const note = (choices.note ?? '').replaceAll('\r\n', '\n').replace(/^\n+/, '').trimEnd();
  if (!ending) {
    if (promote.length + carry.length > 0) throw noActiveSessionError();
    return { handoff: { note, todos: [], carried: [] }, promotions: [], carries: [] };
  }
  const artifacts = listArtifacts(ending);
  const names = new Set(carry.flatMap((wanted) => matchArtifacts(artifacts, wanted)));
  // A carried `handoff.md` is renamed, since the new handoff takes that name.
  const earlierHandoff = firstFree(HANDOFF_FILE, (name) => names.has(name));
  const carries = [...names].map((name) => ({
    from: path.join(ending.path, ARTIFACTS_FOLDER, name),
    to: name === HANDOFF_FILE ? earlierHandoff : name,
  }));
  // Leave out items that are in a carried file or in the note: a second copy would stay unticked.
  const inNote = new Set(openTodos(note));
  const todos = findTodos(guard, ending, [...new Set([...names, ...artifacts])]).filter(
    ({ text, file }) => !inNote.has(text) && !names.has(file.slice(ARTIFACTS_FOLDER.length + 1)),
  );
  return {
    handoff: { note, from: ending.id, todos, carried: carries.map(({ to }) => to) },
    promotions: planPromotions(guard, promote),
    carries,
  };
}

export function planPromotions(guard: Guard, promotions: Promotion[]): Move[] {
  const moves = promotions.map(({ artifact, destination }) => planPromotion(guard, artifact, destination));
  for (const [index, { to }] of moves.entries()) {
    // The copy comes after the commit, so whatever would stop it has to be found now.
    const above = [...upward(path.dirname(to))].find(exists);
    if (above && !statOf(above)?.isDirectory())
      throw new GuardError('conflict', `${to} cannot be made, since ${above} is not a folder.`);
    const overlaps = (other: Move): boolean => (within(other.to, to) ?? within(to, other.to)) !== undefined;
    if (moves.slice(0, index).some(overlaps)) {
      throw new GuardError('conflict', `Two artifacts would both need ${to}.`, {
        hints: ['Give one of them another destination.'],
      });
    }
  }
  return moves;
}
