// What a session was asked, what came of it, and who worked on it.

import type { Work } from '../../work.js';
import { commandToCopy } from '../copy.js';
import { report, type Session } from '../data.js';
import { type Child, h, paged } from '../dom.js';
import { counted, dotted } from '../format.js';
import { markdown } from '../markdown.js';
import { reviewOf } from '../review/choice.js';
import { lineTotals } from '../review/diff.js';
import { sizeOf } from '../review/review.js';
import { type Agents, dot, titleOf } from '../session/authors.js';
import { go, live, view } from '../view.js';

export function opening(session: Session): Child {
  const { work } = session;
  return h(
    'section.opening',
    { 'aria-label': 'Overview of the session' },
    result(session),
    live(['agent'], () => words(work)),
    agentList(session),
  );
}

function result(session: Session): Child {
  const {
    work: { changed, prompts },
    artifactCount,
  } = session;
  const { fileCount = 0, lines } = reviewOf(session, '') ?? {};
  const others = dotted(
    Boolean(prompts) && counted(prompts ?? 0, 'prompt'),
    artifactCount > 0 && counted(artifactCount, 'artifact'),
  );
  if (fileCount === 0) return others && h('p.quiet', {}, others);
  return h(
    'p.result',
    {},
    h('b', {}, `${changed.editsLeft > 0 ? 'At least ' : ''}${counted(fileCount, 'file')} changed`),
    lineTotals(lines),
    others && h('span.quiet', {}, others),
  );
}

/** A question and an answer are always those of one agent: the chosen one, or else the one that answered last. */
function words({ exchanges = [], agents }: Work): Child {
  if (!report.included.changes && !report.included.conversations) {
    const how = h('span.quiet', {}, 'For what was asked and answered, and the diffs:');
    return h('p.undo', {}, how, commandToCopy('session-guard report --changes'));
  }
  const exchange = exchanges.find(({ agent }) => agent === view.agent) ?? exchanges[0];
  if (!exchange) return h('p.empty', {}, 'No prompt or answer is on record for this session.');
  const { agent, asked, answer } = exchange;
  const scrolling = (name: string, content: Child): HTMLElement =>
    h('div.said', { tabindex: 0, role: 'region', 'aria-label': name }, content);
  const isAmbiguous = view.agent !== '' || agents.filter(({ parent }) => !parent).length > 1;
  return h(
    'div.exchange',
    {},
    h(
      'div.asked',
      {},
      h('h3', {}, 'Asked', isAmbiguous && h('span.aside', {}, ` of ${agent}`)),
      asked ? scrolling('First prompt', asked) : h('p.empty', {}, 'Not on record.'),
    ),
    h(
      'div.answer',
      {},
      h('h3', {}, 'Last answer'),
      answer?.to && h('p.quiet', {}, `To “${answer.to}”`),
      answer ? scrolling('Last answer', markdown(answer.text)) : h('p.empty', {}, 'None on record.'),
    ),
  );
}

/** Choosing one narrows the changes, events, artifacts and conversations to its own. */
function agentList(session: Session): Child {
  const { agents } = session.work;
  const row = ({ name, label, host, parent, task }: Agents[number]): HTMLElement => {
    const draw = (): Child => {
      const isChosen = view.agent === name;
      const onclick = (): void => go({ agent: isChosen ? '' : name });
      return h(
        'button.worker',
        { type: 'button', 'aria-pressed': isChosen, 'data-key': `worker ${name}`, onclick },
        h('span.task', {}, dot(agents, name), h('b', {}, titleOf(agents, name))),
        h('span.quiet', {}, dotted(task || label ? name : host, Boolean(task) && label)),
        h('span.quiet.size', {}, sizeOf(reviewOf(session, name))),
      );
    };
    return h(
      parent ? 'li.under' : 'li',
      { title: parent && `A subagent of ${parent}` },
      live(['agent'], draw),
    );
  };
  return (
    agents.length > 0 &&
    h('div', {}, h('h3', {}, 'Agents'), paged('ol.workers', withSubagentsUnder(agents), row))
  );
}

function withSubagentsUnder(agents: Agents): Agents {
  const places = new Map(agents.map(({ name }, index) => [name, index]));
  const placeOf = ({ name, parent = '' }: Agents[number]): number =>
    places.get(parent) ?? places.get(name) ?? 0;
  return agents.toSorted(
    (a, b) => placeOf(a) - placeOf(b) || Number(Boolean(a.parent)) - Number(Boolean(b.parent)),
  );
}
