import { activity } from './activity.js';
import { asMoment, counted, fill, h, number, paged } from './dom.js';

export function stateBadge({ outcome, state }) {
  return h('span.badge', { 'data-outcome': outcome }, state);
}

export function agentsText({ agentCount }) {
  return agentCount === undefined ? 'agents unknown' : counted(agentCount, 'agent');
}

/** One session in full. `link(id, words)` makes the way to another one, if the report holds it. */
export function sessionDetail(session, matchesEvent, link) {
  const facts = [
    session.start ? asMoment(session.start) : 'date unknown',
    session.length ?? 'length unknown',
    agentsText(session),
    session.archived && 'archived',
  ];
  const part = (title, ...content) => h('section', {}, h('h3', {}, title), content);
  return [
    h(
      'header',
      {},
      h('div.title', {}, h('h2', {}, session.topic), stateBadge(session)),
      h('p.quiet', {}, facts.filter(Boolean).join(' · '), ' · ', h('code', {}, session.id)),
      h('p.links', {}, link(session.previous, '← Follows'), link(session.next, '→ Handed off to')),
      session.handoff && h('p.handoff', {}, h('b', {}, 'Handoff '), session.handoff),
    ),
    part('Activity', activity(session, matchesEvent)),
    h(
      'div.documents',
      {},
      part('Summary', h('div.summary', {}, markdown(session.summary) ?? noSummary(session))),
      part(`Artifacts (${number(session.artifactCount)})`, artifactList(session)),
    ),
    session.conversations &&
      part(
        `Conversations (${number(session.conversations.length)})`,
        session.conversations.map(conversation),
      ),
  ];
}

function artifactList({ artifacts, artifactCount }) {
  if (artifactCount === 0) return h('p.empty', {}, 'None.');
  const item = (name) => {
    const cut = name.lastIndexOf('/') + 1;
    return h('li', {}, h('span.quiet', {}, name.slice(0, cut)), name.slice(cut));
  };
  const unlisted = artifactCount - artifacts.length;
  return [
    paged('ul.artifacts', artifacts, item),
    unlisted > 0 && h('p.quiet', {}, `${number(unlisted)} more are in the session's folder.`),
  ];
}

/** Headings, lists and code blocks, which is all that summaries use. Links and HTML stay the text they are. */
function markdown(source) {
  const blocks = [];
  let code;
  // The title and the id that open a summary are in the header already.
  for (const line of source.replace(/^# .*\n+Session: .*\n/, '').split('\n')) {
    const [, marker, text] = /^(#{1,6} |\s*[-*+] )?(.*)$/s.exec(line);
    if (line.startsWith('```')) {
      code = code ? undefined : h('pre');
      blocks.push(code);
    } else if (code) code.append(`${line}\n`);
    else if (marker?.startsWith('#')) blocks.push(h('h4', {}, inline(text)));
    else if (marker) {
      if (blocks.at(-1)?.tagName !== 'UL') blocks.push(h('ul'));
      blocks.at(-1).append(h('li', {}, inline(text)));
    } else if (text.trim() && !text.startsWith('<!-- session-guard ')) blocks.push(h('p', {}, inline(text)));
  }
  return blocks.length > 0 ? blocks : undefined;
}

function noSummary({ outcome }) {
  return h('p.empty', {}, outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.');
}

function inline(text) {
  return text.split(/(\\[^\w\s]|\\_|`[^`]+`|\*\*[^*]+\*\*)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    if (piece.startsWith('\\')) return piece.slice(1);
    return piece.startsWith('`') ? h('code', {}, piece.slice(1, -1)) : h('b', {}, piece.slice(2, -2));
  });
}

function conversation({ title, messages }) {
  const body = h('div');
  const message = ({ role, at, text }) =>
    h('li', { 'data-role': role }, h('p.quiet', {}, role, at && ` · ${asMoment(at)}`), h('pre', {}, text));
  // Built on opening, since a session may hold many long conversations.
  const onclick = () => body.firstChild ?? fill(body, paged('ol.messages', messages, message));
  const heading = h(
    'summary',
    { onclick },
    title,
    ' ',
    h('span.quiet', {}, counted(messages.length, 'message')),
  );
  return h('details', {}, heading, body);
}
