import type { DiffFile } from '../commit/draft.js';
import type { LineCounts } from '../diffstat.js';
import type { Author, Change, FileEntry } from '../rules/change.js';
import type { UndoConflict } from '../rules/conflict.js';

/** What `undo --change` would do to one file if it were run now. */
export type Undoable =
  | { state: 'possible' }
  /** `by` is the undo that took it back. Without one, the file has come to be as it was in some other way. */
  | { state: 'done'; by?: string }
  | { state: 'conflict'; conflict: UndoConflict }
  | { state: 'worktree-gone' }
  | { state: 'recording-off' }
  | { state: 'unchecked' };

/** Masked. `linesLeft` says how many more lines the whole has. */
export interface Diff {
  text: string;
  linesLeft: number;
}

/** What one change did to one file. */
export interface Edit {
  /** With this file's entry alone, after that of its old name if it was renamed. */
  change: Change;
  file: FileEntry;
  /** How many other files the change has. Unless the edit was examined, other parts of the change may have more. */
  otherFiles: number;
  undo: Undoable;
  /** The rest is known only for the edits that were examined. */
  lines?: LineCounts;
  /** Of the larger side, if that alone kept it from being examined. */
  bytes?: number;
  diff?: Diff;
}

export interface ReviewedFile {
  /** Its latest name in the session. */
  path: string;
  worktree?: string;
  /** Its name before the session's first change to it. Undefined if it did not exist. */
  firstPath?: string;
  /** Each once, the latest first. */
  authors: Pick<Author, 'agent' | 'parent' | 'certainty' | 'candidates' | 'tool'>[];
  /** The latest first. */
  edits: Edit[];
  /** How many earlier edits are not among them. */
  editsLeft: number;
  /** Those of the review that lists it. */
  scopes: Review['scopes'];
  /** Its versions were read. If a scope's `files` then lack it, that scope's changes to it have no net effect. */
  isExamined?: boolean;
}

/** What a scope's changes to one file add up to. */
export interface NetFile extends Pick<DiffFile, 'path' | 'from' | 'kind'> {
  /** `blocked`: uncommitted, and left out by `diff` for the reason in `why`. `untracked`: git ignores it, or its worktree is gone. */
  state: 'uncommitted' | 'blocked' | 'committed' | 'untracked';
  why?: string;
  /** Only for uncommitted work in another checkout than the report's: its folder. */
  elsewhere?: string;
  changes: Change[];
  isFormatting: boolean;
  lines?: LineCounts;
  diff?: Diff;
  /** The corresponding file of the review, if already known. Otherwise it is looked up by path. */
  listed?: ReviewedFile;
}

/** The work of an agent with its subagents, or of a turn or, with neither, of everybody in the session. */
export interface Scope {
  agent?: string;
  turn?: string;
  /** Its earliest change. For a turn, the earliest by the agent that was prompted, as opposed to its subagents. */
  first?: Omit<Change, 'files'>;
  files: NetFile[];
  /** It holds all that `diff` shows when given no choice. */
  isAllUncommitted?: boolean;
  /** It has changes to files whose uncommitted work is past the limits, so `diff` may show more. */
  isPartial?: boolean;
}

/** By path, the changes that wrote a file's present lines, as `blame` gives them. Undefined for an unknown one. */
export type Writers = Map<string, (Change | undefined)[]>;

/** The changes of one session, or those made outside any. */
export interface Review {
  /** The most recently changed first. */
  files: ReviewedFile[];
  /** How many edits there are to files that are not among them. */
  editsLeft: number;
  /** How many times git put a file in place, other than straight after a listed edit. */
  placedByGit: number;
  /** Everybody's first, under the empty key. */
  scopes: Map<string, Scope>;
}
