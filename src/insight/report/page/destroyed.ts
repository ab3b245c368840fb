import type { ReportData } from '../work.js';
import { commandToCopy } from './copy.js';
import { report } from './data.js';
import { type Child, h, paged } from './dom.js';
import { asMoment, number } from './format.js';

const LOSSES_AT_FIRST = 3;

/** Work that a call destroyed and nobody has restored, whichever session is on show. */
export function destroyedWork(): Child {
  const { destroyed } = report;
  return (
    destroyed.length > 0 &&
    h(
      'div.problems.destroyed',
      {},
      h('h2', {}, 'Destroyed and not restored'),
      paged('ol.losses', destroyed, loss, { atFirst: LOSSES_AT_FIRST }),
    )
  );
}

function loss({ at, agent, command, files, filesLeft, undo }: ReportData['destroyed'][number]): HTMLElement {
  const file = ({ path, owner }: (typeof files)[number]): HTMLElement =>
    h('li', {}, h('code', {}, path), owner && h('span.quiet', {}, ` ${owner}'s work`));
  const by = agent ? `a call of ${agent}` : 'something unknown';
  return h(
    'li.loss',
    {},
    h('p', {}, `${asMoment(at)}, by ${command ? `this command of ${agent}:` : by}`),
    command && h('pre', {}, command),
    h('ul', {}, files.map(file), filesLeft > 0 && h('li.quiet', {}, `and ${number(filesLeft)} more`)),
    h('p.undo', {}, 'To restore it:', commandToCopy(undo)),
  );
}
