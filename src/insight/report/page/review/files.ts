// A review's files, each with its net diff and, one step further, its changes in order.
import type { ChangedFiles, PageGroup, PageRow } from '../../changed-files.js';
import { folding } from '../disclosure.js';
import { type Child, h, paged } from '../dom.js';
import { counted } from '../format.js';
import { type Agents, authorTags } from '../session/authors.js';
import { view } from '../view.js';
import { diffView, lineTotals } from './diff.js';
import { editList, undoOffer } from './edits.js';

/** More closed rows than this at first would push the rest of the session off the screen. */
const CLOSED_AT_FIRST = 10;
const KINDS = { modified: '', renamed: '', added: 'new', deleted: 'deleted' };
const NO_HISTORY =
  "This is from the session's events, which have no diffs. Its changes have expired, were not recorded, or are left out.";

export interface ListContext {
  changed: ChangedFiles;
  agents: Agents;
  /** Tells these files from another list's in the address. */
  prefix: string;
  /** Every diff is on show from the start. */
  isOpen: boolean;
}

export function fileList({ state, rows, formatted }: PageGroup, context: ListContext): Child {
  const list = (some: PageRow[], name: string, isOpen: boolean): Child =>
    paged('ol.files', some, (row) => fileRow(row, context, isOpen), {
      name: `${context.prefix}${state} ${name}`,
      reach: some.findIndex((row) => keyOf(row, context) === view.file),
      atFirst: isOpen ? undefined : CLOSED_AT_FIRST,
    });
  const heading = [
    h('span.path', {}, `Only formatting, in ${counted(formatted.rows.length, 'file')}`),
    h('span'),
    h('span.size', {}, lineTotals(formatted.lines)),
  ];
  const holdsChosen = formatted.rows.some((row) => keyOf(row, context) === view.file);
  return [
    list(rows, 'files', context.isOpen && state !== 'gone'),
    formatted.rows.length > 0 &&
      h(
        'div.formatted',
        {},
        folding(heading, () => list(formatted.rows, 'formatted', false), holdsChosen),
      ),
  ];
}

function keyOf({ worktree, path }: PageRow, { prefix }: ListContext): string {
  return `${prefix}${worktree ? `${worktree}/` : ''}${path}`;
}

function fileRow(row: PageRow, context: ListContext, isOpen: boolean): HTMLElement {
  const { path, worktree, kind, from, authors, lines } = row;
  const cut = path.lastIndexOf('/') + 1;
  const notes = [from ? `was ${from}` : kind && KINDS[kind], worktree && `in ${worktree}`];
  const heading = [
    h(
      'span.path',
      {},
      h('code', {}, h('span.quiet', {}, path.slice(0, cut)), path.slice(cut)),
      notes.map((text) => text && [' ', h('span.kind', {}, text)]),
    ),
    authorTags(authors, context.agents, 'task'),
    h('span.size', {}, lineTotals(lines)),
  ];
  const body = (): Child => fileBody(row, context);
  return h('li.file', {}, folding(heading, body, isOpen, keyOf(row, context)));
}

function fileBody(
  { file: index = -1, diff: at = -1, undo, why }: PageRow,
  { changed, agents }: ListContext,
): Child {
  const [file, diff] = [changed.files[index], changed.diffs[at]];
  if (!file && !undo && !diff) return changed.files.length === 0 && h('p.quiet', {}, NO_HISTORY);
  const history = (): Child => file && editList(file, changed, agents);
  const count = file ? file.edits.length + file.editsLeft : 0;
  return [
    why && h('p.quiet', {}, `${why}.`),
    diff && diffView(diff),
    undo && (diff || count !== 1) && h('p.undo', {}, undoOffer(undo)),
    diff && file
      ? h('div.history', {}, folding(`${counted(count, 'change')} in this session`, history))
      : history(),
  ];
}
