// A session's changes as the page shows them. Every author and count is settled here, or before.
import { shortName } from '../../agents/identity.js';
import { addAuthor } from '../../changes/review/listing.js';
import {
  type Diff,
  type Edit,
  isIn,
  type LineCounts,
  type NetFile,
  type Review,
  type ReviewedFile,
  type Scope,
} from '../../changes/review/types.js';
import { type Author, type Certainty, type Change, kindOf } from '../../changes/rules/change.js';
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

export interface PageEdit
  extends Pick<Edit, 'lines' | 'bytes'>,
    Pick<Change, 'id' | 'at' | 'tool' | 'byGit'> {
  author: PageAuthor;
  kind: NetFile['kind'];
  from?: string;
  /** An index into the session's `prompts`. Null if the page has no room for it. */
  prompt?: number | null;
  /** An index into the session's `diffs`. */
  diff?: number;
  undo: PageUndo;
}

/** One file's history in the session. */
export interface PageFile {
  path: string;
  /** Oldest first. */
  edits: PageEdit[];
  editsLeft: number;
  /** A command that shows what the page leaves out. */
  command?: string;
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

/** Everybody's work in the session, an agent's with its subagents', or a turn's. */
export interface PageReview {
  /** For a turn, the agent that was prompted. */
  agent?: string;
  turn?: { id: string; at: string; prompt?: number | null };
  /** Without the files that have no net change. */
  fileCount: number;
  lines?: LineCounts;
  groups: PageGroup[];
  /** Some of its files are past the limits, so `diff` may show more uncommitted work. */
  isPartial?: boolean;
  commands: string[];
}

export interface ChangedFiles extends Pick<Review, 'editsLeft' | 'placedByGit'> {
  /** Everybody's first. */
  reviews: PageReview[];
  files: PageFile[];
  prompts: string[];
  diffs: Diff[];
  /** A command that lists all of the changes. */
  command: string;
}

export interface TextOptions {
  commands: Commands;
  /** Absent unless diffs and prompts were asked for. Null if there is no room for it. */
  promptOf?(change: Pick<Change, 'prompt'>): string | null | undefined;
}

export function changedFiles(
  review: Review,
  session: string | undefined,
  options: TextOptions,
): ChangedFiles {
  const { commands, promptOf } = options;
  const [prompts, diffs] = [new Map<string, number>(), new Map<Diff, number>()];
  const places = new Map(review.files.map((file, index) => [file, index]));
  const byPath = new Map(review.files.toReversed().map((file) => [`${file.worktree}/${file.path}`, file]));
  const listedAs = ({ listed, changes }: NetFile, path: string | undefined): ReviewedFile | undefined =>
    listed ?? byPath.get(`${changes[0]?.worktree}/${path}`);
  const promptFor = (change: Pick<Change, 'prompt'>): PageEdit['prompt'] => {
    const prompt = promptOf?.(change);
    return typeof prompt === 'string' ? indexIn(prompts, prompt) : prompt;
  };

  const pageEdit = (edit: Edit): PageEdit => {
    const { change, file, lines, bytes, diff } = edit;
    return {
      id: change.id,
      at: change.at,
      author: pageAuthor(change),
      tool: change.tool,
      byGit: change.byGit,
      kind: file.from === undefined ? kindOf(file) : 'renamed',
      from: file.from,
      prompt: promptFor(change),
      undo: commands.undoEdit(edit),
      lines,
      bytes,
      diff: diff && indexIn(diffs, diff),
    };
  };
  const pageFile = ({ path, firstPath = path, edits, editsLeft }: ReviewedFile): PageFile => {
    const isPartial = editsLeft > 0 || (promptOf && edits.some(({ diff }) => diff?.linesLeft !== 0));
    const command = isPartial ? commands.listing(session, [...new Set([path, firstPath])]) : undefined;
    return { path, edits: edits.map(pageEdit).reverse(), editsLeft, command };
  };
  const netRow = (net: NetFile): PageRow => {
    const { path, from, kind, lines, why, diff, changes } = net;
    const listed = listedAs(net, path);
    const only = changes.length === 1 && listed?.edits.find(({ change }) => change.id === changes[0]?.id);
    const command = changes.length > 0 ? commands.undoInFile(changes, path) : undefined;
    return {
      ...{ path, from, kind, lines, why, worktree: net.listed?.worktree },
      authors: pageAuthors(changes),
      file: listed && places.get(listed),
      diff: diff && indexIn(diffs, diff),
      undo: only ? commands.undoEdit(only) : command ? { state: 'possible', command } : undefined,
    };
  };
  const bareRow = (scope: Scope, file: ReviewedFile): PageRow => ({
    path: file.path,
    worktree: file.worktree,
    authors: pageAuthors(authorsIn(scope, file)),
    file: places.get(file),
  });

  const pageReview = (scope: Scope): PageReview => {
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
      const lines = sumOf([...rows, ...formatted]);
      return { state, rows, lines, formatted: { rows: formatted, lines: sumOf(formatted) } };
    });
    const left = groups.filter(({ state }) => state !== 'gone');
    const names = left.flatMap(({ rows, formatted }) => [...rows, ...formatted.rows]);
    const who = agent ?? (turn && (first?.parent ?? first?.agent));
    return {
      agent: who && shortName(who),
      turn: turn && first ? { id: turn, at: first.at, prompt: promptFor(first) } : undefined,
      fileCount: new Set(names.map(({ worktree, path }) => `${worktree}/${path}`)).size,
      lines: review.editsLeft > 0 || isPartial ? undefined : sumOf(left),
      groups,
      isPartial,
      commands: commands.forScope(scope),
    };
  };

  const [reviews, files] = [[...review.scopes.values()].map(pageReview), review.files.map(pageFile)];
  const { editsLeft, placedByGit } = review;
  const command = commands.listing(session);
  return {
    reviews,
    files,
    prompts: [...prompts.keys()],
    diffs: [...diffs.keys()],
    editsLeft,
    placedByGit,
    command,
  };
}

function indexIn<T>(table: Map<T, number>, value: T): number {
  return table.get(value) ?? table.set(value, table.size).size - 1;
}

function sumOf(parts: { lines?: LineCounts }[]): LineCounts | undefined {
  const sum = { added: 0, removed: 0 };
  for (const { lines } of parts) {
    if (!lines) return undefined;
    sum.added += lines.added;
    sum.removed += lines.removed;
  }
  return sum;
}

/** Oldest first. Only a file's edits know their turn. */
function authorsIn(scope: Scope, { authors, edits }: ReviewedFile): Author[] {
  const all = scope.turn ? edits.flatMap(({ change }) => (change.byGit ? [] : change)) : authors;
  return all.filter((author) => isIn(scope, author)).reverse();
}

/** Each once. An agent that named the file once is its author for certain. */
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
