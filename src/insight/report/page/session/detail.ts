// The selected session: its header, and the panels below it.
import { report, type Session, sessionNamed, sessions } from '../data.js';
import { byId, type Child, fill, h } from '../dom.js';
import { asMoment, counted, dotted } from '../format.js';
import { markdown } from '../markdown.js';
import { problemsOf } from '../overview/warnings.js';
import { changes } from '../review/review.js';
import { reveal, selectedSession, view, watch } from '../view.js';
import { commandToCopy, link, section } from '../widgets.js';
import { activity } from './activity.js';
import { artifacts, conversations } from './documents.js';
import { opening } from './opening.js';

/** From the top down. Each is built once for a session, and uses `live` for what can change. */
const PANELS = [backToList, header, opening, changes, activity, summary, artifacts, conversations];

export function drawDetail(): void {
  let shown: Session | undefined;
  watch(['session', 'filter', 'state'], () => {
    const session = selectedSession();
    if (session && session === shown) return;
    fill(byId('detail'), session ? PANELS.map((panel) => panel(session)) : h('p.empty.undo', whyNothing()));
    shown = session;
  });
}

/** Selects a session and brings its detail onto the screen. On a narrow one it lies below the list. */
export function showDetail(session: Session): void {
  reveal(session);
  if (isBelowList()) {
    byId('detail').focus({ preventScroll: true });
    byId('detail').scrollIntoView();
  } else showTitle();
}

/** Beside the list, the detail is scrolled until its title is on the screen. */
export function showTitle(): void {
  if (!isBelowList() && byId('detail').getBoundingClientRect().top < 0) byId('detail').scrollIntoView();
}

function isBelowList(): boolean {
  return byId('detail').getBoundingClientRect().left < byId('list').getBoundingClientRect().right;
}

function backToList(): HTMLElement {
  const onclick = (): void => {
    byId('list').parentElement?.scrollIntoView();
    byId('list').querySelector<HTMLElement>('[aria-current]')?.focus();
  };
  return h('button.link.back', { type: 'button', onclick }, '↑ All sessions');
}

function whyNothing(): Child {
  if (view.session && !sessionNamed(view.session)) return `${view.session} is not in this report.`;
  if (sessions.length > 0) return 'No session matches the filter.';
  const { since } = report.figures;
  if (since) return `No session has been active since ${asMoment(since)}.`;
  return ['There are no sessions yet. To begin one:', commandToCopy('session-guard start "<topic>"')];
}

export function stateBadge({ outcome, state }: Session): HTMLElement {
  return h('span.badge', { 'data-outcome': outcome }, state);
}

export function agentsText({ agentCount }: Session): string {
  return agentCount === undefined ? 'agents unknown' : counted(agentCount, 'agent');
}

function header(session: Session): Child {
  const { id, start, length = 'length unknown', archived, previous, next, replacedBy, handoff } = session;
  const date = start ? asMoment(start) : 'date unknown';
  const replaced = sessions.filter((other) => other.replacedBy === id && other.id !== previous);
  return h(
    'header',
    h('div.title', h('h2', session.topic), stateBadge(session)),
    h('p.quiet', dotted(date, length, agentsText(session), archived && 'archived'), ' · ', h('code', id)),
    h(
      'p.links',
      sessionLink(previous, '← Follows'),
      replaced.map((other) => sessionLink(other.id, '← Replaces')),
      replacedBy ? sessionLink(replacedBy, '→ Replaced by') : sessionLink(next, '→ Handed off to'),
    ),
    problemsOf(session),
    handoff && h('p.handoff', h('b', 'Handoff '), handoff),
  );
}

function sessionLink(id: string | undefined, words: string): Child {
  const other = sessionNamed(id);
  if (!other) return id && h('span.quiet', `${words} ${id}, which is not in this report`);
  return link(`${words} “${other.topic}”`, () => {
    reveal(other);
    byId('detail').focus();
  });
}

function summary({ summary, outcome }: Session): Child {
  // The title and the id that open a summary are in the header already.
  const text = summary.replace(/^# .*\n+Session: .*\n/, '').replace(/^<!-- session-guard .*$/gm, '');
  const none = outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.';
  return section('Summary', h('div.summary', text.trim() ? markdown(text) : h('p.empty', none)));
}
