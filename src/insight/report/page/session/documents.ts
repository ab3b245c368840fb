// A session's artifacts and conversations. The filter narrows both, as does the chosen agent.
import type { Session } from '../data.js';
import { type Child, h } from '../dom.js';
import { asMoment, asSize, counted, dotted, number } from '../format.js';
import { markdown } from '../markdown.js';
import { narrowed } from '../search.js';
import { live, view } from '../view.js';
import { folding, offer, paged, pathParts, section } from '../widgets.js';
import { authorTags, isChosen } from './authors.js';

type Artifact = Session['artifacts'][number];
type Conversation = NonNullable<Session['conversations']>[number];

interface Documents<T> {
  kind: 'artifact' | 'conversation';
  keyOf(item: T): string;
  /** Whether it is the chosen agent's. */
  isOwn(item: T): boolean;
  heading(item: T): Child;
  body(item: T): Child;
}

const WITHHELD = {
  link: 'It is a link, which a report does not follow.',
  binary: 'It is not text.',
  large: 'It is too large to show.',
  unreadable: 'It could not be read.',
  'no-room': 'This report has no room for its text. A shorter period (--since) leaves more.',
};

function list<T>(session: Session, all: T[], { kind, keyOf, isOwn, heading, body }: Documents<T>): Child {
  if (all.length === 0) return h('p.empty', 'None.');
  const row = (item: T): HTMLElement =>
    h(
      'li',
      folding(heading(item), () => body(item), false, [kind, keyOf(item)]),
    );
  return live(['filter', 'agent'], () => {
    const shown = narrowed(session, view.filter, view.agent ? all.filter(isOwn) : all);
    const hidden = all.length - shown.length;
    return [
      paged(`ul.${kind}s`, shown, row, { reach: shown.map(keyOf).indexOf(view[kind]) }),
      hidden > 0 && h('p.note', `The filter or the chosen agent hides ${counted(hidden, kind)}.`),
    ];
  });
}

export function artifacts(session: Session): Child {
  const { artifacts: all, artifactCount, agents, folder } = session;
  const rows = list(session, all, {
    kind: 'artifact',
    keyOf: ({ name }) => name,
    isOwn: ({ authors }) => authors.some((author) => author.agents.some((name) => isChosen(agents, name))),
    heading: ({ name, authors, atMs }) => [
      h('code.name', pathParts(name)),
      h('span.facts', authorTags(authors, agents, 'id'), h('time', asMoment(atMs))),
    ],
    body: (artifact) => [
      h('p.facts', h('code', `${folder}/artifacts/${artifact.name}`), h('span', asSize(artifact.bytes))),
      textOf(artifact),
    ],
  });
  const unlisted = artifactCount - all.length;
  const rest = unlisted > 0 && h('p.note', `${number(unlisted)} more are in the session's folder.`);
  return section(`Artifacts (${number(artifactCount)})`, rows, rest);
}

function textOf({ name, text, withheld }: Artifact): Child {
  if (withheld) return h('p.empty', WITHHELD[withheld]);
  if (text === undefined)
    return offer('Its text is only in a private report:', 'session-guard report --changes');
  if (text.trim() === '') return h('p.empty', 'It is empty.');
  return h('div.text', /\.(md|markdown)$/i.test(name) ? markdown(text) : h('pre', text));
}

export function conversations(session: Session): Child {
  const all = session.conversations;
  if (!all) return undefined;
  const matching = ({ messages }: Conversation) =>
    narrowed(session, view.filter, messages, ({ text }) => text);
  const rows = list(session, all, {
    kind: 'conversation',
    keyOf: ({ id }) => id,
    isOwn: ({ agent }) => isChosen(session.agents, agent),
    heading(conversation) {
      const { agent, parent, title, at, messages, omittedMessages } = conversation;
      const { length } = matching(conversation);
      const total = counted(messages.length + omittedMessages, 'message');
      const count = length < messages.length ? `${number(length)} of ${total} match` : total;
      return [
        h('span.name', h('b', agent), title && `: ${title}`),
        h('span.facts', dotted(parent && `under ${parent}`, asMoment(at), count)),
      ];
    },
    body(conversation) {
      const { id, omittedMessages } = conversation;
      const rest = `This report has no room for ${counted(omittedMessages, 'later message')}. session-guard history export has them all.`;
      const messages = paged('ol.messages', matching(conversation), message, { name: id });
      return [messages, omittedMessages > 0 && h('p.note', rest)];
    },
  });
  return section(`Conversations (${number(all.length)})`, rows);
}

function message({ role, at, text }: Conversation['messages'][number]): HTMLElement {
  const content = role === 'assistant' ? markdown(text) : h(role === 'user' ? 'p.typed' : 'pre', text);
  return h('li', { 'data-role': role }, h('p.facts', dotted(role, asMoment(at))), content);
}
