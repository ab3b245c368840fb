import { shortName } from '../../../agents/identity.js';
import { diffstatLine } from '../../../continuity/rules/diffstat-line.js';
import type { SummaryTurn, WorkSummary } from '../../../continuity/summary.js';
import { firstFew, named, oneLine, plural, quoted } from '../../../lib/text.js';
import type { Paint } from '../terminal.js';
import { block, localTime } from './layout.js';

const WIDTH = 300;
const MAX_ITEMS = 25;

/** Blocks to print before a session's details, each followed by a blank line. Empty if nothing was recorded. */
export function summaryText(
  { turns, omittedTurns, agents, diffstat, todos }: WorkSummary,
  paint: Paint,
): string {
  const safe = (text: string): string => named(oneLine(text, 200));
  const omitted =
    omittedTurns > 0 ? [`${plural(omittedTurns, 'turn')} left out. See: session-guard history list`] : [];
  const blocks: [string, string[]][] = [
    ['Asked and answered', [...turns.map(turnText), ...omitted]],
    ['Tasks', agents.flatMap(({ name, task }) => (task ? `${safe(name)}: ${quoted(task)}` : []))],
    ['Lines changed', diffstat.map((stat) => diffstatLine(stat, safe, safe))],
    ['Open to-do items', todos.map(({ text, file }) => `${quoted(text)} (${safe(file)})`)],
  ];
  return blocks
    .filter(([, items]) => items.length > 0)
    .map(([heading, items]) => `${block(paint, heading, firstFew(items, MAX_ITEMS).join('\n'))}\n\n`)
    .join('');
}

function turnText({ conversation, at, prompt, reply }: SummaryTurn): string {
  return [
    `${localTime(at)}  ${named(oneLine(shortName(conversation)))}`,
    ...(prompt ? [`  asked:   ${quoted(prompt, WIDTH)}`] : []),
    `  replied: ${reply ? quoted(reply, WIDTH) : 'nothing'}`,
  ].join('\n');
}
