import { type Session, sessionNamed, sessions } from '../data.js';
import { byId, type Child, h } from '../dom.js';
import { asMoment, counted, dotted } from '../format.js';
import { reveal } from '../view.js';
import { problemsOf } from '../warnings.js';

export function stateBadge({ outcome, state }: Session): HTMLElement {
  return h('span.badge', { 'data-outcome': outcome }, state);
}

export function agentsText({ agentCount }: Session): string {
  return agentCount === undefined ? 'agents unknown' : counted(agentCount, 'agent');
}

export function header(session: Session): Child {
  const facts = dotted(
    session.start ? asMoment(session.start) : 'date unknown',
    session.length ?? 'length unknown',
    agentsText(session),
    session.archived && 'archived',
  );
  return h(
    'header',
    {},
    h('div.title', {}, h('h2', {}, session.topic), stateBadge(session)),
    h('p.quiet', {}, facts, ' · ', h('code', {}, session.id)),
    h('p.links', {}, links(session)),
    problemsOf(session),
    session.handoff && h('p.handoff', {}, h('b', {}, 'Handoff '), session.handoff),
  );
}

function links({ id, previous, next, replacedBy }: Session): Child {
  const replaced = sessions.filter((other) => other.replacedBy === id && other.id !== previous);
  return [
    link(previous, '← Follows'),
    replaced.map((other) => link(other.id, '← Replaces')),
    replacedBy ? link(replacedBy, '→ Replaced by') : link(next, '→ Handed off to'),
  ];
}

function link(id: string | undefined, words: string): Child {
  const other = sessionNamed(id);
  if (!other) return id && h('span.quiet', {}, `${words} ${id}, which is not in this report`);
  const onclick = (): void => {
    reveal(other);
    byId('detail').focus();
  };
  return h('button.link', { type: 'button', onclick }, `${words} “${other.topic}”`);
}
