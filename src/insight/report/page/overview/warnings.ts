// What comes first, whichever session is on show: destroyed work, problems, and what the page leaves out.
import type { Problem } from '../../../../sessions/scan.js';
import { report, type Session } from '../data.js';
import { byId, type Child, fill, h } from '../dom.js';
import { asMoment, number } from '../format.js';
import { commandToCopy, paged } from '../widgets.js';

const MAX_PROBLEMS = 5;
const LOSSES_AT_FIRST = 3;

const { problems, remedy, omissions } = report.warnings;

export function drawWarnings(): void {
  const losses = paged('ol.losses', report.destroyed, loss, { atFirst: LOSSES_AT_FIRST });
  const notes = omissions.map(({ text, command }) => h('p', text, ' ', command && commandToCopy(command)));
  fill(
    byId('warnings'),
    report.destroyed.length > 0 && h('div.problems.destroyed', h('h2', 'Destroyed and not restored'), losses),
    problemBox(problems),
    notes.length > 0 && h('div.omissions', notes),
  );
}

function loss({ at, agent, command, files, filesLeft, undo }: (typeof report.destroyed)[0]): HTMLElement {
  const items = files.map(({ path, owner }) =>
    h('li', h('code', path), owner && h('span.quiet', ` ${owner}'s work`)),
  );
  const by = agent ? `a call of ${agent}` : 'something unknown';
  return h(
    'li.loss',
    h('p', `${asMoment(at)}, by ${command ? `this command of ${agent}:` : by}`),
    command && h('pre.ran', command),
    h('ul', items, filesLeft > 0 && h('li.quiet', `and ${number(filesLeft)} more`)),
    h('p.undo', 'To restore it:', commandToCopy(undo)),
  );
}

/** The problems that concern this session. None are shown for the session that the guard treats as active. */
export function problemsOf({ id, outcome }: Session): Child {
  return outcome !== 'active' && problemBox(problems.filter(({ sessions }) => sessions.includes(id)));
}

function problemBox(found: Problem[]): Child {
  if (found.length === 0) return undefined;
  return h(
    'div.problems',
    found.slice(0, MAX_PROBLEMS).map(({ message }) => h('p', h('b', 'Problem '), message)),
    found.length > MAX_PROBLEMS && h('p', `and ${number(found.length - MAX_PROBLEMS)} more`),
    remedy?.command && h('p', `To ${remedy.why}: `, commandToCopy(remedy.command)),
  );
}
