import { commandToCopy } from '../copy.js';
import { report, type Session, sessionNamed, sessions } from '../data.js';
import { byId, type Child, fill, h, section } from '../dom.js';
import { asMoment } from '../format.js';
import { markdown } from '../markdown.js';
import { activity } from '../overview/activity.js';
import { header } from '../overview/header.js';
import { opening } from '../overview/opening.js';
import { changes } from '../review/review.js';
import { selectedSession, view, watch } from '../view.js';
import { artifacts } from './artifacts.js';
import { conversations } from './conversations.js';

/** A session's detail, from the top down. Each is built once for a session, and uses `live` for what can change. */
const PANELS: ((session: Session) => Child)[] = [
  header,
  opening,
  changes,
  activity,
  summary,
  artifacts,
  conversations,
];

export function drawDetail(): void {
  let shown: Session | undefined;
  watch(['session', 'filter', 'state'], () => {
    const session = selectedSession();
    if (!session) fill(byId('detail'), h('p.empty.undo', {}, whyNothing()));
    else if (session !== shown)
      fill(
        byId('detail'),
        backToList(),
        PANELS.map((panel) => panel(session)),
      );
    shown = session;
  });
}

/** Brings the detail onto the screen. On a narrow one it lies below the list. */
export function showDetail(): void {
  const detail = byId('detail');
  if (!isBelowList()) showTitle();
  else {
    detail.focus({ preventScroll: true });
    detail.scrollIntoView();
  }
}

/** Beside the list, the detail is scrolled until its title is on the screen. */
export function showTitle(): void {
  const { top } = byId('detail').getBoundingClientRect();
  if (!isBelowList() && top < 0) byId('detail').scrollIntoView();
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

function summary({ summary, outcome }: Session): Child {
  const text = summary
    // The title and the id that open a summary are in the header already.
    .replace(/^# .*\n+Session: .*\n/, '')
    .replace(/^<!-- session-guard .*$/gm, '');
  const none = outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.';
  return section('Summary', h('div.summary', {}, text.trim() ? markdown(text) : h('p.empty', {}, none)));
}
