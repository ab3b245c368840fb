import type { Session } from '../data.js';
import { disclosure } from '../disclosure.js';
import { type Child, h, paged, section } from '../dom.js';
import { asMoment, counted, dotted, number } from '../format.js';
import { markdown } from '../markdown.js';
import { narrowed } from '../search.js';
import { live, view } from '../view.js';

type Conversation = NonNullable<Session['conversations']>[number];
type Message = Conversation['messages'][number];

/** The filter narrows them, as does an agent that is chosen among the lanes. */
export function conversations(session: Session): Child {
  const all = session.conversations;
  if (!all) return undefined;
  const list = (): Child => {
    const own = all.filter(({ agent }) => !view.agent || agent === view.agent);
    const shown = narrowed(session, view.filter, own);
    const reach = shown.findIndex(({ id }) => id === view.conversation);
    const hidden = all.length - shown.length;
    return [
      paged('ul.conversations', shown, (conversation) => h('li', {}, row(session, conversation)), { reach }),
      hidden > 0 &&
        h('p.note', {}, `The filter or the chosen agent hides ${counted(hidden, 'conversation')}.`),
    ];
  };
  return section(
    `Conversations (${number(all.length)})`,
    all.length === 0 ? h('p.empty', {}, 'None is recorded.') : live(['filter', 'agent'], list),
  );
}

function row(session: Session, conversation: Conversation): HTMLElement {
  const { id, agent, parent, title, at, messages, omittedMessages } = conversation;
  const shown = narrowed(session, view.filter, messages, ({ text }) => text);
  const total = counted(messages.length + omittedMessages, 'message');
  const count = shown.length < messages.length ? `${number(shown.length)} of ${total} match` : total;
  const heading = [
    h('span.name', {}, h('b', {}, agent), title && `: ${title}`),
    h('span.facts', {}, dotted(parent && `under ${parent}`, asMoment(at), count)),
  ];
  const rest = `This report has no room for ${counted(omittedMessages, 'later message')}. session-guard history export has them all.`;
  return disclosure('conversation', id, heading, () => [
    paged('ol.messages', shown, message, { name: id }),
    omittedMessages > 0 && h('p.note', {}, rest),
  ]);
}

function message({ role, at, text }: Message): HTMLElement {
  return h(
    'li',
    { 'data-role': role },
    h('p.facts', {}, dotted(role, asMoment(at))),
    role === 'assistant' ? markdown(text) : h(role === 'user' ? 'p.typed' : 'pre', {}, text),
  );
}
