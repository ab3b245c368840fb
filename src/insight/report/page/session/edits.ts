// One file's changes in order, each with its prompt, its diff and the way to take it back.
import type { PageEdit, PageFile } from '../../changed-files.js';
import { commandToCopy } from '../copy.js';
import { report } from '../data.js';
import { type Child, h } from '../dom.js';
import { asMoment, counted, dotted, number } from '../format.js';
import { type Agents, authorTag } from './authors.js';
import { diffView, lineTotals } from './diff.js';

export function editList({ edits, editsLeft, command }: PageFile, prompts: string[], agents: Agents): Child {
  const item = (edit: PageEdit, index: number): HTMLElement => {
    const { id, at, author, tool, kind, from, prompt } = edit;
    const what = from ? `renamed from ${from}` : kind !== 'modified' && kind;
    const isRepeat = typeof prompt === 'number' && prompt === edits[index - 1]?.prompt;
    return h(
      'li.edit',
      {},
      h(
        'p.heading',
        {},
        authorTag(author, agents, 'id'),
        h('span.quiet', {}, dotted(asMoment(at), tool, what), ' · ', h('code', {}, id)),
        lineTotals([edit]),
      ),
      prompt === null && h('p.quiet', {}, 'Its prompt is left out, to keep the page small.'),
      typeof prompt === 'number' &&
        (isRepeat ? h('p.quiet', {}, 'On the same prompt.') : h('blockquote.prompt', {}, prompts[prompt])),
      contents(edit),
      h('p.undo', {}, undoOffer(edit)),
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

function contents({ diff, bytes }: PageEdit): Child {
  const say = (text: string): HTMLElement => h('p.quiet', {}, text);
  if (diff)
    return [
      diffView(diff.text),
      diff.linesLeft > 0 && say(`Cut short, with ${counted(diff.linesLeft, 'line')} left.`),
    ];
  if (!report.included.changes) return undefined;
  if (bytes) return say(`Too large to show: ${number(Math.round(bytes / 1e5) / 10)} MB.`);
  return say('Its diff is left out, to keep the page small.');
}

function undoOffer({ undo: { state, command, isWhole, by, why }, otherFiles }: PageEdit): Child {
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
