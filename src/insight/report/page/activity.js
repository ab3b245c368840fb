import { asMoment, asSeconds, counted, fill, h, number, paged, percent } from './dom.js';
import { axis, scaleOver } from './timeline.js';

/** A lane draws at most one mark of a kind in each of this many slots, however many events it has. */
const SLOTS = 200;

const KINDS = { write: 'Writes', redirect: 'Redirects', refusal: 'Refusals', other: 'Other' };
const KIND_OF = new Map([
  ['wrote', 'write'],
  ['redirected', 'redirect'],
  ['folded', 'redirect'],
  ['refused', 'refusal'],
  ['start-refused', 'refusal'],
]);

/** Turns a row of the page's data into an object. */
export function eventOf([at, type, lane, subject, reason]) {
  return { at, type, lane, subject, reason, kind: KIND_OF.get(type) ?? 'other' };
}

const glyph = (kind, options) => h(`i.mark.${kind}`, options);

/** The lanes, and the events below them. `matches` narrows both, as do the legend and the agents' names. */
export function activity(session, matches) {
  if (session.events.length === 0) {
    return h(
      'p.empty',
      {},
      'Nothing is recorded here. A session that was kept by hand or cloned has no record.',
    );
  }
  const hidden = new Set();
  let only;
  const events = session.events.filter(matches);
  const scale = scaleOver(session.events.map(({ at }) => at));
  const tracks = session.lanes.map(() => h('div.track', { role: 'img' }));
  const log = h('div.log', { tabindex: 0, role: 'region', 'aria-label': 'Events' });

  const names = session.lanes.map(({ name, about }, lane) =>
    toggle('button.agent', false, [h('b', {}, name), h('span.quiet', {}, about)], (pressed) => {
      only = pressed ? lane : undefined;
    }),
  );
  const legend = Object.entries(KINDS).map(([kind, title]) => {
    const count = events.filter((event) => event.kind === kind).length;
    return toggle('button.chip', true, [glyph(kind), title, h('b', {}, number(count))], (pressed) =>
      pressed ? hidden.delete(kind) : hidden.add(kind),
    );
  });

  function toggle(selector, pressed, children, onChange) {
    const onclick = ({ currentTarget: button }) => {
      button.ariaPressed = button.ariaPressed !== 'true';
      onChange(button.ariaPressed === 'true');
      draw();
    };
    return h(selector, { type: 'button', 'aria-pressed': pressed, onclick }, children);
  }

  function draw() {
    const shown = events.filter(({ kind }) => !hidden.has(kind));
    const byLane = tracks.map(() => []);
    for (const event of shown) byLane[event.lane]?.push(event);
    for (const [lane, track] of tracks.entries()) {
      names[lane].ariaPressed = lane === only;
      drawTrack(track, byLane[lane], scale);
    }
    const listed = byLane[only] ?? shown;
    const row = (event) => eventRow(event, session.lanes[event.lane]);
    fill(log, listed.length > 0 ? paged('ol', listed, row) : h('p.empty', {}, 'No event matches.'));
  }

  draw();
  const lanes = tracks.map((track, lane) => h('div.lane', {}, names[lane], track));
  return [
    h('div.legend', { role: 'group', 'aria-label': 'Kinds of event shown' }, legend),
    lanes.length > 0 && h('div.lanes', {}, lanes, h('div.lane', {}, h('span'), axis(scale))),
    log,
  ];
}

function drawTrack(track, events, scale) {
  const slots = new Map();
  const totals = { write: 0, redirect: 0, refusal: 0 };
  for (const event of events.filter(({ kind }) => kind in totals)) {
    const key = `${event.kind} ${Math.round(scale.at(event.at) * SLOTS)}`;
    slots.set(key, { first: event, more: -1, ...slots.get(key) });
    slots.get(key).more++;
    totals[event.kind]++;
  }
  const marks = [...slots.values()].map(({ first: { at, kind, type, subject }, more }) =>
    glyph(kind, {
      title: `${asSeconds(at)} ${type} ${subject}${more > 0 ? `, and ${number(more)} more` : ''}`,
      style: { left: percent(scale.at(at)) },
    }),
  );
  const [from, to] = [events[0], events.at(-1)].map((event) => scale.at(event?.at));
  const stay =
    events.length > 0 && h('i.stay', { style: { left: percent(from), width: percent(to - from) } });
  track.ariaLabel = Object.entries(totals)
    .map(([kind, total]) => counted(total, kind))
    .join(', ');
  fill(track, stay, marks);
}

function eventRow({ at, kind, type, subject, reason }, lane) {
  return h(
    'li',
    {},
    h('time.quiet', { title: asMoment(at) }, asSeconds(at)),
    h('span.type', {}, glyph(kind), type),
    h('span.who', {}, lane?.name),
    h('span.subject', {}, subject, reason && h('span.reason', {}, reason)),
  );
}
