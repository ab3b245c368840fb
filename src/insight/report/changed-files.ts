// A session's changes as the page shows them. Every author and count is settled here, or before.
import { shortName } from '../../agents/identity.js';
import { type LineCounts, sumOf } from '../../changes/diffstat.js';
import { addAuthor, isIn, MAX_FILES } from '../../changes/review/listing.js';
import type { Diff, Edit, NetFile, Review, ReviewedFile, Scope } from '../../changes/review/types.js';
import { type Author, type Certainty, type Change, kindOf } from '../../changes/rules/change.js';
import { byFile, loggedTouches } from '../../continuity/digest.js';
import type { SessionEvent } from '../../sessions/event-types.js';
import type { Tally } from '../../sessions/tally.js';
import type { Allowance } from './allowance.js';
import type { Commands, PageUndo } from './commands.js';

/** In the order shown. `gone`: nothing is left of the changes. `unexamined`: they are past the report's limits. */
const STATES = ['uncommitted', 'blocked', 'committed', 'untracked', 'unexamined', 'gone'] as const;

export interface PageAuthor {
  /** One agent, or the candidates for a `shared` change, or none. */
  agents: string[];
  certainty: Certainty;
  /** It was `undo`, run by a person or a script. */
  isPerson?: boolean;
}

/** What a review's changes to one file add up to. */
export interface PageRow extends Pick<NetFile, 'path' | 'from' | 'lines' | 'why'> {
  worktree?: string;
  kind?: NetFile['kind'];
  authors: PageAuthor[];
  /** Indexes into the session's `files` and `diffs`. */
  file?: number;
  diff?: number;
  undo?: PageUndo;
}

interface Rows {
  rows: PageRow[];
  /** Absent unless it is known for every row, since a part would pass for the whole. */
  lines?: LineCounts;
}

export interface PageGroup extends Rows {
  state: (typeof STATES)[number];
  /** The files in which only the formatting changed. They count in the group's `lines`, but are not in its `rows`. */
  formatted: Rows;
}

export type ChangedFiles = ReturnType<typeof changedFiles>;
export type PageReview = ChangedFiles['reviews'][number];
export type PageFile = ChangedFiles['files'][number];
export type PageEdit = PageFile['edits'][number];

export interface TextOptions {
  commands: Commands;
  /** The command line of a change. Like a prompt, it is only in a private report. */
  commandOf(change: string): string | undefined;
  /** Absent unless diffs and prompts were asked for. Null if there is no room for it. */
  promptOf?(change: Pick<Change, 'prompt'>): string | null | undefined;
}

