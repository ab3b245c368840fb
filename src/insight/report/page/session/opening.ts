// What a session was asked, what came of it, and who worked on it.
import { report, type Session } from '../data.js';
import { type Child, h } from '../dom.js';
import { counted, dotted } from '../format.js';
import { markdown } from '../markdown.js';
import { lineTotals } from '../review/diff.js';
import { reviewOf, workerRow } from '../review/review.js';
import { live, view } from '../view.js';
import { offer, paged, section } from '../widgets.js';
import { agentTitle } from './authors.js';

export function opening(session: Session): Child {
  const body = live(['agent'], () => [words(session), agentList(session)]);
  return h('section.opening', { 'aria-label': 'Overview of the session' }, result(session), body);
}

function result({ changed, prompts = 0, artifactCount }: Session): Child {
  const { fileCount = 0, lines } = reviewOf(changed, '') ?? {};
  const others = dotted(
    prompts > 0 && counted(prompts, 'prompt'),
    artifactCount > 0 && counted(artifactCount, 'artifact'),
  );
  if (fileCount === 0) return others && h('p.quiet', others);
  const files = `${changed.editsLeft > 0 ? 'At least ' : ''}${counted(fileCount, 'file')} changed`;
  return h('p.result', h('b', files), lineTotals(lines), others && h('span.quiet', others));
}

/** A question and an answer are always those of one agent: the chosen one, or else the one that answered last. */
function words({ exchanges = [], agents }: Session): Child {
  if (!report.included.changes && !report.included.conversations)
    return offer('For what was asked and answered, and the diffs:', 'session-guard report --changes');
  const exchange = exchanges.find(({ agent }) => agent === view.agent) ?? exchanges[0];
  if (!exchange) return h('p.empty', 'No prompt or answer is on record for this session.');
  const { agent, asked, answer } = exchange;
  const said = (name: string, content: Child): HTMLElement =>
    content
      ? h('div.said', { tabindex: 0, role: 'region', 'aria-label': name }, content)
      : h('p.empty', 'Not on record.');
  const isAmbiguous = view.agent !== '' || agents.filter(({ parent }) => !parent).length > 1;
  const whose = isAmbiguous && h('span.aside', ` of ${agent}`);
  const to = answer?.to && h('p.quiet', `To “${answer.to}”`);
  return h(
    'div.exchange',
    h('div.asked', h('h3', 'Asked', whose), said('First prompt', asked)),
    h('div.answer', h('h3', 'Last answer'), to, said('Last answer', answer && markdown(answer.text))),
  );
}

/** Choosing one narrows the changes, events, artifacts and conversations to its own. */
function agentList({ agents, changed }: Session): Child {
  const rows = paged('ol.workers', agents, ({ name, label, host, parent, task }) => {
    const about = dotted(task || label ? name : host, task && label);
    const row = workerRow('agent', name, agentTitle(agents, name), about, reviewOf(changed, name));
    return h(parent ? 'li.under' : 'li', { title: parent && `A subagent of ${parent}` }, row);
  });
  return agents.length > 0 && section('Agents', rows);
}
