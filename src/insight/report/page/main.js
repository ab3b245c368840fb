import { eventOf } from './activity.js';
import { agentsText, sessionDetail, stateBadge } from './detail.js';
import { asClock, asDay, asMoment, byId, counted, fill, h, number, paged, percent } from './dom.js';
import { drawTimeline } from './timeline.js';

const { workspace, generatedAt, figures, sessions: rows } = JSON.parse(byId('data').textContent);
const sessions = rows.map((session) => ({ ...session, events: session.events.map(eventOf) })).reverse();
const timeline = drawTimeline(sessions, reveal);
const buttons = new Map();
const searchTexts = new Map();
let matching = sessions;
let selected;

const lowered = (...parts) => parts.flat().join('\n').toLowerCase();
const filterWords = () => byId('filter').value.toLowerCase().split(/\s+/).filter(Boolean);
const headingText = ({ id, topic }) => lowered(id, topic);

function eventText({ lanes }, { type, lane, subject, reason }) {
  return lowered(type, lanes[lane]?.name, lanes[lane]?.about, subject, reason);
}

/** Built on the first search, so that opening a large report does not pay for it. */
function searchText(session) {
  if (!searchTexts.has(session)) {
    const { events, lanes, artifacts, summary, handoff } = session;
    const recorded = new Set(events.flatMap(({ type, subject, reason }) => [type, subject, reason]));
    const agents = lanes.flatMap(({ name, about }) => [name, about]);
    searchTexts.set(
      session,
      lowered(headingText(session), summary, handoff, artifacts, agents, [...recorded]),
    );
  }
  return searchTexts.get(session);
}

/** A word narrows a session's events only if it is found among them, and is not what names the session. */
function eventFilter(session) {
  const narrowing = filterWords().filter(
    (word) =>
      !headingText(session).includes(word) &&
      session.events.some((event) => eventText(session, event).includes(word)),
  );
  return (event) => narrowing.every((word) => eventText(session, event).includes(word));
}

function applyFilter(wanted = selected) {
  const [words, state] = [filterWords(), byId('state').value];
  matching = sessions.filter(
    (session) =>
      (!state || session.state === state) && words.every((word) => searchText(session).includes(word)),
  );
  const kept = new Set(matching);
  for (const [session, bar] of timeline.bars) bar.classList.toggle('faded', !kept.has(session));
  const total = counted(sessions.length, 'session');
  byId('matches').textContent = kept.size === sessions.length ? total : `${number(kept.size)} of ${total}`;
  const index = Math.max(0, matching.indexOf(wanted));
  buttons.clear();
  fill(byId('list'), paged('ol', matching, sessionItem, index));
  select(matching[index]);
}

function sessionItem(session, index) {
  const dayOf = (other) => other && (other.start ? asDay(other.start) : 'Date unknown');
  const facts = [session.start && asClock(session.start), session.length, agentsText(session)];
  const button = h(
    'button.session',
    { type: 'button', tabindex: -1, onclick: () => visit(session) },
    h('b', {}, session.topic),
    h('span.quiet', {}, facts.filter(Boolean).join(' · ')),
    stateBadge(session),
  );
  button.addEventListener('focus', () => session === selected || select(session));
  buttons.set(session, button);
  const newDay = dayOf(session) !== dayOf(matching[index - 1]);
  return h('li', {}, newDay && h('p.day', {}, dayOf(session)), button);
}

/** The list is one tab stop, the selected session. The arrow keys move within it. */
function select(session) {
  for (const one of [selected, session]) {
    const current = one === session;
    timeline.bars.get(one)?.classList.toggle('selected', current);
    if (buttons.has(one))
      Object.assign(buttons.get(one), { ariaCurrent: current, tabIndex: current ? 0 : -1 });
  }
  selected = session;
  const nothing = sessions.length > 0 ? 'No session matches the filter.' : 'There are no sessions yet.';
  fill(
    byId('detail'),
    session ? sessionDetail(session, eventFilter(session), link) : h('p.empty', {}, nothing),
  );
}

/** Puts the session in the address, so that it can be linked to and Back returns to the one before. */
function visit(session) {
  if (session !== selected) select(session);
  if (session !== linked()) history.pushState(null, '', `#${new URLSearchParams({ session: session.id })}`);
}

function linked() {
  const wanted = new URLSearchParams(location.hash.slice(1)).get('session');
  return sessions.find(({ id }) => id === wanted);
}

/** Selects a session from outside the list, dropping a filter that hides it. */
function reveal(session) {
  if (!matching.includes(session)) for (const id of ['filter', 'state']) byId(id).value = '';
  applyFilter(session);
  visit(session);
  const [list, button] = [byId('list'), buttons.get(session)];
  list.scrollTop = button.offsetTop - list.clientHeight / 2;
}

function link(id, words) {
  const other = sessions.find((session) => session.id === id);
  const onclick = () => {
    reveal(other);
    byId('detail').focus();
  };
  return other && h('button.link', { type: 'button', onclick }, `${words} “${other.topic}”`);
}

function moveInList(event) {
  const at = matching.indexOf(selected);
  const to = matching[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: matching.length - 1 }[event.key]];
  if (!to) return;
  event.preventDefault();
  if (!buttons.has(to)) applyFilter(to);
  buttons.get(to).focus();
}

function drawFigures() {
  const shown = [
    ['Sessions', number(figures.sessions)],
    ['Median length', figures.medianLength ?? 'unknown'],
    ['Duplicates prevented', number(figures.duplicatesPrevented)],
    ['Writes redirected', number(figures.writesRedirected)],
    ['Refusals', number(figures.refusals)],
    ['Overrides', number(figures.overrides)],
  ];
  fill(
    byId('figures'),
    shown.map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value))),
  );
}

function drawBottlenecks({ contestedFiles, refusedAgents, lockWaits: { count, longestMs, totalMs } }) {
  const ranking = (entries) =>
    entries.slice(0, 5).map(({ path, agent, count }) => {
      const meter = h('i.meter', { style: { width: percent(count / entries[0].count) } });
      return h('p.rank', {}, h('code', {}, path ?? agent), h('b', {}, number(count)), meter);
    });
  const waits = `${counted(count, 'wait')}: the longest ${number(longestMs)} ms, ${number(totalMs)} ms in all.`;
  const parts = [
    ['Most contested files', ranking(contestedFiles)],
    ['Most refused agents', ranking(refusedAgents)],
    ['Lock waits', count > 0 ? [h('p', {}, waits)] : []],
  ];
  const part = ([title, lines]) =>
    h('div', {}, h('h2', {}, title), lines.length > 0 ? lines : h('p.empty', {}, 'None.'));
  fill(byId('bottlenecks'), parts.map(part));
}

document.title = `${workspace}: session report`;
fill(byId('workspace'), workspace);
fill(byId('period'), figures.since ? `${asMoment(figures.since)} to ` : 'As of ', asMoment(generatedAt));
fill(byId('timeline'), timeline.parts);
drawFigures();
drawBottlenecks(figures);
for (const state of new Set(sessions.map(({ state }) => state))) byId('state').append(h('option', {}, state));

for (const id of ['filter', 'state']) byId(id).addEventListener('input', () => applyFilter());
byId('list').addEventListener('keydown', moveInList);
byId('theme').addEventListener('input', ({ target }) => {
  document.documentElement.style.colorScheme = target.value;
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === byId('filter') || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  byId('filter').focus();
});

const followAddress = () => (linked() ? reveal(linked()) : applyFilter(sessions[0]));
window.addEventListener('popstate', followAddress);
followAddress();
