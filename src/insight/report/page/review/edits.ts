// One file's changes in order, each with its prompt, its diff and the way to take it back.
import type { ChangedFiles, PageEdit, PageFile } from '../../changed-files.js';
import type { PageUndo } from '../../commands.js';
import { commandToCopy } from '../copy.js';
import { report } from '../data.js';
import { type Child, h } from '../dom.js';
import { asMoment, counted, dotted, number } from '../format.js';
import { type Agents, authorTag } from '../session/authors.js';
import { diffView, lineTotals } from './diff.js';

export function editList(
  { edits, editsLeft, command }: PageFile,
  { prompts, diffs }: ChangedFiles,
  agents: Agents,
): Child {
  const item = (edit: PageEdit, index: number): HTMLElement => {
    const { id, at, author, tool, kind, from, prompt, byGit, undo } = edit;
    const isGone = !byGit && !undo.command && !undo.by;
    const takenBy = isGone && edits.slice(index).find((later) => later.byGit && later.undo.command);
    const what = from ? `renamed from ${from}` : kind !== 'modified' && kind;
    const isRepeat = typeof prompt === 'number' && prompt === edits[index - 1]?.prompt;
    return h(
      'li.edit',
      {},
      h(
        'p.heading',
        {},
        authorTag(author, agents, 'id'),
        h(
          'span.quiet',
          {},
          dotted(asMoment(at), tool, byGit && 'put in place by git', what),
          ' · ',
          h('code', {}, id),
        ),
        lineTotals(edit.lines),
      ),
      prompt === null && h('p.quiet', {}, 'Its prompt is left out, to keep the page small.'),
      typeof prompt === 'number' &&
        (isRepeat ? h('p.quiet', {}, 'On the same prompt.') : h('blockquote.prompt', {}, prompts[prompt])),
      contents(edit, diffs),
      h(
        'p.undo',
        {},
        takenBy ? h('span.quiet', {}, `Git took it away, in change ${takenBy.id}.`) : undoOffer(undo),
      ),
    );
  };
  const earlier = counted(editsLeft, edits.length > 0 ? 'earlier change' : 'change');
  return h(
    'div.edits',
    {},
    editsLeft > 0 && h('p.quiet', {}, `Left out, to keep the page small: ${earlier}.`),
    h('ol', {}, edits.map(item)),
    command && h('p.undo', {}, h('span.quiet', {}, 'To see all of it:'), commandToCopy(command)),
  );
}

function contents({ diff: index = -1, bytes }: PageEdit, diffs: ChangedFiles['diffs']): Child {
  const say = (text: string): HTMLElement => h('p.quiet', {}, text);
  const diff = diffs[index];
  if (diff) return diffView(diff);
  if (!report.included.changes) return undefined;
  if (bytes) return say(`Too large to show: ${number(Math.round(bytes / 1e5) / 10)} MB.`);
  return say('Its diff is left out, to keep the page small.');
}

export function undoOffer({ state, command, isWhole, by, why, otherFiles = 0 }: PageUndo): Child {
  const say = (...text: (string | false)[]): HTMLElement =>
    h('span.quiet', {}, text.filter(Boolean).join(' '));
  if (state === 'done')
    return say(
      by ? `Already undone, by change ${by}.` : 'Nothing to undo: the file is without this change already.',
    );
  if (state === 'conflict') return say(`Cannot be undone: ${why}.`);
  if (state === 'worktree-gone') return say('Cannot be undone: its worktree is gone.');
  if (state === 'recording-off') return say('Cannot be undone while changes are not being recorded.');
  const others = counted(otherFiles, 'other file');
  return [
    command && commandToCopy(command),
    say(
      state === 'unchecked' && 'Not checked: add --dry-run to see whether it can be undone.',
      otherFiles > 0 &&
        (isWhole ? `It takes back ${others} too.` : `Without the path, it takes back ${others} too.`),
    ),
  ];
}
