import { shortName } from '../../agents/identity.js';
import { oneLine, plural, printable, quoted } from '../../lib/text.js';
import { isBookkeeping, type SessionEvent } from '../../sessions/event-types.js';
import * as queries from '../../sessions/queries.js';
import { type Session, saysActive, sessionJson, whyUnknown } from '../../sessions/session.js';
import { describePlace } from '../../workspace/git/place.js';
import { METADATA_FILE } from '../../workspace/layout.js';
import { localTime, table } from '../cli/views/layout.js';
import { summaryText } from '../cli/views/summary.js';
import { operation } from '../define.js';
import { argument, option, text } from '../fields.js';

const id = argument('[id]', text);

export const list = operation(queries.list, {
  name: 'list',
  summary: 'List the sessions, oldest first',
  examples: ['session-guard list', 'session-guard list --all --json'],
  options: { archived: option('--all', 'include archived sessions') },
  print(sessions, { guard, terminal }) {
    const archivedCount = queries.countArchived(guard);
    if (terminal.json) return { json: { sessions: sessions.map(sessionJson), archivedCount } };
    return { text: table(sessions.map(sessionRow)) || nothingListed(archivedCount) };
  },
});

export const show = operation(queries.show, {
  name: 'show',
  summary: "Show a session's summary, details and artifacts; by default the active one's",
  examples: ['session-guard show', 'session-guard show login-bug --json', 'session-guard show --agent codex'],
  parameters: { id },
  fields: {
    agent: option('--agent <agent>', "show this agent's handoff instead; part of its id is enough"),
  },
  async print({ session, artifacts }, { guard, input, terminal }) {
    if (input.agent !== undefined) {
      const found = (await import('../../continuity/briefing.js')).handoffOf(guard, session, input.agent);
      return { json: found, text: found.handoff || 'Nothing is recorded of that agent in this session.' };
    }
    const summary = (await import('../../continuity/summary.js')).summaryOf(guard, session);
    return {
      json: { session: sessionJson(session), artifacts, summary },
      text: summaryText(summary, terminal.paint) + detailsText(session, artifacts),
    };
  },
});

export const log = operation(queries.log, {
  name: 'log',
  summary: 'Show who joined, wrote, was redirected or refused in a session',
  examples: ['session-guard log', 'session-guard log login-bug --json'],
  parameters: { id },
  fields: { all: option('--all', 'also show lock waits and saves of conversations') },
  async print({ session, events, damagedLines }, { guard, input, terminal }) {
    if (damagedLines > 0) {
      const message = `${plural(damagedLines, 'damaged line')} of the record could not be shown.`;
      guard.notify({ kind: 'warning', message });
    }
    if (terminal.json) return { json: { session_id: session.id, events, damagedLines } };
    const taskOf = (await import('../../continuity/turns.js')).firstTasks(guard, session);
    const shown = events.filter((event) => input.all || !isBookkeeping(event));
    return {
      text: table(shown.map((event) => eventRow(event, taskOf))) || 'Nothing is recorded for this session.',
    };
  },
});

export const check = operation(queries.check, {
  name: 'check',
  summary: 'Exit 1 unless this is the active session or none is active',
  examples: ['session-guard check "$ACTIVE_SESSION_ID" || exit 1'],
  parameters: { id: argument('<id>', text) },
  print: (active) => ({ json: { active: active ? sessionJson(active) : null } }),
});

function detailsText(session: Session, artifacts: string[]): string {
  const { defect } = session;
  const details = table([
    ['Session', session.id],
    ['Topic', oneLine(session.topic, 500)],
    ['Status', defect ? `unknown (metadata ${defect.kind}: ${oneLine(defect.detail)})` : session.status],
    ['Started', session.createdAt ?? 'unknown'],
    ...(session.endedAt ? [['Ended', session.endedAt]] : []),
    ['Folder', session.path],
    ['Artifacts', String(artifacts.length)],
  ]);
  return printable([details, ...artifacts.map((name) => `  ${oneLine(name, 500)}`)].join('\n'));
}

function sessionRow(session: Session): string[] {
  const { id, status, archived, topic } = session;
  const heldIn = session.defect?.heldIn;
  if (heldIn) return [oneLine(id, 255), oneLine(describePlace(heldIn)), oneLine(topic, 50), ''];
  const cause = whyUnknown(session);
  return [
    oneLine(id, 255),
    archived ? 'archived' : saysActive(session) ? 'active' : status,
    oneLine(topic, 50),
    cause ? `(${METADATA_FILE} ${oneLine(cause, 200)})` : '',
  ];
}

function nothingListed(archivedCount: number): string {
  return archivedCount > 0
    ? `Nothing but ${plural(archivedCount, 'archived session')}. See the archive with: session-guard list --all`
    : 'There are no sessions yet. Start one with: session-start <topic>';
}

function eventRow(event: SessionEvent, taskOf: (agent: string) => string | undefined): string[] {
  const { at, type, agent, from, path, session, conversation, reason, count, ms } = event;
  const task = type === 'joined' && taskOf(String(agent));
  const target = path ?? (conversation && shortName(String(conversation))) ?? session;
  const subject = task ? quoted(task) : [from, target].filter(Boolean).join(' -> ');
  const why = type === 'contested' && reason ? `just written by ${shortName(String(reason))}` : reason;
  const notes = [why, count, ms && `${ms} ms`].filter(Boolean).join(', ');
  const cells = [localTime(at), shortName(String(agent ?? '')), type, `${subject} ${notes && `(${notes})`}`];
  return cells.map((cell) => oneLine(cell, 400));
}
