// What a session was asked and what came of it. It holds conversations' words, so it is printed and never stored.

import type { Guard } from '../agents/guard.js';
import { shortName } from '../agents/identity.js';
import { type Diffstat, diffstat } from '../changes/diffstat.js';
import { openRecord } from '../changes/open.js';
import { maskSecrets } from '../lib/secrets.js';
import type { Todo } from '../lib/todos.js';
import { selectSession } from '../sessions/queries.js';
import type { Session } from '../sessions/session.js';
import { tallyEvents } from '../sessions/tally.js';
import { eachReadableEvent, orWarn } from '../sessions/tolerant-reads.js';
import { type Digest, digestOf } from './digest.js';
import { excerpt } from './rules/excerpt.js';
import { todosOf } from './todos.js';
import { firstTasks, keptTurns } from './turns.js';

const MAX_CHARACTERS = 2000;

export interface SummaryTurn {
  conversation: string;
  at: string;
  /** Null if it was given before the session began. */
  prompt: string | null;
  /** The turn's final reply; null if it had none. */
  reply: string | null;
}

export interface SummaryAgent {
  id: string;
  /** The short id that every command shows and accepts. */
  name: string;
  /** The start of what it was first asked in the session. */
  task: string | null;
}

/** Secrets are masked throughout. */
export interface WorkSummary {
  /** Of the main conversations, oldest first: the first 5 and the last 15. */
  turns: SummaryTurn[];
  /** How many turns lie between those. */
  omittedTurns: number;
  agents: SummaryAgent[];
  diffstat: Diffstat[];
  todos: Todo[];
}

/** The summary of the session that `id` names, or of the active one. */
export function summary(guard: Guard, id?: string): WorkSummary {
  return summaryOf(guard, selectSession(guard, id));
}

export function linesChanged(guard: Guard, session: Session, { histories }: Digest): Diffstat[] {
  if (histories.length === 0) return [];
  return orWarn(guard, session, () => diffstat(openRecord(guard), histories)) ?? [];
}

/** A part that cannot be read costs a warning, so that it never fails the closeout that prints it. */
export function summaryOf(guard: Guard, session: Session): WorkSummary {
  const taskOf = firstTasks(guard, session);
  const { kept, omittedTurns } = keptTurns(guard, session);
  const shown = (text: string | undefined): string | null => (text ? excerpt(text, MAX_CHARACTERS) : null);
  const agents = [...tallyEvents(eachReadableEvent(guard, session)).agents.keys()];
  return {
    turns: kept.map(({ conversation, at, prompt, reply }) => ({
      conversation,
      at,
      prompt: shown(prompt),
      reply: shown(reply),
    })),
    omittedTurns,
    agents: agents.map((id) => ({ id, name: shortName(id), task: taskOf(id) ?? null })),
    diffstat: linesChanged(guard, session, digestOf(guard, session, openRecord)).map((stat) => ({
      ...stat,
      files: stat.files.map((file) => ({ ...file, path: maskSecrets(file.path) })),
    })),
    todos: todosOf(guard, session).map(({ text, file }) => ({
      text: maskSecrets(text),
      file: maskSecrets(file),
    })),
  };
}
