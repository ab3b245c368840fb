import { eventsOf, type Kind, report, type Session, type SessionEvent } from '../data.js';
import { type Child, h, section } from '../dom.js';
import { asMoment, counted, number } from '../format.js';
import { narrowed } from '../search.js';
import { glyph, lanes } from '../session/lanes.js';
import { log } from '../session/log.js';
import { scaleOver } from '../session/scale.js';
import { go, live, view } from '../view.js';

const KINDS: [Kind, string][] = [
  ['write', 'Writes'],
  ['redirect', 'Redirects'],
  ['refusal', 'Refusals'],
  ['other', 'Other'],
];

/** The lanes, and the events below them. The filter narrows both, as do the legend and the agents' names. */
export function activity(session: Session): Child {
  const all = eventsOf(session);
  if (all.length === 0) return section('Activity', h('p.empty', {}, whyEmpty(session)));
  const scale = scaleOver(all.map(({ at }) => at));
  const draw = (): Child => {
    const events = narrowed(session, view.filter, all, (event) => [event, session.lanes[event.lane]]);
    const hidden = view.hide.split(',').filter(Boolean);
    const shown = events.filter(({ kind }) => !hidden.includes(kind));
    const only = session.lanes.findIndex(({ name }) => name === view.agent);
    return [
      legend(events, hidden),
      lanes(session, shown, scale),
      log(session, only < 0 ? shown : shown.filter(({ lane }) => lane === only)),
    ];
  };
  return section('Activity', live(['filter', 'hide', 'agent'], draw), omissions(session));
}

function whyEmpty({ agentCount }: Session): string {
  const { since } = report.figures;
  if (since && agentCount !== undefined) return `Nothing happened in it after ${asMoment(since)}.`;
  return 'Nothing is recorded here. A session that was kept by hand or cloned has no record.';
}

function omissions({ start, omittedEvents }: Session): Child {
  const { since } = report.figures;
  const older = `This page has no room for ${counted(omittedEvents, 'older event')}, plain writes first. session-guard log has them all.`;
  return [
    since && start && start < since && h('p.note', {}, `Events before ${asMoment(since)} are left out.`),
    omittedEvents > 0 && h('p.note', {}, older),
  ];
}

function legend(events: SessionEvent[], hidden: string[]): HTMLElement {
  const chips = KINDS.map(([kind, title]) => {
    const isShown = !hidden.includes(kind);
    const toggled = isShown ? [...hidden, kind] : hidden.filter((other) => other !== kind);
    const onclick = (): void => go({ hide: toggled.join(',') });
    return h(
      'button.chip',
      { type: 'button', 'aria-pressed': isShown, 'data-key': `kind ${kind}`, onclick },
      glyph(kind),
      title,
      h('b', {}, number(events.filter((event) => event.kind === kind).length)),
    );
  });
  return h('div.legend', { role: 'group', 'aria-label': 'Kinds of event shown' }, chips);
}
