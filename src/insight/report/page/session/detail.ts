import { report, type Session, sessionNamed, sessions } from '../data.js';
import { byId, type Child, fill, h, section } from '../dom.js';
import { asMoment } from '../format.js';
import { markdown } from '../markdown.js';
import { activity } from '../overview/activity.js';
import { header } from '../overview/header.js';
import { opening } from '../overview/opening.js';
import { selectedSession, view, watch } from '../view.js';
import { artifacts } from './artifacts.js';
import { conversations } from './conversations.js';
import { changedFiles } from './files.js';

/** A session's detail, from the top down. Each is built once for a session, and uses `live` for what can change. */
const PANELS: ((session: Session) => Child)[] = [
  header,
  opening,
  changedFiles,
  activity,
  summary,
  artifacts,
  conversations,
];

export function drawDetail(): void {
  let shown: Session | undefined;
  watch(['session', 'filter', 'state'], () => {
    const session = selectedSession();
    if (!session) fill(byId('detail'), h('p.empty', {}, whyNothing()));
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
  const { top, left } = detail.getBoundingClientRect();
  const isBelowList = left < byId('list').getBoundingClientRect().right;
  if (isBelowList) detail.focus({ preventScroll: true });
  if (isBelowList || top < 0) detail.scrollIntoView();
}

function backToList(): HTMLElement {
  const onclick = (): void => {
    byId('list').parentElement?.scrollIntoView();
    byId('list').querySelector<HTMLElement>('[aria-current]')?.focus();
  };
  return h('button.link.back', { type: 'button', onclick }, '↑ All sessions');
}

function whyNothing(): string {
  if (view.session && !sessionNamed(view.session)) return `${view.session} is not in this report.`;
  if (sessions.length > 0) return 'No session matches the filter.';
  const { since } = report.figures;
  return since ? `No session has been active since ${asMoment(since)}.` : 'There are no sessions yet.';
}

function summary({ summary, outcome }: Session): Child {
  const text = summary
    // The title and the id that open a summary are in the header already.
    .replace(/^# .*\n+Session: .*\n/, '')
    .replace(/^<!-- session-guard .*$/gm, '');
  const none = outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.';
  return section('Summary', h('div.summary', {}, text.trim() ? markdown(text) : h('p.empty', {}, none)));
}