/** Prompts and diffs are each held once, in a table. Elsewhere a `prompt` or a `diff` is an index into that. */
export function changedFiles(
  review: Review,
  session: string | undefined,
  { commands, promptOf, commandOf }: TextOptions,
) {
  const [prompts, diffs] = [new Map<string, number>(), new Map<Diff, number>()];
  const recorded = review.files.filter(({ edits, editsLeft }) => edits.length + editsLeft > 0);
  const places = new Map(recorded.map((file, index) => [file, index]));
  // An agent's own work has a file under its old name if another agent renamed it. Present names take precedence.
  const oldestFirst = review.files.toReversed();
  const byPath = new Map([
    ...oldestFirst.flatMap((file) =>
      file.edits.map((edit) => [`${file.worktree}/${edit.file.path}`, file] as const),
    ),
    ...oldestFirst.map((file) => [`${file.worktree}/${file.path}`, file] as const),
  ]);
  const listedAs = ({ listed, changes }: NetFile, path: string | undefined): ReviewedFile | undefined =>
    listed ?? byPath.get(`${changes[0]?.worktree}/${path}`);
  const promptFor = (change: Pick<Change, 'prompt'>): number | null | undefined => {
    const prompt = promptOf?.(change);
    return typeof prompt === 'string' ? indexIn(prompts, prompt) : prompt;
  };

  const pageEdit = (edit: Edit) => {
    const { change, file, lines, bytes, diff } = edit;
    const { id, at, tool, byGit } = change;
    return {
      ...{ id, at, tool, byGit, lines, bytes, from: file.from },
      author: pageAuthor(change),
      kind: file.from === undefined ? kindOf(file) : 'renamed',
      prompt: promptFor(change),
      command: byGit && commandOf(id),
      undo: commands.undoEdit(edit),
      diff: diff && indexIn(diffs, diff),
    };
  };
  /** One file's history in the session, oldest first. `command` shows what the page leaves out. */
  const pageFile = ({ path, firstPath = path, edits, editsLeft }: ReviewedFile) => {
    const isPartial = editsLeft > 0 || (promptOf && edits.some(({ diff }) => diff?.linesLeft !== 0));
    const command = isPartial ? commands.listing(session, [...new Set([path, firstPath])]) : undefined;
    return { path, edits: edits.map(pageEdit).reverse(), editsLeft, command };
  };
  const netRow = (net: NetFile): PageRow => {
    const { path, from, kind, lines, why, diff, changes } = net;
    const listed = listedAs(net, path);
    const only = changes.length === 1 && listed?.edits.find(({ change }) => change.id === changes[0]?.id);
    const command = changes.length > 0 ? commands.undoInFile(changes, path) : undefined;
    const undo = only
      ? commands.undoEdit(only)
      : command
        ? ({ state: 'possible', command } as const)
        : undefined;
    return {
      ...{ path, from, kind, lines, why, worktree: listed?.worktree },
      authors: pageAuthors(changes),
      file: listed && places.get(listed),
      diff: diff && indexIn(diffs, diff),
      // Work that now exists only on another branch looks undone from this one, so offer no undo and do not call it
      // undone.
      undo: undo?.state === 'done' ? undefined : undo,
    };
  };
  const bareRow = (scope: Scope, file: ReviewedFile): PageRow => ({
    path: file.path,
    worktree: file.worktree,
    authors: pageAuthors(authorsIn(scope, file)),
    file: places.get(file),
  });

  /** Everybody's work in the session, an agent's with its subagents', or a turn's. */
  const pageReview = (scope: Scope) => {
    const { agent, turn, first, files, isPartial } = scope;
    const netted = new Set(files.flatMap((net) => [listedAs(net, net.path), listedAs(net, net.from)]));
    const others = review.files.filter((file) => !netted.has(file) && authorsIn(scope, file).length > 0);
    const groups = STATES.flatMap((state): PageGroup | [] => {
      const nets = files.filter((file) => file.state === state).sort((a, b) => (a.path < b.path ? -1 : 1));
      const bare = others.filter(({ isExamined }) => state === (isExamined ? 'gone' : 'unexamined'));
      if (nets.length + bare.length === 0) return [];
      const formatted = nets.filter(({ isFormatting }) => isFormatting).map(netRow);
      const rows = [
        ...nets.filter(({ isFormatting }) => !isFormatting).map(netRow),
        ...bare.map((file) => bareRow(scope, file)),
      ];
      const lines = totalOf([...rows, ...formatted]);
      return { state, rows, lines, formatted: { rows: formatted, lines: totalOf(formatted) } };
    });
    const left = groups.filter(({ state }) => state !== 'gone');
    const names = left.flatMap(({ rows, formatted }) => [...rows, ...formatted.rows]);
    const who = agent ?? (turn && (first?.parent ?? first?.agent));
    return {
      /** For a turn, the agent that was prompted. */
      agent: who && shortName(who),
      turn: turn && first ? { id: turn, at: first.at, prompt: promptFor(first) } : undefined,
      /** Without the files that have no net change. */
      fileCount: new Set(names.map(({ path }) => path)).size,
      lines: review.editsLeft > 0 || isPartial ? undefined : totalOf(left),
      groups,
      isPartial,
      commands: commands.forScope(scope),
    };
  };

  return {
    /** Everybody's first. */
    reviews: [...review.scopes.values()].map(pageReview),
    files: recorded.map(pageFile),
    prompts: [...prompts.keys()],
    diffs: [...diffs.keys()],
    editsLeft: review.editsLeft,
    placedByGit: review.placedByGit,
    /** It lists all of the changes. */
    command: commands.listing(session),
  };
}

/** The record of changes expires and can be off, and then a session's events still name the files that were written. */
export function orFromEvents(
  review: Review,
  events: SessionEvent[],
  agents: Tally['agents'],
  allowance: Allowance,
): Review {
  if (review.files.length + review.editsLeft > 0) return review;
  const touched = byFile(loggedTouches(events));
  const listed = allowance.isSpent ? [] : allowance.spend(touched.slice(0, MAX_FILES.session));
  for (const { path, agents: ids } of listed) {
    const known = ids.flatMap((id) => agents.get(id) ?? []).reverse();
    const authors = known.map(({ id, parent }): Author => ({ agent: id, parent, certainty: 'named' }));
    for (const agent of known.flatMap(({ id, parent }) => [id, parent ?? id]))
      review.scopes.set(agent, { agent, files: [] });
    if (authors.length === 0) authors.push({ certainty: 'outside' });
    review.files.push({ path, authors, edits: [], editsLeft: 0, scopes: review.scopes });
  }
  return { ...review, editsLeft: touched.length - listed.length };
}

function totalOf(parts: { lines?: LineCounts }[]): LineCounts | undefined {
  return sumOf(parts.map(({ lines }) => lines));
}

function indexIn<T>(table: Map<T, number>, value: T): number {
  return table.get(value) ?? table.set(value, table.size).size - 1;
}

/** Oldest first. Only a file's edits know their turn. */
function authorsIn(scope: Scope, { authors, edits }: ReviewedFile): Author[] {
  const all = scope.turn ? edits.flatMap(({ change }) => (change.byGit ? [] : change)) : authors;
  return all.filter((author) => isIn(scope, author)).reverse();
}

/** The distinct authors. If an agent has any `named` change, its `observed` changes are not listed separately. */
export function pageAuthors(changes: Author[]): PageAuthor[] {
  const named = new Set(changes.flatMap(({ agent, certainty }) => (certainty === 'named' ? agent : [])));
  const authors: Author[] = [];
  for (const change of changes)
    if (change.certainty !== 'observed' || !named.has(change.agent)) addAuthor(authors, change);
  return authors.map(pageAuthor);
}

function pageAuthor({ agent, certainty, candidates = [], tool }: Author): PageAuthor {
  const isPerson = certainty === 'outside' && tool !== undefined;
  return { agents: (agent ? [agent] : candidates).map(shortName), certainty, ...(isPerson && { isPerson }) };
}
