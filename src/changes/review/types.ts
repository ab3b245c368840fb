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

/** What one change did to one file. */
export interface Edit {
  /** With this file's entry alone, after that of its old name if it was renamed. */
  change: Change;
  file: FileEntry;
  /** How many other files the change has. Unless the edit was examined, other parts of the change may have more. */
  otherFiles: number;
  undo: Undoable;
  /** The rest is known only for the edits that were examined. */
  lines?: { added: number; removed: number };
  /** Of the larger side, if that alone kept it from being examined. */
  bytes?: number;
  /** Masked. `linesLeft` says how many more lines the whole has. */
  diff?: { text: string; linesLeft: number };
}

export interface ReviewedFile {
  /** Its latest name in the session. */
  path: string;
  worktree?: string;
  /** Its name before the session's first change to it. Undefined if it did not exist. */
  firstPath?: string;
  exists: boolean;
  /** Each once, the latest first. */
  authors: Pick<Author, 'agent' | 'certainty' | 'candidates' | 'tool'>[];
  /** The latest first. */
  edits: Edit[];
  /** How many earlier edits are not among them. */
  editsLeft: number;
}

/** The changes of one session, or those made outside any. */
export interface Review {
  /** The most recently changed first. */
  files: ReviewedFile[];
  /** How many edits there are to files that are not among them. */
  editsLeft: number;
  /** How many times git put a file in place. That is nobody's writing, and is only counted. */
  placedByGit: number;
}
