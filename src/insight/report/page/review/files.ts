// A review's files, each with its net diff and, one step further, its changes in order and the way to take them back.
import type { ChangedFiles, PageEdit, PageFile, PageGroup, PageRow } from '../../changed-files.js';
import type { PageUndo } from '../../commands.js';
import { type Agents, report } from '../data.js';
import { type Child, h } from '../dom.js';
import { asMoment, asSize, counted, dotted } from '../format.js';
import { authorTags } from '../session/authors.js';
import { view } from '../view.js';
import { commandToCopy, folding, offer, paged, pathParts } from '../widgets.js';
import { diffView, lineTotals } from './diff.js';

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
  const keyOf = ({ worktree, path }: PageRow) => `${context.prefix}${worktree ? `${worktree}/` : ''}${path}`;
  const list = (some: PageRow[], name: string, isOpen: boolean): Child => {
    const item = (row: PageRow): HTMLElement =>
      h(
        'li.file',
        folding(fileHeading(row, context), () => fileBody(row, context), isOpen, ['file', keyOf(row)]),
      );
    return paged('ol.files', some, item, {
      name: `${context.prefix}${state} ${name}`,
      reach: some.map(keyOf).indexOf(view.file),
      atFirst: isOpen ? undefined : CLOSED_AT_FIRST,
    });
  };
  const heading = [
    h('span.path', `Only formatting, in ${counted(formatted.rows.length, 'file')}`),
    h('span.size', lineTotals(formatted.lines)),
  ];
  const holdsChosen = formatted.rows.map(keyOf).includes(view.file);
  const folded = folding(heading, () => list(formatted.rows, 'formatted', false), holdsChosen);
  return [
    list(rows, 'files', context.isOpen && state !== 'gone'),
    formatted.rows.length > 0 && h('div.formatted', folded),
  ];
}

function fileHeading(
  { path, worktree, kind, from, authors, lines }: PageRow,
  { agents }: ListContext,
): Child {
  const notes = [from ? `was ${from}` : kind && KINDS[kind], worktree && `in ${worktree}`];
  const marked = notes.map((text) => text && [' ', h('span.kind', text)]);
  const name = h('span.path', h('code', pathParts(path)), marked);
  return [name, authorTags(authors, agents, 'task'), h('span.size', lineTotals(lines))];
}

function fileBody({ file: index = -1, diff: at = -1, undo, why }: PageRow, context: ListContext): Child {
  const { files, diffs } = context.changed;
  const [file, diff] = [files[index], diffs[at]];
  if (!file && !undo && !diff) return files.length === 0 && h('p.quiet', NO_HISTORY);
  const history = (): Child => file && editList(file, context);
  const count = file ? file.edits.length + file.editsLeft : 0;
  return [
    why && h('p.quiet', `${why}.`),
    diff && diffView(diff),
    undo && (diff || count !== 1) && h('p.undo', undoOffer(undo)),
    diff && file
      ? h('div.history', folding(`${counted(count, 'change')} in this session`, history))
      : history(),
  ];
}

function editList({ edits, editsLeft, command }: PageFile, { changed, agents }: ListContext): Child {
  const item = (edit: PageEdit, index: number): HTMLElement => {
    const { id, at, author, tool, kind, from, prompt, byGit, undo } = edit;
    const isGone = !byGit && !undo.command && !undo.by;
    const takenBy = isGone && edits.slice(index).find((later) => later.byGit && later.undo.command);
    const what = from ? `renamed from ${from}` : kind !== 'modified' && kind;
    const facts = h(
      'span.quiet',
      dotted(asMoment(at), tool, byGit && 'put in place by git', what),
      ' · ',
      h('code', id),
    );
    const isRepeat = prompt === edits[index - 1]?.prompt;
    return h(
      'li.edit',
      h('p.heading', authorTags([author], agents, 'id'), facts, lineTotals(edit.lines)),
      prompt === null && h('p.quiet', 'Its prompt is left out, to keep the page small.'),
      typeof prompt === 'number' &&
        (isRepeat ? h('p.quiet', 'On the same prompt.') : h('blockquote.prompt', changed.prompts[prompt])),
      edit.command && h('pre.ran', edit.command),
      contents(edit, changed),
      h('p.undo', takenBy ? h('span.quiet', `Git took it away, in change ${takenBy.id}.`) : undoOffer(undo)),
    );
  };
  const earlier = counted(editsLeft, edits.length > 0 ? 'earlier change' : 'change');
  return h(
    'div.edits',
    editsLeft > 0 && h('p.quiet', `Left out, to keep the page small: ${earlier}.`),
    h('ol', edits.map(item)),
    command && offer('To see all of it:', command),
  );
}

function contents({ diff: index = -1, bytes }: PageEdit, { diffs }: ChangedFiles): Child {
  const diff = diffs[index];
  if (diff) return diffView(diff);
  const why = bytes
    ? `Too large to show: ${asSize(bytes)}.`
    : 'Its diff is left out, to keep the page small.';
  return report.included.changes && h('p.quiet', why);
}

function undoOffer({ state, command, isWhole, by, why, otherFiles = 0 }: PageUndo): Child {
  const remarks = {
    possible: '',
    unchecked: 'Not checked: add --dry-run to see whether it can be undone.',
    done: by
      ? `Already undone, by change ${by}.`
      : 'Nothing to undo: the file is without this change already.',
    conflict: `Cannot be undone: ${why}.`,
    'worktree-gone': 'Cannot be undone: its worktree is gone.',
    'recording-off': 'Cannot be undone while changes are not being recorded.',
  };
  const others = `${isWhole ? 'It' : 'Without the path, it'} takes back ${counted(otherFiles, 'other file')} too.`;
  const remark = [remarks[state], otherFiles > 0 && others].filter(Boolean).join(' ');
  return [command && commandToCopy(command), remark && h('span.quiet', remark)];
}
