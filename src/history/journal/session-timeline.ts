import { parseMoment } from '../../lib/time.js';
import { hasPendingIntent } from '../../sessions/commit/intent.js';
import { readEvents } from '../../sessions/events.js';
import { readTurnSpans } from '../../sessions/paused-turns.js';
import { isPointerFresh, pointerFile, readPointer } from '../../sessions/pointer.js';
import { isFinished, pausedAt, type Session } from '../../sessions/session.js';
import { allSessionFolders, readSession, scanSessions, sessionFolder } from '../../sessions/store.js';
import { exists, statOf } from '../../workspace/files.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { ConversationInfo } from './types.js';

/** A stretch of time, in milliseconds, in which one session was active, or none. */
interface Span {
  session?: Session;
  from: number;
  to: number;
}

/**
 * Tells which session was active at a moment. It is a snapshot, so take one for each batch of turns.
 * Given a conversation, it tells which session its turns belong to. That can be a paused session, or one that
 * adopted the conversation, rather than the one that was active.
 * Recent moments are answered from the pointer; only an older one costs a scan of the sessions.
 */
export class SessionTimeline {
  readonly present: Span;
  /** Turns that the conversation finished in a paused session. */
  readonly #paused: Span[];
  #past?: Span[];

  constructor(
    private readonly workspace: Workspace,
    private readonly info?: ConversationInfo,
  ) {
    this.#paused = info ? pausedSpans(workspace, info) : [];
    this.present = presentSpan(workspace);
  }

  isPresent(at: string): boolean {
    const time = Date.parse(at);
    return time >= this.present.from && !spanAt(this.#paused, time);
  }

  sessionNow(now: Date): Session | undefined {
    return (spanAt(this.#paused, now.getTime()) ?? this.present).session;
  }

  /** Undefined if none was active. Of several that were, the one that began last. */
  sessionAt(at: string): Session | undefined {
    const time = Date.parse(at);
    const recent = spanAt([...this.#paused, this.present], time);
    if (recent) return recent.session;
    this.#past ??= allSessionFolders(this.workspace)
      .flatMap((folder) => spansOf(readSession(folder)))
      .sort((a, b) => b.from - a.from);
    return (spanAt(this.#past, time) ?? this.#past.findLast((span) => this.#adopts(span, time)))?.session;
  }

  /**
   * Whether this session adopted the conversation. The turn that starts a session is journalled afterwards, but its
   * timestamps are from before the start.
   */
  #adopts({ session, from }: Span, time: number): boolean {
    const adopted = session?.metadata.adopted;
    const isFirstSpan = from === Date.parse(session?.createdAt ?? '');
    return (
      isFirstSpan && time <= from && Array.isArray(adopted) && !!this.info && isOfAgents(this.info, adopted)
    );
  }
}

function spanAt(spans: Span[], time: number): Span | undefined {
  return spans.find(({ from, to }) => from <= time && time <= to);
}

/** Whether the conversation is that of one of these agents, or of a subagent of theirs. */
export function isOfAgents(info: ConversationInfo, agents: unknown[]): boolean {
  return [...agentIdsOf(info), info.parent].some((id) => id !== undefined && agents.includes(id));
}

/** A conversation has its agent's id, except under `exec` and the ACP proxy, where the agent has a name. */
function agentIdsOf({ conversation, source, agent = source }: ConversationInfo): string[] {
  return agent === source || agent.includes('/') ? [conversation] : [conversation, agent];
}

function pausedSpans(workspace: Workspace, info: ConversationInfo): Span[] {
  const sessions = new Map<string, Session | undefined>();
  return agentIdsOf(info)
    .flatMap((id) => readTurnSpans(workspace, id))
    .flatMap(({ session: id, from, to = Infinity }) => {
      if (!sessions.has(id)) {
        const folder = [false, true]
          .map((archived) => sessionFolder(workspace, id, archived))
          .find(({ path }) => exists(path));
        sessions.set(id, folder && readSession(folder));
      }
      const session = sessions.get(id);
      const ended = session && isFinished(session) ? Date.parse(session.endedAt ?? '') : Infinity;
      return session ? { session, from, to: Math.min(to, ended) } : [];
    });
}

function presentSpan(workspace: Workspace): Span {
  const id = hasPendingIntent(workspace) ? undefined : readPointer(workspace);
  if (id === '' && isPointerFresh(workspace)) {
    return { from: statOf(pointerFile(workspace))?.mtimeMs ?? Infinity, to: Infinity };
  }
  const pointed = id ? readSession(sessionFolder(workspace, id)) : undefined;
  const session = pointed?.status === 'active' ? pointed : scanSessions(workspace).active;
  return { session, from: session ? lastActivation(session) || 0 : Infinity, to: Infinity };
}

function lastActivation({ metadata, createdAt }: Session): number {
  return Date.parse(parseMoment(metadata.resumed_at) ?? createdAt ?? '');
}

/** The metadata has the last span. Earlier ones, of a session that was resumed, are in its events. */
function spansOf(session: Session): Span[] {
  const to = session.status === 'active' ? Infinity : Date.parse(pausedAt(session) ?? session.endedAt ?? '');
  const spans: Span[] = [{ session, from: lastActivation(session), to }];
  let from = Date.parse(session.createdAt ?? '');
  for (const { type, at } of session.metadata.resumed_at ? readEvents(session).events : []) {
    if (type === 'resumed') from = Date.parse(at);
    if (type !== 'ended' && type !== 'paused') continue;
    spans.push({ session, from, to: Date.parse(at) });
    from = Number.NaN;
  }
  return spans.filter((span) => span.from <= span.to);
}
