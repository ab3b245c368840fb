import type { Kind, Session, SessionEvent } from '../data.js';
import { type Child, h } from '../dom.js';
import { asMoment, counted, dotted, number, percent } from '../format.js';
import { go, view } from '../view.js';
import { type Agents, dot } from './authors.js';
import { axis, type Scale } from './scale.js';

/** A lane draws at most one mark of a kind in each of this many slots, however many events it has. */
const SLOTS = 200;
const MARKED: Kind[] = ['write', 'redirect', 'refusal'];

export function glyph(kind: Kind, options?: Parameters<typeof h>[1]): HTMLElement {
  return h(`i.mark.${kind}`, options);
}

export function lanes(session: Session, events: SessionEvent[], scale: Scale): Child {
  const byLane = session.lanes.map((): SessionEvent[] => []);
  for (const event of events) byLane[event.lane]?.push(event);
  const rows = session.lanes.map((lane, index) =>
    h('div.lane', {}, agentButton(lane, session.work.agents), track(byLane[index] ?? [], scale)),
  );
  return rows.length > 0 && h('div.lanes', {}, rows, h('div.lane', {}, h('span'), axis(scale)));
}

function agentButton({ name, about }: Session['lanes'][number], agents: Agents): HTMLElement {
  const task = agents.find((agent) => agent.name === name)?.task;
  const isChosen = view.agent === name;
  const onclick = (): void => go({ agent: isChosen ? '' : name });
  return h(
    'button.agent',
    {
      type: 'button',
      title: dotted(task, name, about),
      'aria-pressed': isChosen,
      'data-key': `agent ${name}`,
      onclick,
    },
    h('b', {}, dot(agents, name), task ?? name),
    h('span.quiet', {}, task ? name : about),
  );
}

function track(events: SessionEvent[], scale: Scale): HTMLElement {
  const slots = new Map<string, { first: SessionEvent; more: number }>();
  for (const event of events.filter(({ kind }) => MARKED.includes(kind))) {
    const key = `${event.kind} ${Math.round(scale.at(event.at) * SLOTS)}`;
    const slot = slots.get(key);
    if (slot) slot.more++;
    else slots.set(key, { first: event, more: 0 });
  }
  const marks = [...slots.values()].map(({ first: { at, kind, type, subject }, more }) =>
    glyph(kind, {
      title: `${asMoment(at)} ${type} ${subject}${more > 0 ? `, and ${number(more)} more` : ''}`,
      style: { left: percent(scale.at(at)) },
    }),
  );
  const totals = MARKED.map((kind) => counted(events.filter((event) => event.kind === kind).length, kind));
  return h('div.track', { role: 'img', 'aria-label': totals.join(', ') }, stay(events, scale), marks);
}

/** The stretch from an agent's first event to its last. */
function stay(events: SessionEvent[], scale: Scale): Child {
  const [first, last] = [events[0], events.at(-1)];
  if (!first || !last) return undefined;
  const from = scale.at(first.at);
  return h('i.stay', { style: { left: percent(from), width: percent(scale.at(last.at) - from) } });
}
