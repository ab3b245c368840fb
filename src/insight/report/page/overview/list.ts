import { type Session, sessions } from '../data.js';
import { byId, fill, h } from '../dom.js';
import { asClock, asDay, counted, dotted, number } from '../format.js';
import { matchingSessions } from '../search.js';
import { agentsText, showDetail, showTitle, stateBadge } from '../session/detail.js';
import { go, view, watch } from '../view.js';
import { paged } from '../widgets.js';

const buttons = new Map<string, HTMLElement>();
let matching: readonly Session[] = [];

export function drawList(): void {
  watch(['filter', 'state'], listMatches);
  watch(['filter', 'state', 'session'], markSelected);
  byId('list').addEventListener('keydown', moveInList);
}

function selectedIndex(): number {
  return matching.findIndex(({ id }) => id === view.session);
}

function listMatches(): void {
  matching = matchingSessions(view);
  const total = counted(sessions.length, 'session');
  fill(byId('matches'), matching.length < sessions.length && `${number(matching.length)} of `, total);
  buttons.clear();
  fill(byId('list'), paged('ol', matching, sessionItem, { name: 'sessions', reach: selectedIndex() }));
}

function sessionItem(session: Session, index: number): HTMLElement {
  const dayOf = (other?: Session) => other && (other.start ? asDay(other.start) : 'Date unknown');
  const button = h(
    'button.session',
    { type: 'button', tabindex: -1, onclick: () => showDetail(session), 'data-key': `session ${session.id}` },
    h('b', session.topic),
    h('span.quiet', dotted(session.start && asClock(session.start), session.length, agentsText(session))),
    stateBadge(session),
  );
  buttons.set(session.id, button);
  const newDay = dayOf(session) !== dayOf(matching[index - 1]);
  return h('li', newDay && h('p.day', dayOf(session)), button);
}

/** The list is one tab stop, the selected session. The arrow keys move within it. */
function markSelected(): void {
  if (selectedIndex() >= 0 && !buttons.has(view.session)) listMatches();
  const selected = buttons.get(view.session);
  const stop = selected ?? buttons.values().next().value;
  const list = byId('list');
  for (const button of list.querySelectorAll('[tabindex="0"]'))
    Object.assign(button, { ariaCurrent: null, tabIndex: -1 });
  if (stop) Object.assign(stop, { ariaCurrent: selected ? 'true' : null, tabIndex: 0 });
  if (!selected) return;
  // `scrollIntoView` would move the whole page too.
  const top = selected.offsetTop - list.scrollTop;
  if (top < 0 || top + selected.offsetHeight > list.clientHeight)
    list.scrollTop = selected.offsetTop - list.clientHeight / 2;
}

function moveInList(event: KeyboardEvent): void {
  const focused = matching.findIndex(({ id }) => buttons.get(id) === event.target);
  const at = focused < 0 ? selectedIndex() : focused;
  const index = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: matching.length - 1 }[event.key];
  const to = matching[index ?? -1];
  if (!to) return;
  event.preventDefault();
  go({ session: to.id }, 'arrows');
  buttons.get(to.id)?.focus({ preventScroll: true });
  showTitle();
}
