import { artifacts } from './artifacts.js';
import type { Session } from './data.js';
import { type Child, h, section } from './dom.js';
import { markdown } from './markdown.js';

export function documents(session: Session): Child {
  return h(
    'div.documents',
    {},
    section('Summary', h('div.summary', {}, summary(session))),
    artifacts(session),
  );
}

function summary({ summary, outcome }: Session): Child {
  const text = summary
    // The title and the id that open a summary are in the header already.
    .replace(/^# .*\n+Session: .*\n/, '')
    .replace(/^<!-- session-guard .*$/gm, '');
  if (text.trim()) return markdown(text);
  return h('p.empty', {}, outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.');
}
