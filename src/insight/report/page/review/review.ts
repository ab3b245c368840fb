// The work of everybody, of the chosen agent or of the chosen turn, sorted by whether it is committed.
import type { ChangedFiles, PageGroup, PageReview, PageRow } from '../../changed-files.js';
import { commandToCopy } from '../copy.js';
import { report, type Session } from '../data.js';
import { byId, type Child, fill, h, paged } from '../dom.js';
import { asMoment, counted, dotted, number } from '../format.js';
import { narrowed } from '../search.js';
import { type Agents, dot } from '../session/authors.js';
import { go, live, view } from '../view.js';
import { reviewOf } from './choice.js';
import { lineTotals } from './diff.js';
import { fileList, type ListContext } from './files.js';

const TURNS_AT_FIRST = 5;
const GROUPS: Record<PageGroup['state'], [title: string, aside?: string]> = {
  uncommitted: ['Not committed'],
  blocked: ['Cannot be committed alone', 'diff and commit leave these out'],
  committed: ['Committed', 'or replaced by later work'],
  untracked: ['Not tracked by git here'],
  unexamined: ['Not compared', 'too large, too old or too many'],
  gone: ['No net change', 'undone, replaced, or taken away by git'],
};

export function sizeOf(review: PageReview | undefined): Child {
  return review?.fileCount ? [counted(review.fileCount, 'file'), ' ', lineTotals(review.lines)] : 'no files';
}

export function changes(session: Session): Child {
  const { changed, agents } = session.work;
  const draw = (): Child => {
    const review = reviewOf(session, view.agent, view.turn);
    const whose = view.turn ? 'in this turn' : view.agent && `by ${view.agent}`;
    const onclick = (): void => go({ agent: '', turn: '' });
    const pick = (rows: PageRow[]): PageRow[] =>
      narrowed(session, view.filter, rows, (row) => wordsOf(row, changed));
    return [
      h(
        'header',
        {},
        h('h3', {}, 'Changes ', h('span.aside', {}, whose)),
        whose && h('button.link', { type: 'button', onclick }, "Show everybody's"),
      ),
      view.turn && h('blockquote.prompt', {}, changed.prompts[review?.turn?.prompt ?? -1]),
      review?.groups.length
        ? groups(
            review,
            { changed, agents, prefix: '', isOpen: Boolean(whose) && report.included.changes },
            pick,
          )
        : changed.editsLeft === 0 && h('p.empty', {}, report.changesError ?? 'None on record.'),
    ];
  };
  return [
    changed.reviews.some(({ turn }) => turn) && live(['agent'], () => turnList(changed, agents)),
    h('section.review', {}, live(['filter', 'agent', 'turn'], draw), leftOut(changed)),
  ];
}

/** The record does not need a session, so these may be all the work that there is. */
export function drawUnfiledChanges(): void {
  const changed = report.unfiledChanges;
  const [review] = changed?.reviews ?? [];
  if (!changed || !review) return;
  const context = { changed, agents: [], prefix: 'unfiled:', isOpen: false };
  fill(
    byId('unfiled-changes'),
    h('h3', {}, 'Changes outside any session'),
    live([], () => groups(review, context, (rows) => rows)),
    leftOut(changed),
  ).hidden = false;
}

function turnList({ reviews, prompts }: ChangedFiles, agents: Agents): Child {
  const turns = reviews.filter(({ turn, agent }) => turn && (!view.agent || agent === view.agent));
  const row = (review: PageReview): HTMLElement => {
    const { agent = '', turn: { id = '', at = '', prompt = -1 } = {} } = review;
    const onclick = (): void => go({ turn: view.turn === id ? '' : id });
    const draw = (): Child =>
      h(
        'button.worker',
        { type: 'button', 'aria-pressed': view.turn === id, 'data-key': `turn ${id}`, onclick },
        h('span.task', {}, dot(agents, agent), h('b', {}, prompts[prompt ?? -1]?.split('\n', 1)[0] ?? id)),
        h('span.quiet', {}, dotted(agent, asMoment(at))),
        h('span.quiet.size', {}, sizeOf(review)),
      );
    return h('li', {}, live(['turn'], draw));
  };
  const reach = turns.findIndex(({ turn }) => turn?.id === view.turn);
  const list = paged('ol.turns', turns, row, { reach, atFirst: TURNS_AT_FIRST });
  return (
    turns.length > 0 && h('section', {}, h('h3', {}, 'Turns ', h('span.aside', {}, 'latest first')), list)
  );
}

/** `pick` gives the rows that the filter leaves. The totals stay those of the whole. */
function groups(review: PageReview, context: ListContext, pick: (rows: PageRow[]) => PageRow[]): Child {
  const all = review.groups.flatMap(({ rows, formatted }) => [...rows, ...formatted.rows]);
  const picked = pick(all);
  const among = (rows: PageRow[]): PageRow[] => picked.filter((row) => rows.includes(row));
  const group = (whole: PageGroup): Child => {
    const { state, rows, formatted, lines } = whole;
    const shown = { ...whole, rows: among(rows), formatted: { ...formatted, rows: among(formatted.rows) } };
    const [title, aside] = GROUPS[state];
    return h(
      'div.group',
      { 'data-state': state },
      h(
        'h4',
        {},
        h('b', {}, title),
        h('span.count', {}, counted(rows.length + formatted.rows.length, 'file')),
        lineTotals(lines),
        aside && h('span.quiet', {}, aside),
      ),
      fileList(shown, context),
    );
  };
  return [
    review.commands.length > 0 && h('p.undo.commands', {}, review.commands.map(commandToCopy)),
    review.isPartial &&
      h(
        'p.note',
        {},
        'Some files have too many changes to compare here, so diff may show more uncommitted work.',
      ),
    picked.length < all.length &&
      h('p.note', {}, `The filter hides ${number(all.length - picked.length)} more.`),
    review.groups.map(group),
  ];
}

function wordsOf(row: PageRow, { files, diffs, prompts }: ChangedFiles): unknown {
  const edits = files[row.file ?? -1]?.edits ?? [];
  return [
    row,
    diffs[row.diff ?? -1],
    edits.map((edit) => [edit, diffs[edit.diff ?? -1], prompts[edit.prompt ?? -1]]),
  ];
}

function leftOut({ editsLeft, placedByGit, command }: ChangedFiles): Child {
  const parts = [
    editsLeft > 0 && `${counted(editsLeft, 'earlier change')}, to keep the page small`,
    placedByGit > 0 && `${counted(placedByGit, 'file')} that git put in place`,
  ].filter(Boolean);
  return (
    parts.length > 0 &&
    h('p.undo', {}, h('span.quiet', {}, `Left out: ${parts.join('; ')}.`), commandToCopy(command))
  );
}
