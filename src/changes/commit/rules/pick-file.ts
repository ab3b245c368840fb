// Adds to the choice of a file's lines that of its name, its mode, and whether it exists at all.
import { blobOf, type Change, isLink, modeOf, type Version } from '../../rules/change.js';
import {
  type Content,
  contentOf,
  isPlaceholderLine,
  joinLines,
  type ReadVersion,
} from '../../rules/content.js';
import type { FileState, Step } from '../../rules/file-history.js';
import { authorOf } from '../../rules/line-history.js';
import { type IsChosen, pickLines } from './pick.js';
import type { Weave } from './weave.js';

/** A file as it goes into git. */
export interface Blob {
  path: string;
  mode: string;
  /** Undefined if it is too large to be recorded, and is then as it is on disk. */
  bytes?: Buffer;
}

export interface PickedFile {
  /** Undefined if the file is deleted. */
  result?: Blob;
  /** The uncommitted changes that it takes, and those that it leaves. */
  taken: Change[];
  left: Change[];
  conflict?: { reason: 'depends' | 'not-kept'; rivals: (Change | undefined)[] };
}

export interface FileWork {
  /** Those since the file was last known to be as committed. */
  steps: [Step, ...Step[]];
  now: FileState;
  weave: Weave;
  read: ReadVersion;
}

/** Of a file's permissions, git keeps only whether its owner may run it. */
function gitMode(version: Version): string {
  return isLink(version) ? '120000' : modeOf(version) & 0o100 ? '100755' : '100644';
}

/** How a version begins and ends. Each is asked about several times, and is split into lines only once. */
function endsReader(read: ReadVersion): (state: FileState) => Omit<Content, 'lines'> {
  const known = new Map<Version | undefined, Omit<Content, 'lines'>>();
  return ({ version }) => {
    if (!known.has(version)) {
      const { lines, hasBom, missingEnd } = contentOf(version, read);
      known.set(version, { hasBom, missingEnd: lines.length > 0 ? missingEnd : undefined });
    }
    return known.get(version) ?? {};
  };
}

/** `base` is the committed or staged file. Without `isChosen`, all that is on disk is taken. */
export function pickFile(work: FileWork, base: FileState | undefined, isChosen?: IsChosen): PickedFile {
  const { steps, now, weave, read } = work;
  const picked = pickLines(weave, contentOf(base?.version, read).lines, isChosen ?? (() => true));
  const taken = picked.taken.flatMap(({ change }) => change ?? []);
  const left = picked.left.flatMap(({ change }) => change ?? []);
  const rivals = [...picked.rivals];
  const takes = (step: Step): boolean => {
    const change = step.change?.byGit ? undefined : step.change;
    const isTaken = isChosen?.(change) ?? true;
    if (change) (isTaken ? taken : left).push(change);
    return isTaken;
  };
  const done = (result?: Blob, isKept = true): PickedFile => {
    const reason = rivals.length > 0 ? 'depends' : isKept ? undefined : 'not-kept';
    const conflict: PickedFile['conflict'] = isChosen && reason && { reason, rivals };
    return { result, taken: [...new Set(taken)], left: [...new Set(left)], conflict };
  };

  const authored = steps.filter(authorOf);
  const deletion = now.version
    ? undefined
    : (authored.findLast(({ after }) => !after.version) ?? steps.at(-1));
  const isEmptied = picked.lines.length === 0 && picked.taken.some(({ step }) => !step.after.version);
  if ((deletion && takes(deletion)) || (isEmptied && isChosen)) return done();

  let first = base;
  if (!first) {
    const creations = (authored.length > 0 ? authored : steps).filter(({ before }) => !before.version);
    const creation = creations.findLast(({ change }) => isChosen?.(change) ?? true);
    const isNeeded = picked.lines.length > 0 || (creation && creation === creations.at(-1));
    if (creation && isNeeded) takes(creation);
    else if (isChosen && !isNeeded) return done();
    else rivals.push(creations.at(-1)?.change);
    first = creation?.after ?? now;
  }

  const start = first;
  /**
   * The value to commit for a property such as the name or the mode. It is that of the last chosen step since the
   * property last had the base's value, or else the base's.
   */
  const property = <T>(of: (state: FileState) => T | undefined): T | undefined => {
    const changing = steps.filter(({ before, after }) => ![undefined, of(before)].includes(of(after)));
    const isSettled = (step: Step): boolean => (of(step.before) ?? of(start)) === of(start);
    // Prefer steps with an author: git and undos only replay earlier changes.
    const own = changing.some(authorOf) ? changing.filter(authorOf) : changing;
    const since = own.findLastIndex((step) => isSettled(step) && of(step.after) !== of(start));
    const chosen = since < 0 || of(now) === of(start) ? undefined : own.slice(since).filter(takes).at(-1);
    return of(chosen?.after ?? start);
  };
  const path = property((state) => state.path) ?? now.path;
  const mode = property(({ version }) => version && gitMode(version)) ?? '100644';
  // These also note the changes that did nothing but add or remove a BOM or the last line end.
  const endsOf = endsReader(read);
  const hasBom = property((state) => endsOf(state).hasBom);
  const missingEnd = property((state) => endsOf(state).missingEnd);
  if (!isChosen) return done({ path: now.path, mode, bytes: now.version ? read(now.version) : undefined });

  const texts = picked.lines.map(({ text }) => text);
  if (!texts.some(isPlaceholderLine))
    return done({ path, mode, bytes: joinLines({ lines: texts, hasBom, missingEnd }) });
  // A binary file or a symlink is modelled as a single placeholder line, so it cannot be merged with other lines.
  if (texts.length > 1) rivals.push(left.at(-1));
  const version = picked.lines[0]?.addedBy?.step.after.version ?? start.version ?? '';
  const bytes = read(version);
  return done({ path, mode, bytes }, bytes !== undefined || blobOf(version) === blobOf(now.version ?? ''));
}
