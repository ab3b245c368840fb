import { activity } from './activity.js';
import { artifacts } from './artifacts.js';
import { conversations } from './conversations.js';
import { report, type Session, sessionNamed, sessions } from './data.js';
import { byId, type Child, fill, h } from './dom.js';
import { changedFiles } from './files.js';
import { asMoment } from './format.js';
import { header } from './header.js';
import { opening } from './opening.js';
import { summary } from './summary.js';
import { selectedSession, view, watch } from './view.js';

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
