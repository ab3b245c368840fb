// A committed or staged file with only some of its uncommitted edits: the exact result, or who is in the way.
import { indentOf, isBlank, isSignificant } from '../../rules/blocks.js';
import type { Change } from '../../rules/change.js';
import { authorOf } from '../../rules/line-history.js';
import { align } from './align.js';
import type { Edit, Weave, WovenLine } from './weave.js';

export type IsChosen = (change: Change | undefined) => boolean;

export interface PickedLines {
  lines: Pick<WovenLine, 'text' | 'addedBy'>[];
  /**
   * The uncommitted edits that are included and those that are not. Formatting of another author's lines is in neither.
   */
  taken: Edit[];
  left: Edit[];
  /** The uncommitted work that the chosen edits depend on. Undefined where its author is not known. */
  rivals: (Change | undefined)[];
}

export function pickLines(weave: Weave, texts: string[], isChosen: IsChosen): PickedLines {
  const matches = align(weave.lines, texts);
  const held = new Set(matches.flatMap((index) => weave.lines[index] ?? []));
  const work = new UncommittedWork(weave, held);
  const { applied, followers, rivals } = choose(work, isChosen);
  const isApplied = (edit: Edit | undefined): boolean => edit !== undefined && applied.has(edit);
  const isKept = (line: WovenLine): boolean =>
    !isApplied(line.removedBy) && (held.has(line) || (work.lacks(line) && isApplied(work.writerOf(line))));

  const lines: PickedLines['lines'] = [];
  let [next, unmatched] = [0, [] as string[]];
  for (const [index, match] of [...matches, weave.lines.length].entries()) {
    if (match < 0) {
      unmatched.push(texts[index] as string);
      continue;
    }
    const between = weave.lines.slice(next, match);
    const added = between.filter(isKept);
    // Committed lines that were never on disk may be a variant of the chosen ones, which is a conflict. The exception
    // is where they replace lines older than the record.
    const isExplained = between.some(({ addedBy }) => !addedBy);
    if (unmatched.some(isSignificant) && added.length > 0 && !isExplained) rivals.push(undefined);
    for (const text of unmatched) lines.push({ text });
    for (const line of added) lines.push(line);
    const line = weave.lines[match];
    if (line && isKept(line)) lines.push({ text: line.text });
    [next, unmatched] = [match + 1, []];
  }
  const own = work.edits.filter((edit) => !followers.has(edit));
  return { lines, taken: own.filter(isApplied), left: own.filter((edit) => !isApplied(edit)), rivals };
}

/** The edits that a version lacks, given which lines it holds. */
class UncommittedWork {
  /** Oldest first. */
  readonly edits: Edit[];
  /** Lines that one uncommitted edit added and another removed. */
  readonly superseded = new Set<WovenLine>();

  constructor(
    weave: Weave,
    private readonly held: Set<WovenLine>,
  ) {
    const found = new Set<Edit | undefined>();
    for (const line of weave.lines)
      if (held.has(line) === Boolean(line.removedBy)) found.add(line.removedBy ?? this.writerOf(line));
    const isHeld = ({ added }: Edit): boolean =>
      added.some((line) => held.has(line) && isSignificant(line.text)) ||
      (added.length > 0 && added.every((line) => held.has(line)));
    const committed = new Set<Edit | undefined>(weave.edits.filter(isHeld));
    // A set's loop also visits what is added meanwhile, so this follows a chain of rewrites in both directions.
    for (const edit of found) {
      for (const line of edit ? [...edit.added, ...edit.removed] : []) {
        const { addedBy, removedBy } = line;
        // A removal by git or by an undo has no author, so it is not part of anyone's work to commit.
        if (held.has(line) || !removedBy || !authorOf(removedBy.step)) continue;
        if (committed.has(addedBy) || committed.has(removedBy)) continue;
        if (edit !== addedBy && edit !== removedBy) continue;
        this.superseded.add(line);
        found.add(addedBy).add(removedBy);
      }
    }
    this.edits = weave.edits.filter((edit) => found.has(edit));
  }

  lacks(line: WovenLine): boolean {
    return !this.held.has(line) && (!line.removedBy || this.superseded.has(line));
  }

  /**
   * The edit that a line is credited to: the one that first wrote it or, if an undo of committed work restored it, that
   * undo.
   */
  writerOf({ addedBy, returned }: WovenLine): Edit | undefined {
    const undoesCommitted = returned?.by.change && returned.by.removed.some((line) => this.held.has(line));
    return undoesCommitted ? returned.by : addedBy;
  }
}

function choose(work: UncommittedWork, isChosen: IsChosen) {
  const [applied, followers] = [new Set<Edit | undefined>(), new Set<Edit>()];
  const rivals: (Change | undefined)[] = [];
  const sourcesOf = ({ removed }: Edit): (Edit | undefined)[] =>
    removed.flatMap((line) => (work.superseded.has(line) && !isBlank(line.text) ? [line.addedBy] : []));
  // A dependency on a formatting edit is not a conflict: the formatting is applied together with the edit that needs
  // it.
  const require = (edit: Edit | undefined): void => {
    if (applied.has(edit)) return;
    if (!edit?.formatting) rivals.push(edit?.change);
    else {
      applied.add(edit);
      followers.add(edit);
      sourcesOf(edit).forEach(require);
    }
  };
  for (const edit of work.edits) {
    const sources = sourcesOf(edit);
    if (edit.formatting && sources.length > 0) {
      followers.add(edit);
      if (sources.every((source) => applied.has(source))) applied.add(edit);
    } else if (isChosen(edit.change)) {
      applied.add(edit);
      sources.forEach(require);
      const { opener } = edit;
      if (opener && work.lacks(opener) && opensNewBlock(opener)) require(opener.addedBy);
    }
  }
  return { applied, followers, rivals };
}

/**
 * Whether this line opens a new block, as opposed to rewriting the first line of an existing one. Lines inside a
 * function depend on the edit that added the function, but not on one that changed its signature.
 */
function opensNewBlock({ text, addedBy }: WovenLine): boolean {
  if (!addedBy || addedBy.formatting) return false;
  const replaced = addedBy.removed.find(
    (line) => !isBlank(line.text) && indentOf(line.text) === indentOf(text),
  );
  return !replaced;
}
