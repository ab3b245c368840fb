import type { Session } from './data.js';
import { type Child, fill, h, paged, section } from './dom.js';
import { asMoment, counted, dotted, number } from './format.js';

type Conversation = NonNullable<Session['conversations']>[number];

export function conversations({ conversations }: Session): Child {
  return (
    conversations &&
    section(`Conversations (${number(conversations.length)})`, conversations.map(conversation))
  );
}

function conversation({ title, messages }: Conversation): HTMLElement {
  const body = h('div');
  const message = ({ role, at, text }: Conversation['messages'][number]): HTMLElement =>
    h('li', { 'data-role': role }, h('p.quiet', {}, dotted(role, at && asMoment(at))), h('pre', {}, text));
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
