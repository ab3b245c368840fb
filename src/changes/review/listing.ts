// Sorts changes by session and file, within limits that do not depend on the size of the log.
import { withRenamesOnce } from '../diffs.js';
import { type Author, type Change, type FileEntry, isBy } from '../rules/change.js';
import { joinParts } from '../select.js';
import type { Review, ReviewedFile, Scope, Undoable } from './types.js';

export const MAX_FILES = { session: 1000, all: 20_000 };
const MAX_EDITS = { file: 50, all: 5000 };
const MAX_AUTHORS = 20;
const MAX_SCOPES = 200;

/** Give it the changes with the latest first, so that what it leaves out is the oldest. */
export class Listing {
  readonly reviews = new Map<string | undefined, Review>();
  /** Every listed file, the most recently changed first. */
  readonly files: ReviewedFile[] = [];
  /** Under the name that the file had at the time of the change last added. */
  private readonly byName = new Map<string, ReviewedFile>();
  /** The undos that still stand, under the id of each change that they took back. */
  private readonly undos = new Map<string, { id: string; paths: Set<string> }[]>();
  /** Git's change to each file. It is listed only if it turns out to have overwritten an edit. */
  private readonly placed = new Map<string, { change: Change; entry: FileEntry; otherFiles: number }>();
  private editCount = 0;

  constructor(
    readonly sessionOf: (change: Change) => string | undefined,
    private readonly since: string,
  ) {}

  add(change: Change): void {
    if (change.at < this.since) return;
    const session = this.sessionOf(change);
    const review = this.reviews.get(session) ?? emptyReview();
    this.reviews.set(session, review);
    const entries = withRenamesOnce(change);
    const key = (path: string): string => `${session}\0${change.worktree}\0${path}`;
    this.noteUndo(change);
    const otherFiles = entries.length - 1;
    if (change.byGit) {
      review.placedByGit += entries.length;
      for (const { from: _, ...entry } of this.placed.size < MAX_FILES.all ? entries : [])
        this.placed.set(key(entry.path), { change, entry, otherFiles });
      return;
    }
    if (this.editCount < MAX_EDITS.all && !change.undoes) addScopes(review, change);
    let byPath: Map<string, FileEntry> | undefined;
    const renamed: [string, ReviewedFile][] = [];
    for (const entry of entries) {
      const name = key(entry.path);
      const file = this.byName.get(name) ?? this.newFile(review, change, entry.path);
      if (!file) {
        review.editsLeft++;
        continue;
      }
      const placing = this.placed.get(name);
      // With another commit checked out, the edit may have been committed, and git then took nothing away.
      if (this.placed.delete(name) && placing && placing.change.head === change.head) {
        this.addEdit(file, placing.change, placing.entry, placing.otherFiles);
        review.placedByGit--;
      }
      if (entry.from) byPath ??= new Map(change.files.map((other) => [other.path, other]));
      const source = entry.from ? byPath?.get(entry.from) : undefined;
      if (source) {
        this.byName.delete(name);
        renamed.push([key(source.path), file]);
      } else this.byName.set(name, file);
      file.firstPath = entry.from ?? (entry.before && entry.path);
      addAuthor(file.authors, change);
      this.addEdit(file, change, entry, otherFiles, source);
    }
    for (const [name, file] of renamed) this.byName.set(name, file);
  }

  private newFile(review: Review, { worktree }: Change, path: string): ReviewedFile | undefined {
    if (review.files.length >= MAX_FILES.session || this.files.length >= MAX_FILES.all) return undefined;
    const file: ReviewedFile = {
      path,
      worktree,
      authors: [],
      edits: [],
      editsLeft: 0,
      scopes: review.scopes,
    };
    review.files.push(file);
    this.files.push(file);
    return file;
  }

  private addEdit(
    file: ReviewedFile,
    whole: Change,
    entry: FileEntry,
    otherFiles: number,
    source?: FileEntry,
  ): void {
    const part = (): Change => ({ ...whole, files: source ? [source, entry] : [entry] });
    // A long command is logged in parts, which share an id.
    const later = file.edits.find(
      ({ change, file: { path } }) =>
        change.id === whole.id && change.byGit === whole.byGit && path === entry.path,
    );
    if (later) {
      later.change = joinParts(part(), later.change);
      later.file = { ...entry, after: later.file.after };
    } else if (file.edits.length < MAX_EDITS.file && this.editCount < MAX_EDITS.all) {
      file.edits.push({
        change: part(),
        file: entry,
        otherFiles,
        undo: this.undoState(whole.id, entry.path),
      });
      this.editCount++;
    } else file.editsLeft++;
  }

  private noteUndo({ id, undoes, files }: Change): void {
    if (!undoes) return;
    const standing = files.filter(({ path }) => this.undoState(id, path).state !== 'done');
    const undo = { id, paths: new Set(standing.map(({ path }) => path)) };
    for (const undone of undoes) if (!this.undos.get(undone)?.push(undo)) this.undos.set(undone, [undo]);
  }

  private undoState(id: string, path: string): Undoable {
    const undo = this.undos.get(id)?.find(({ paths }) => paths.has(path));
    return undo ? { state: 'done', by: undo.id } : { state: 'unchecked' };
  }
}

export function emptyReview(): Review {
  return { files: [], editsLeft: 0, placedByGit: 0, scopes: new Map([['', { files: [] }]]) };
}

export function isIn({ agent, turn }: Scope, change: Author): boolean {
  return turn ? change.turn === turn : !agent || isBy(change, agent);
}

function addScopes({ scopes }: Review, { files: _, ...change }: Change): void {
  const { agent, parent, turn } = change;
  for (const choice of [{ agent }, { agent: parent }, { turn }]) {
    const key = choice.agent ?? choice.turn;
    if (!key || (!scopes.has(key) && scopes.size >= MAX_SCOPES)) continue;
    const scope = scopes.get(key) ?? { ...choice, files: [] };
    if (!scope.first || scope.first.parent || !parent) scope.first = change;
    scopes.set(key, scope);
  }
}

export function addAuthor(
  authors: ReviewedFile['authors'],
  { agent, parent, certainty, candidates, tool }: Author,
): void {
  // An `outside` change has no agent, so keep the tool: it distinguishes a person's `undo` from an edit of unknown
  // origin.
  const author = { agent, parent, certainty, candidates, tool: certainty === 'outside' ? tool : undefined };
  const isKnown = authors.some(
    (other) =>
      other.agent === agent &&
      other.certainty === certainty &&
      other.tool === author.tool &&
      other.candidates?.join() === candidates?.join(),
  );
  if (!isKnown && authors.length < MAX_AUTHORS) authors.push(author);
}
