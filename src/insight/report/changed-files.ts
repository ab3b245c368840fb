import { shortName } from '../../agents/identity.js';
import type { Edit, Review, ReviewedFile, Undoable } from '../../changes/review/types.js';
import { type Certainty, type Change, kindOf } from '../../changes/rules/change.js';
import { whyLeft } from '../../changes/rules/conflict.js';
import { maskSecrets } from '../../lib/secrets.js';
import { printable, shellQuote } from '../../lib/text.js';

export interface PageAuthor {
  /** One agent, or the candidates for a `shared` change, or none. */
  agents: string[];
  certainty: Certainty;
  /** It was `undo`, run by a person or a script. */
  isPerson?: boolean;
}

type Kind = ReturnType<typeof kindOf> | 'renamed';

export interface PageEdit extends Pick<Edit, 'lines' | 'bytes' | 'diff' | 'otherFiles'> {
  id: string;
  at: string;
  author: PageAuthor;
  tool?: string;
  kind: Kind;
  from?: string;
  /** An index into the session's `prompts`. Null if the page has no room for it. */
  prompt?: number | null;
  undo: {
    state: Undoable['state'];
    command?: string;
    /** The file's name cannot be typed safely, so the undo command covers every file of the change. */
    isWhole?: boolean;
    /** The undo that took it back. */
    by?: string;
    why?: string;
  };
}

export interface PageFile {
  path: string;
  worktree?: string;
  /** Over the whole session. A `temporary` file was added and deleted again. */
  kind: Kind | 'temporary';
  from?: string;
  authors: PageAuthor[];
  /** Oldest first. */
  edits: PageEdit[];
  editsLeft: number;
  /** A command that shows what the page leaves out. */
  command?: string;
}

export interface ChangedFiles extends Pick<Review, 'editsLeft' | 'placedByGit'> {
  files: PageFile[];
  prompts: string[];
  /** A command that lists all of the changes. */
  command: string;
}

export interface TextOptions {
  /** Blanks any text that was given to `history forget`. */
  blank(text: string): string;
  /** Absent unless diffs and prompts were asked for. Null if there is no room for it. */
  promptOf?(change: Change): string | null | undefined;
}

export function changedFiles(
  review: Review,
  session: string | undefined,
  wording: TextOptions,
): ChangedFiles {
  const { blank, promptOf } = wording;
  const prompts = new Map<string, number>();
  const placeOf = (prompt: string): number =>
    prompts.get(prompt) ?? prompts.set(prompt, prompts.size).size - 1;
  /** Undefined for a name that the page would have to alter, so that the command would miss its file. */
  const word = (name: string): string | undefined =>
    printable(maskSecrets(blank(name))) === name ? pastedWord(name, process.platform) : undefined;
  const sessionWord = session && word(session);
  const listing = `session-guard changes${sessionWord ? ` --session ${sessionWord}` : ''}`;

  const pageEdit = (edit: Edit): PageEdit => {
    const { change, file, otherFiles, lines, bytes, diff } = edit;
    const prompt = promptOf?.(change);
    return {
      id: change.id,
      at: change.at,
      author: pageAuthor(change),
      tool: change.tool,
      kind: file.from === undefined ? kindOf(file) : 'renamed',
      from: file.from,
      prompt: typeof prompt === 'string' ? placeOf(prompt) : prompt,
      undo: pageUndo(edit, word(file.path)),
      otherFiles,
      lines,
      bytes,
      diff,
    };
  };
  const pageFile = (file: ReviewedFile): PageFile => {
    const { path, worktree, firstPath, authors, edits, editsLeft } = file;
    const kind = overallKind(file);
    const isPartial = editsLeft > 0 || (promptOf && edits.some(({ diff }) => diff?.linesLeft !== 0));
    const names = isPartial ? [...new Set([path, firstPath ?? path])].map(word) : [];
    return {
      path,
      worktree,
      kind,
      from: kind === 'renamed' ? firstPath : undefined,
      authors: authors.map(pageAuthor).reverse(),
      edits: edits.map(pageEdit).reverse(),
      editsLeft,
      command: isPartial ? [listing, '--diff', ...(names.every(Boolean) ? names : [])].join(' ') : undefined,
    };
  };

  const files = review.files.map(pageFile);
  const { editsLeft, placedByGit } = review;
  return { files, prompts: [...prompts.keys()], editsLeft, placedByGit, command: listing };
}

function overallKind({ path, firstPath, exists }: ReviewedFile): PageFile['kind'] {
  if (firstPath === undefined) return exists ? 'added' : 'temporary';
  if (!exists) return 'deleted';
  return firstPath === path ? 'modified' : 'renamed';
}

function pageAuthor({
  agent,
  certainty,
  candidates = [],
  tool,
}: ReviewedFile['authors'][number]): PageAuthor {
  const isPerson = certainty === 'outside' && tool !== undefined;
  return { agents: (agent ? [agent] : candidates).map(shortName), certainty, ...(isPerson && { isPerson }) };
}

/** `name` narrows the command to the one file. It is undefined if it cannot be typed. */
function pageUndo({ change, undo, otherFiles }: Edit, name: string | undefined): PageEdit['undo'] {
  const { state } = undo;
  if (state === 'conflict') return { state, why: whyLeft(undo.conflict) };
  if (state !== 'possible' && state !== 'unchecked') return undo;
  const whole = `session-guard undo --change ${shellQuote(change.id)}`;
  // Without a path it works from any folder.
  if (state === 'possible' && otherFiles === 0) return { state, command: whole };
  return name ? { state, command: `${whole} ${name}` } : { state, command: whole, isWhole: true };
}

/**
 * A name as one word of a command that a person pastes into their own shell. Undefined if no spelling is safe in all
 * of the platform's shells.
 */
export function pastedWord(name: string, platform: NodeJS.Platform): string | undefined {
  const operand = name.replace(/^-/, './-');
  // fish reads a backslash even between single quotes.
  if (platform !== 'win32') return /[\\\t\n\p{Cs}]/u.test(operand) ? undefined : shellQuote(operand);
  // Only double quotes group in cmd, PowerShell and Git Bash alike, and each of them expands something within.
  if (/^[\w./-]+$/.test(operand)) return operand;
  return /^[\p{L}\p{M}\p{N} _./@+,'[\]-]+$/u.test(operand) ? `"${operand}"` : undefined;
}
