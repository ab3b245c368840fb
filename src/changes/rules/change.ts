/** A file's state as `<octal mode>:<git blob id>`, such as `100644:e69de29b…`. A link's blob is its target. */
export type Version = string;

export type Certainty = 'named' | 'observed' | 'shared' | 'outside';

/** The lines that an edit replaced and those that it put in their place. Lines are counted from 0. */
export type Hunk = [beforeStart: number, beforeCount: number, afterStart: number, afterCount: number];

/** What a change did to one path, which is relative to the checkout. A missing version means no file. */
export interface FileEntry {
  path: string;
  before?: Version;
  after?: Version;
  /** The path that this file was renamed from. The same change has an entry for that path. */
  from?: string;
  /**
   * Where an edit tool's own strings say that the file changed: in order, not overlapping, and with all other
   * lines equal. A hunk may include unchanged lines that the tool was given as context.
   */
  hunks?: Hunk[];
}

/** Who made a change, as far as is known. */
export interface Author {
  certainty: Certainty;
  agent?: string;
  parent?: string;
  /** For a `shared` change, the agents whose calls were running. */
  candidates?: string[];
  /** For a `shared` change, the turns that those calls were in. */
  candidateTurns?: string[];
  /** The id of the prompt that the agent was working on. */
  prompt?: string;
  /** The id of the turn: one prompt to one agent, with all that it and its subagents changed for it. */
  turn?: string;
  tool?: string;
}

/** One line of the log. A long command can be seen in several parts, which then have the same id. */
export interface Change extends Author {
  id: string;
  at: string;
  session?: string;
  /** The linked worktree that it happened in. Absent in the workspace's own checkout. */
  worktree?: string;
  /** The commit that was checked out before it. */
  head?: string;
  /** Git put these versions in place, so they are nobody's writing. */
  byGit?: true;
  /** Git may have taken them from a stash that is now gone, so no commit need hold them. */
  fromStash?: true;
  /** An edit tool made it, not a command or an editor, so even a change of white space is deliberate. */
  byEditTool?: true;
  /** For an undo, the changes that it took back. */
  undoes?: string[];
  files: FileEntry[];
}

/** The `tool` of the change that stands for the uncommitted work of a worktree that was removed. */
export const WORKTREE_REMOVAL = 'worktree removal';

export const LINK_MODE = 0o120000;
export const FILE_MODE = 0o100000;

export function versionOf(mode: number, blob: string): Version {
  return `${mode.toString(8)}:${blob}`;
}

export function modeOf(version: Version): number {
  return Number.parseInt(version, 8);
}

export function blobOf(version: Version): string {
  return version.slice(-40);
}

export function isSameBlob(a: Version | undefined, b: Version | undefined): boolean {
  return (a && blobOf(a)) === (b && blobOf(b));
}

/** The blobs that a file had before and after. */
export function blobsOf({ before, after }: Pick<FileEntry, 'before' | 'after'>): string[] {
  return [before, after].flatMap((version) => (version ? blobOf(version) : []));
}

/** The same object if no file goes, and undefined if all do. */
export function withoutFiles(
  change: Change,
  goes: (path: string) => boolean | undefined,
): Change | undefined {
  const files = change.files.filter(({ path }) => !goes(path));
  if (files.length === change.files.length) return change;
  return files.length > 0 ? { ...change, files } : undefined;
}

export function isLink(version: Version): boolean {
  return modeOf(version) === LINK_MODE;
}

export function kindOf({ before, after }: FileEntry): 'added' | 'modified' | 'deleted' {
  if (!before) return 'added';
  return after ? 'modified' : 'deleted';
}

/** Whether the change is that of `agent` or of one of its subagents. */
export function isBy(change: Author, agent: string): boolean {
  return change.agent === agent || change.parent === agent;
}
