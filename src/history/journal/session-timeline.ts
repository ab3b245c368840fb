import { parseMoment } from '../../lib/time.js';
import { hasPendingIntent } from '../../sessions/commit/intent.js';
import { readEvents } from '../../sessions/events.js';
import { isPointerFresh, pointerFile, readPointer } from '../../sessions/pointer.js';
import type { Session } from '../../sessions/session.js';
import { allSessionFolders, readSession, scanSessions, sessionFolder } from '../../sessions/store.js';
import { statOf } from '../../workspace/files.js';
import type { Workspace } from '../../workspace/workspace.js';

/** A stretch of time, in milliseconds, in which one session was active, or none. */
interface Span {
  session?: Session;
  from: number;
  to: number;
}

/**
 * Tells which session was active at a moment. It is a snapshot, so take one for each batch of turns.
 * Recent moments are answered from the pointer; only an older one costs a scan of the sessions.
 */
export class SessionTimeline {
  readonly present: Span;
  readonly #workspace: Workspace;
  #past?: Span[];

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.present = presentSpan(workspace);
  }

  isPresent(at: string): boolean {
    return Date.parse(at) >= this.present.from;
  }

  /** Undefined if none was active. Of several that were, the one that began last. */
  sessionAt(at: string): Session | undefined {
    if (this.isPresent(at)) return this.present.session;
    this.#past ??= allSessionFolders(this.#workspace)
      .flatMap((folder) => spansOf(readSession(folder)))
      .sort((a, b) => b.from - a.from);
    const time = Date.parse(at);
    return this.#past.find(({ from, to }) => from <= time && time <= to)?.session;
  }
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
  const to = session.status === 'active' ? Infinity : Date.parse(session.endedAt ?? '');
  const spans: Span[] = [{ session, from: lastActivation(session), to }];
  let from = Date.parse(session.createdAt ?? '');
  for (const { type, at } of session.metadata.resumed_at ? readEvents(session).events : []) {
    if (type === 'resumed') from = Date.parse(at);
    if (type !== 'ended') continue;
    spans.push({ session, from, to: Date.parse(at) });
    from = Number.NaN;
  }
  return spans.filter((span) => span.from <= span.to);
}
