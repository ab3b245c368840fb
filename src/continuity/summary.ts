// What a session was asked and what came of it. It holds conversations' words, so it is printed and never stored.
import type { Guard } from '../agents/guard.js';
import { shortName } from '../agents/identity.js';
import type { Diffstat } from '../changes/diffs.js';
import { byConversation } from '../history/conversations.js';
import { journalsIn } from '../history/journal/files.js';
import { type Exchange, readExchanges } from '../history/speech.js';
import { maskSecrets } from '../lib/secrets.js';
import type { Todo } from '../lib/todos.js';
import { selectSession } from '../sessions/queries.js';
import type { Session } from '../sessions/session.js';
import { listArtifacts } from '../sessions/store.js';
import { tallyEvents } from '../sessions/tally.js';
import { eachSoundEvent, orWarn } from '../sessions/tolerant-reads.js';
import { sessionDiffstat } from './changed-files.js';
import { firstTasks } from './first-tasks.js';
import { excerpt } from './rules/excerpt.js';
import { findTodos } from './todos.js';

const KEPT_TURNS = { first: 5, last: 15 };
const MOST_CHARACTERS = 2000;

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

/** A part that cannot be read costs a warning, so that it never fails the closeout that prints it. */
export function summaryOf(guard: Guard, session: Session): WorkSummary {
  const taskOf = firstTasks(guard, session);
  const ids = [...tallyEvents(eachSoundEvent(guard, session)).agents.keys()];
  const todos = orWarn(guard, session, () => findTodos(guard, session, listArtifacts(session))) ?? [];
  return {
    ...(orWarn(guard, session, () => turnsOf(guard, session)) ?? { turns: [], omittedTurns: 0 }),
    agents: ids.map((id) => ({ id, name: shortName(id), task: taskOf(id) ?? null })),
    diffstat: sessionDiffstat(guard, session).map(({ agent, files }) => ({
      agent,
      files: files.map((file) => ({ ...file, path: maskSecrets(file.path) })),
    })),
    todos: todos.map(({ text, file }) => ({ text: maskSecrets(text), file: maskSecrets(file) })),
  };
}

type Turn = Exchange & { conversation: string };

/** The first and the last turns of a session's main conversations, whole and unmasked. */
export function keptTurns({ workspace }: Guard, session: Session): { kept: Turn[]; omittedTurns: number } {
  const kept: Turn[] = [];
  let omittedTurns = 0;
  const journals = journalsIn(workspace, session).filter(({ parent }) => !parent);
  for (const [conversation, files] of byConversation(journals)) {
    for (const exchange of readExchanges(files)) {
      kept.splice(kept.findLastIndex(({ at }) => at <= exchange.at) + 1, 0, { ...exchange, conversation });
      if (kept.length > KEPT_TURNS.first + KEPT_TURNS.last)
        omittedTurns += kept.splice(KEPT_TURNS.first, 1).length;
    }
  }
  return { kept, omittedTurns };
}

function turnsOf(guard: Guard, session: Session): Pick<WorkSummary, 'turns' | 'omittedTurns'> {
  const { kept, omittedTurns } = keptTurns(guard, session);
  const shown = (text: string | undefined): string | null => (text ? excerpt(text, MOST_CHARACTERS) : null);
  const turns = kept.map(({ conversation, at, prompt, reply }) => ({
    conversation,
    at,
    prompt: shown(prompt),
    reply: shown(reply),
  }));
  return { turns, omittedTurns };
}
