// A lane for each agent, and the events below them. The filter narrows both, as do the legend and the agents' names.
import { eventsOf, type Kind, report, type Session, type SessionEvent } from '../data.js';
import { type Child, h } from '../dom.js';
import { asDay, asMoment, asSeconds, counted, dotted, number, percent } from '../format.js';
import { axis, type Scale, scaleOver } from '../scale.js';
import { narrowed } from '../search.js';
import { go, live, view } from '../view.js';
import { choice, paged, section } from '../widgets.js';
import { agentTitle, isChosen } from './authors.js';

const KINDS = { write: 'Writes', redirect: 'Redirects', refusal: 'Refusals', other: 'Other' };
const MARKED: Kind[] = ['write', 'redirect', 'refusal'];
/** A lane draws at most one mark of a kind in each of this many slots, however many events it has. */
const SLOTS = 200;

const { since } = report.figures;

export function activity(session: Session): Child {
  const { agents, agentCount, start, omittedEvents } = session;
  const all = eventsOf(session);
  const whyEmpty =
    since && agentCount !== undefined
      ? `Nothing happened in it after ${asMoment(since)}.`
      : 'Nothing is recorded here. A session that was kept by hand or cloned has no record.';
  if (all.length === 0) return section('Activity', h('p.empty', whyEmpty));
  const scale = scaleOver(all.map(({ at }) => at));
  const draw = (): Child => {
    const events = narrowed(session, view.filter, all, (event) => [event, agents[event.lane]]);
    const hidden = view.hide.split(',').filter(Boolean);
    const shown = events.filter(({ kind }) => !hidden.includes(kind));
    const isOwn = agents.map(({ name }) => isChosen(agents, name));
    const own = view.agent ? shown.filter(({ lane }) => isOwn[lane]) : shown;
    return [legend(events, hidden), lanes(session, shown, scale), log(session, own)];
  };
  const older = `This page has no room for ${counted(omittedEvents, 'older event')}, plain writes first. session-guard log has them all.`;
  return section(
    'Activity',
    live(['filter', 'hide', 'agent'], draw),
    since && start && start < since && h('p.note', `Events before ${asMoment(since)} are left out.`),
    omittedEvents > 0 && h('p.note', older),
  );
}

function legend(events: SessionEvent[], hidden: string[]): HTMLElement {
  const chips = Object.entries(KINDS).map(([kind, title]) => {
    const isShown = !hidden.includes(kind);
    const toggled = isShown ? [...hidden, kind] : hidden.filter((other) => other !== kind);
    const onclick = (): void => go({ hide: toggled.join(',') });
    const options = { type: 'button', 'aria-pressed': isShown, 'data-key': `kind ${kind}`, onclick };
    const count = events.filter((event) => event.kind === kind).length;
    return h('button.chip', options, h(`i.mark.${kind}`), title, h('b', number(count)));
  });
  return h('div.legend', { role: 'group', 'aria-label': 'Kinds of event shown' }, chips);
}

function lanes({ agents }: Session, events: SessionEvent[], scale: Scale): Child {
  const byLane = Map.groupBy(events, ({ lane }) => lane);
  const rows = agents.map(({ name, task, label, host, parent }, lane) => {
    const about = h('span.quiet', dotted(task || label ? name : host, parent && `under ${parent}`));
    const button = choice('button.agent', 'agent', name, agentTitle(agents, name), about);
    return h('div.lane', button, track(byLane.get(lane) ?? [], scale));
  });
  return rows.length > 0 && h('div.lanes', rows, h('div.lane', h('span'), axis(scale)));
}

function track(events: SessionEvent[], scale: Scale): HTMLElement {
  const marked = events.filter(({ kind }) => MARKED.includes(kind));
  const slots = Map.groupBy(marked, ({ kind, at }) => `${kind} ${Math.round(scale.at(at) * SLOTS)}`);
  const marks = [...slots.values()].map((slot) => {
    const { at, kind, type, subject } = slot[0] as SessionEvent;
    const more = slot.length > 1 ? `, and ${number(slot.length - 1)} more` : '';
    const title = `${asMoment(at)} ${type} ${subject}${more}`;
    return h(`i.mark.${kind}`, { title, style: { left: percent(scale.at(at)) } });
  });
  // The stretch from the agent's first event to its last.
  const [from, to] = [scale.at(events[0]?.at ?? 0), scale.at(events.at(-1)?.at ?? 0)];
  const stay =
    events.length > 0 && h('i.stay', { style: { left: percent(from), width: percent(to - from) } });
  const totals = MARKED.map((kind) => counted(marked.filter((event) => event.kind === kind).length, kind));
  return h('div.track', { role: 'img', 'aria-label': totals.join(', ') }, stay, marks);
}

function log({ agents, folder, start }: Session, events: SessionEvent[]): HTMLElement {
  const spansDays = asDay(events[0]?.at ?? 0) !== asDay(events.at(-1)?.at ?? 0);
  // Most paths begin with the session's folder. It is dimmed and not removed, so that a path can still be copied.
  const dimmed = (text: string): Child =>
    text.split(`${folder}/`).map((part, index) => [index > 0 && h('span.quiet', `${folder}/`), part]);
  const row = ({ at, kind, type, lane, subject, aside, explanation }: SessionEvent, index: number) => {
    // The header gives the day on which the session began.
    const before = events[index - 1]?.at ?? (spansDays ? undefined : start);
    const isNewDay = before === undefined || asDay(before) !== asDay(at);
    const event = h(
      'div.event',
      h('time.quiet', { title: asMoment(at) }, asSeconds(at)),
      h('span.type', h(`i.mark.${kind}`), type),
      h('span.who', agents[lane]?.name),
      h(
        'div.what',
        h('span.subject', dimmed(subject)),
        aside && h('span.quiet', ` (${aside})`),
        explanation && h(`p.explanation.${kind}`, dimmed(explanation)),
      ),
    );
    return h('li', isNewDay && h('p.day', asDay(at)), event);
  };
  const rows = events.length > 0 ? paged('ol', events, row) : h('p.empty', 'No event matches.');
  return h('div.log', { tabindex: 0, role: 'region', 'aria-label': 'Events' }, rows);
}
