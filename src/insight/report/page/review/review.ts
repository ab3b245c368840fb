// The work of everybody, of the chosen agent or of the chosen turn, sorted by whether it is committed.
import type { ChangedFiles, PageGroup, PageReview, PageRow } from '../../changed-files.js';
import { report, type Session } from '../data.js';
import { byId, type Child, fill, h } from '../dom.js';
import { asMoment, counted, dotted, number } from '../format.js';
import { narrowed } from '../search.js';
import { agentTitle } from '../session/authors.js';
import { go, live, view } from '../view.js';
import { choice, commandToCopy, link, offer, paged, section } from '../widgets.js';
import { lineTotals } from './diff.js';
import { fileList, type ListContext } from './files.js';

const TURNS_AT_FIRST = 5;
const PARTIAL = 'Some files have too many changes to compare here, so diff may show more uncommitted work.';
const GROUPS: Record<PageGroup['state'], [title: string, aside?: string]> = {
  uncommitted: ['Not committed'],
  blocked: ['Cannot be committed alone', 'diff and commit leave these out'],
  committed: ['Committed', 'on any branch, or replaced by later work'],
  untracked: ['Not tracked by git here'],
  unexamined: ['Not compared', 'too large, too old or too many'],
  gone: ['No net change', 'undone, replaced, or taken away by git'],
};

/** Everybody's review, an agent's or a turn's. */
export function reviewOf({ reviews }: ChangedFiles, agent: string, turn = ''): PageReview | undefined {
  return reviews.find((one) => (turn ? one.turn?.id === turn : !one.turn && (one.agent ?? '') === agent));
}

/** The button that chooses an agent's or a turn's review. */
export function workerRow(
  key: 'agent' | 'turn',
  id: string,
  title: Child,
  about: string,
  review?: PageReview,
) {
  const size = review?.fileCount
    ? [counted(review.fileCount, 'file'), ' ', lineTotals(review.lines)]
    : 'no files';
  return choice('button.worker', key, id, title, h('span.quiet', about), h('span.quiet.size', size));
}

export function changes(session: Session): Child {
  const { changed, agents } = session;
  const pick = (rows: PageRow[]) => narrowed(session, view.filter, rows, (row) => wordsOf(row, changed));
  const draw = (): Child => {
    const review = reviewOf(changed, view.agent, view.turn);
    const whose = view.turn ? 'in this turn' : view.agent && `by ${view.agent}`;
    const showAll = whose && link("Show everybody's", () => go({ agent: '', turn: '' }));
    const prompt = changed.prompts[review?.turn?.prompt ?? -1];
    const isOpen = Boolean(whose) && report.included.changes;
    return [
      h('header', h('h3', 'Changes ', h('span.aside', whose)), showAll),
      prompt && h('blockquote.prompt', prompt),
      review?.groups.length
        ? groups(review, { changed, agents, prefix: '', isOpen }, pick)
        : changed.editsLeft === 0 && h('p.empty', report.changesError ?? 'None on record.'),
    ];
  };
  return [
    live(['agent', 'turn'], () => turnList(session)),
    h('section.review', live(['filter', 'agent', 'turn'], draw), leftOut(changed)),
  ];
}

/** The record does not need a session, so these may be all the work that there is. */
export function drawUnfiledChanges(): void {
  const changed = report.unfiledChanges;
  const [review] = changed?.reviews ?? [];
  if (!changed || !review) return;
  const context = { changed, agents: [], prefix: 'unfiled:', isOpen: false };
  const files = live([], () => groups(review, context, (rows) => rows));
  fill(byId('unfiled-changes'), h('h3', 'Changes outside any session'), files, leftOut(changed)).hidden =
    false;
}

function turnList({ changed: { reviews, prompts }, agents }: Session): Child {
  const turns = reviews.filter(({ turn, agent }) => turn && (!view.agent || agent === view.agent));
  const row = (review: PageReview): HTMLElement => {
    const { agent = '', turn: { id = '', at = '', prompt = -1 } = {} } = review;
    const title = agentTitle(agents, agent, prompts[prompt ?? -1]?.split('\n', 1)[0] ?? id);
    return h('li', workerRow('turn', id, title, dotted(agent, asMoment(at)), review));
  };
  const reach = turns.findIndex(({ turn }) => turn?.id === view.turn);
  const list = paged('ol.turns', turns, row, { reach, atFirst: TURNS_AT_FIRST });
  return turns.length > 0 && section(['Turns ', h('span.aside', 'latest first')], list);
}

/** `pick` gives the rows that the filter leaves. The totals stay those of the whole. */
function groups(review: PageReview, context: ListContext, pick: (rows: PageRow[]) => PageRow[]): Child {
  const all = review.groups.flatMap(({ rows, formatted }) => [...rows, ...formatted.rows]);
  const picked = pick(all);
  const among = (rows: PageRow[]): PageRow[] => picked.filter((row) => rows.includes(row));
  const group = ({ state, rows, formatted, lines }: PageGroup): Child => {
    const shown = { state, rows: among(rows), formatted: { ...formatted, rows: among(formatted.rows) } };
    const [title, aside] = GROUPS[state];
    const count = h('span.count', counted(rows.length + formatted.rows.length, 'file'));
    const heading = h('h4', h('b', title), count, lineTotals(lines), aside && h('span.quiet', aside));
    return h('div.group', { 'data-state': state }, heading, fileList(shown, context));
  };
  return [
    review.commands.length > 0 && h('p.undo.commands', review.commands.map(commandToCopy)),
    review.isPartial && h('p.note', PARTIAL),
    picked.length < all.length && h('p.note', `The filter hides ${number(all.length - picked.length)} more.`),
    review.groups.map(group),
  ];
}

function wordsOf(row: PageRow, { files, diffs, prompts }: ChangedFiles): unknown {
  const edits = files[row.file ?? -1]?.edits ?? [];
  const ofEdits = edits.map((edit) => [edit, diffs[edit.diff ?? -1], prompts[edit.prompt ?? -1]]);
  return [row, diffs[row.diff ?? -1], ofEdits];
}

function leftOut({ editsLeft, placedByGit, command }: ChangedFiles): Child {
  const parts = [
    editsLeft > 0 && `${counted(editsLeft, 'earlier change')}, to keep the page small`,
    placedByGit > 0 && `${counted(placedByGit, 'file')} that git put in place`,
  ].filter(Boolean);
  return parts.length > 0 && offer(`Left out: ${parts.join('; ')}.`, command);
}
