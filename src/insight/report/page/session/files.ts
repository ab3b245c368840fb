// The list of changed files. One at a time is open, and shows its changes.
import type { ChangedFiles, PageFile } from '../../changed-files.js';
import { commandToCopy } from '../copy.js';
import { report, type Session } from '../data.js';
import { disclosure } from '../disclosure.js';
import { byId, type Child, fill, h, paged, section } from '../dom.js';
import { counted, number } from '../format.js';
import { narrowed } from '../search.js';
import { live, view } from '../view.js';
import { type Agents, authorTag } from './authors.js';
import { lineTotals } from './diff.js';
import { editList } from './edits.js';
import { filesOf } from './logged-files.js';

/** More than this at first would push the rest of the session off the screen. */
const SHOWN_AT_FIRST = 10;
const MOST_TAGS = 3;
const NO_DETAIL =
  "This is from the session's events, which have no diffs. Its changes have expired, were not recorded, or are left out.";

export function isBy({ authors }: PageFile, agent: string): boolean {
  return authors.some(({ agents }) => agents.includes(agent));
}

export function changedFiles(session: Session): Child {
  const { changed, agents } = session.work;
  const [files, { prompts }] = [filesOf(session), changed];
  const draw = (): Child => {
    const theirs = view.agent ? files.filter((file) => isBy(file, view.agent)) : files;
    const shown = narrowed(session, view.filter, theirs, (file) => [
      file,
      file.edits.map(({ prompt }) => prompts[prompt ?? -1]),
    ]);
    return [
      shown.length < files.length &&
        h(
          'p.quiet',
          {},
          `${number(shown.length)} of ${counted(files.length, 'file')}${view.agent && `, for ${view.agent}`}`,
        ),
      fileList(shown, changed, agents, ''),
    ];
  };
  const nothing = report.changesError ?? 'None on record.';
  return section(
    `Changed files (${number(files.length)})`,
    files.length > 0 ? live(['filter', 'agent'], draw) : changed.editsLeft === 0 && h('p.empty', {}, nothing),
    leftOut(changed),
  );
}

/** The record does not need a session, so these may be all the work that there is. */
export function drawUnfiledChanges(): void {
  const changed = report.unfiledChanges;
  if (!changed) return;
  const card = byId('unfiled-changes');
  card.hidden = false;
  fill(
    card,
    h('h3', {}, `Files changed outside any session (${number(changed.files.length)})`),
    fileList(changed.files, changed, [], 'unfiled:'),
    leftOut(changed),
  );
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

/** `scope` tells this list's files from another's in the address. */
function fileList(files: PageFile[], changed: ChangedFiles, agents: Agents, scope: string): Child {
  const keyOf = (file: PageFile): string => `${scope}${file.worktree ? `${file.worktree}/` : ''}${file.path}`;
  const row = (file: PageFile): HTMLElement =>
    h(
      'li.file',
      {},
      disclosure('file', keyOf(file), heading(file, agents), () =>
        changed.files.length > 0 ? editList(file, changed.prompts, agents) : h('p.quiet', {}, NO_DETAIL),
      ),
    );
  const open = files.findIndex((file) => keyOf(file) === view.file);
  const whole = (): Child => paged('ol.files', files, row, open);
  if (files.length <= SHOWN_AT_FIRST || open >= SHOWN_AT_FIRST) return whole();
  const onclick = (): void =>
    fill(list, whole()).querySelectorAll<HTMLElement>('summary')[SHOWN_AT_FIRST]?.focus();
  const list = h(
    'div',
    {},
    h('ol.files', {}, files.slice(0, SHOWN_AT_FIRST).map(row)),
    h(
      'button.more',
      { type: 'button', onclick },
      `Show more (${number(files.length - SHOWN_AT_FIRST)} left)`,
    ),
  );
  return list;
}

function heading({ path, worktree, kind, from, authors, edits, editsLeft }: PageFile, agents: Agents): Child {
  // An agent that named the file once is its author for certain.
  const named = new Set(authors.flatMap((author) => (author.certainty === 'named' ? author.agents : [])));
  const tags = authors.filter(
    (author) => author.certainty !== 'observed' || !named.has(author.agents[0] ?? ''),
  );
  const cut = path.lastIndexOf('/') + 1;
  const state = {
    modified: '',
    temporary: 'added, then deleted',
    renamed: `was ${from}`,
    added: 'new',
    deleted: 'deleted',
  }[kind];
  return [
    h(
      'span.path',
      {},
      h('code', {}, h('span.quiet', {}, path.slice(0, cut)), path.slice(cut)),
      [state, worktree && `in ${worktree}`].map((text) => text && [' ', h('span.kind', {}, text)]),
    ),
    h(
      'span.authors',
      {},
      tags.slice(0, MOST_TAGS).map((author) => authorTag(author, agents, 'task')),
      tags.length > MOST_TAGS && h('span.quiet', {}, `+${tags.length - MOST_TAGS}`),
    ),
    h(
      'span.size',
      {},
      (editsLeft === 0 && lineTotals(edits)) ||
        h('span.quiet', {}, counted(edits.length + editsLeft, 'change')),
    ),
  ];
}
