import type { Problem } from '../../../sessions/scan.js';
import { commandToCopy } from './copy.js';
import { report, type Session } from './data.js';
import { destroyedWork } from './destroyed.js';
import { byId, type Child, fill, h } from './dom.js';
import { number } from './format.js';

const MOST_PROBLEMS = 5;

const { problems, remedy, omissions } = report.warnings;

export function drawWarnings(): void {
  const notes = omissions.map(({ text, command }) =>
    h('p', {}, text, ' ', command && commandToCopy(command)),
  );
  fill(
    byId('warnings'),
    destroyedWork(),
    problemBox(problems),
    notes.length > 0 && h('div.omissions', {}, notes),
  );
}

/** Nothing is wrong with the session in charge itself. */
export function problemsOf({ id, outcome }: Session): Child {
  return outcome !== 'active' && problemBox(problems.filter(({ sessions }) => sessions.includes(id)));
}

function problemBox(found: Problem[]): Child {
  if (found.length === 0) return undefined;
  const more = found.length - MOST_PROBLEMS;
  return h(
    'div.problems',
    {},
    found.slice(0, MOST_PROBLEMS).map(({ message }) => h('p', {}, h('b', {}, 'Problem '), message)),
    more > 0 && h('p', {}, `and ${number(more)} more`),
    remedy?.command && h('p', {}, `To ${remedy.why}: `, commandToCopy(remedy.command)),
  );
}
