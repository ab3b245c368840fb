// Who wrote what. The event log has the writes that a tool call named. The record of changes also has those of a
// script, or of a program under `exec`.
import type { Session, SessionEvent } from '../data.js';

/** A write is recorded after it, and some file systems round a time up. */
const SLACK_MS = 2000;

/** The changes that no call named, as events. */
export function unnamedWrites({ work, lanes }: Session, logged: SessionEvent[]): SessionEvent[] {
  const writes = work.changed.files.flatMap(({ path, edits }) =>
    edits
      .filter(({ author }) => author.certainty !== 'named' && !author.isPerson)
      .map(({ at, author: { agents }, kind }): SessionEvent => {
        const lane = agents.length === 1 ? lanes.findIndex(({ name }) => name === agents[0]) : -1;
        const unsure = agents.length > 0 ? `by ${agents.join(' or ')}` : 'author unknown';
        return {
          at: Date.parse(at),
          ...(kind === 'deleted' ? { type: 'removed', kind: 'other' } : { type: 'wrote', kind: 'write' }),
          lane,
          subject: path,
          aside: lane < 0 ? unsure : 'found after its command',
        };
      }),
  );
  const times = new Map(writes.map(({ subject }): [string, number[]] => [subject, []]));
  for (const { at, type, subject } of logged)
    if (type === 'wrote' || type === 'removed') times.get(subject)?.push(at);
  const isLogged = ({ at, subject }: SessionEvent) =>
    times.get(subject)?.some((time) => Math.abs(time - at) < SLACK_MS);
  return writes.filter((write) => !isLogged(write));
}

/** Who wrote an artifact as it is. A write that is older than the file names only an earlier author. */
export function artifactAuthor(session: Session, artifact: Session['artifacts'][number]): string {
  const path = `sessions/${session.id}/artifacts/${artifact.name}`;
  const edits = session.work.changed.files.find((file) => file.path === path)?.edits ?? [];
  const edit = edits.findLast(({ author }) => author.agents.length > 0);
  const recorded = edit && { by: edit.author.agents.join(' or '), atMs: Date.parse(edit.at) };
  const { written, modifiedMs } = artifact;
  const last = recorded && recorded.atMs > (written?.atMs ?? 0) ? recorded : written;
  if (!last) return 'author unknown';
  return modifiedMs > last.atMs + SLACK_MS ? `by ${last.by}, then by someone unknown` : `by ${last.by}`;
}
