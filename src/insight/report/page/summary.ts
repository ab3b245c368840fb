import type { Session } from './data.js';
import { type Child, h, section } from './dom.js';
import { markdown } from './markdown.js';

export function summary({ summary, outcome }: Session): Child {
  const text = summary
    // The title and the id that open a summary are in the header already.
    .replace(/^# .*\n+Session: .*\n/, '')
    .replace(/^<!-- session-guard .*$/gm, '');
  const none = outcome === 'active' ? 'None yet. Closing the session out writes one.' : 'None.';
  return section('Summary', h('div.summary', {}, text.trim() ? markdown(text) : h('p.empty', {}, none)));
}
