// What a session was asked, what it changed and what is left to do. The closing summary, the briefing, a handoff,
// `show` and the report all describe a session from this, so that they agree.
import type { Guard } from '../agents/guard.js';
import { type Diffstat, diffstat, netHistories } from '../changes/diffstat.js';
import { openRecord } from '../changes/open.js';
import { type Change, isUnder } from '../changes/rules/change.js';
import { type FileHistory, namesOf } from '../changes/rules/file-history.js';
import { selectChanges } from '../changes/select.js';
import { byConversation } from '../history/conversations.js';
import { journalsIn } from '../history/journal/files.js';
import { readable } from '../history/sharing.js';
import { type Exchange, readExchanges } from '../history/speech.js';
import type { Todo } from '../lib/todos.js';
import type { SessionEvent } from '../sessions/event-types.js';
import type { Session } from '../sessions/session.js';
import { listArtifacts } from '../sessions/store.js';
import { orWarn, readRecord } from '../sessions/tolerant-reads.js';
import { SESSIONS_DIR } from '../workspace/layout.js';
import { firstTasks } from './first-tasks.js';
import type { TaskOf } from './rules/excerpt.js';
import type { TouchedFile } from './rules/work-text.js';
import { findTodos } from './todos.js';

const KEPT_TURNS = { first: 5, last: 15 };

export interface KeptTurns {
  /** The first and the last turns of the main conversations, oldest first. */
  kept: (Exchange & { conversation: string })[];
  /** How many turns lie between those. */
  omittedTurns: number;
}

/**
 * Each part is read when it is first asked for. A part that cannot be read costs a warning and is empty, so that
 * it never fails the closeout or the hook that wants it. Nothing here is masked.
 */
export class SessionDigest {
  readonly #guard: Guard;
  readonly #session: Session;
  readonly #resumedAt?: string;
  #events?: SessionEvent[];
  #changes?: Change[];
  #histories?: FileHistory[];

  /** With `resumedAt`, the files and the diffstat cover only the work since the session was last resumed. */
  constructor(guard: Guard, session: Session, resumedAt?: string) {
    [this.#guard, this.#session, this.#resumedAt] = [guard, session, resumedAt];
  }

  events(): SessionEvent[] {
    this.#events ??= readRecord(this.#guard, this.#session).events;
    return this.#events;
  }

  /** The latest first. Where the record of changes has nothing, as when it is off, the event log names them. */
  files(): TouchedFile[] {
    // What git put in place, as in a checkout, is not the session's work.
    const recorded = this.#recordedChanges().flatMap(({ agent, files, byGit }) =>
      byGit ? [] : files.map(({ path, after }) => ({ path, agent, deleted: !after })),
    );
    const unchanged = this.unchanged();
    if (recorded.length > 0) return byFile(recorded.filter(({ path }) => !unchanged.has(path)));
    const events = this.#resumedAt ? sinceResume(this.events()) : this.events();
    return byFile(
      events.flatMap(({ type, path, agent }) =>
        path && ['wrote', 'promoted', 'removed'].includes(type)
          ? { path, agent, deleted: type === 'removed' }
          : [],
      ),
    );
  }

  /** The files that changed along the way, but in which none of the session's work is left. */
  unchanged(): Set<string> {
    const changed = new Set(this.#netHistories().flatMap(namesOf));
    const paths = this.#recordedChanges().flatMap(({ files }) => files.map(({ path }) => path));
    return new Set(paths.filter((path) => !changed.has(path)));
  }

  /** Net lines added and removed in the project's files, by agent. Artifacts are left out. */
  diffstat(): Diffstat[] {
    const inProject = this.#netHistories().filter(({ now }) => !isUnder(now.path, SESSIONS_DIR));
    return inProject.length === 0 ? [] : this.#read(() => diffstat(openRecord(this.#guard), inProject), []);
  }

  todos(): Todo[] {
    return this.#read(() => findTodos(this.#guard, this.#session, listArtifacts(this.#session)), []);
  }

  /** The start of what each agent was first asked. Unlike the other parts, this is masked. */
  tasks(): TaskOf {
    return firstTasks(this.#guard, this.#session);
  }

  turns(): KeptTurns {
    return this.#read(() => keptTurns(this.#guard, this.#session), { kept: [], omittedTurns: 0 });
  }

  #netHistories(): FileHistory[] {
    const changes = this.#recordedChanges();
    if (changes.length === 0) return [];
    this.#histories ??= this.#read(() => netHistories(openRecord(this.#guard), changes), []);
    return this.#histories;
  }

  #recordedChanges(): Change[] {
    const filter = {
      session: this.#session.id,
      since: this.#resumedAt ? new Date(this.#resumedAt) : undefined,
    };
    this.#changes ??= this.#read(() => selectChanges(openRecord(this.#guard), filter), []);
    return this.#changes;
  }

  #read<T>(part: () => T, empty: T): T {
    return orWarn(this.#guard, this.#session, part) ?? empty;
  }
}

export function sinceResume(events: SessionEvent[]): SessionEvent[] {
  return events.slice(events.findLastIndex(({ type }) => type === 'resumed') + 1);
}

function byFile(touches: { path: string; agent?: string; deleted: boolean }[]): TouchedFile[] {
  const files = new Map<string, TouchedFile>();
  for (const { path, agent, deleted } of touches) {
    const agents = files.get(path)?.agents ?? [];
    if (agent && !agents.includes(agent)) agents.push(agent);
    files.delete(path);
    files.set(path, { path, agents, deleted });
  }
  return [...files.values()].reverse();
}

function keptTurns(guard: Guard, session: Session): KeptTurns {
  const kept: KeptTurns['kept'] = [];
  let omittedTurns = 0;
  const journals = journalsIn(guard.workspace, session).filter(({ parent }) => !parent);
  for (const [conversation, files] of byConversation(readable(guard, journals))) {
    for (const exchange of readExchanges(files)) {
      kept.splice(kept.findLastIndex(({ at }) => at <= exchange.at) + 1, 0, { ...exchange, conversation });
      if (kept.length > KEPT_TURNS.first + KEPT_TURNS.last)
        omittedTurns += kept.splice(KEPT_TURNS.first, 1).length;
    }
  }
  return { kept, omittedTurns };
}
