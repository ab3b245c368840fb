// A weave, as in SCCS: every line that a file has had since some version, in one order, each with the edits that
// added and removed it. Any mixture of the edits is then a filter over that list, so adjacent lines never collide.
import { indentOf, isBlank } from '../../rules/blocks.js';
import type { Change } from '../../rules/change.js';
import type { FileState, Step } from '../../rules/file-history.js';
import { matchLines } from '../../rules/line-diff.js';
import { authorOf, type Line, LineHistory, type TextsOf } from '../../rules/line-history.js';
import type { Hunk } from '../../rules/line-hunks.js';

export interface WovenLine {
  text: string;
  /** Undefined for a line of the first version. */
  addedBy?: Edit;
  /** Undefined while the file has the line. */
  removedBy?: Edit;
  /** For a line that git or an undo brought back: who had removed it, and who brought it back. */
  returned?: { removedBy?: Edit; by: Edit };
}

/** One hunk of one step. */
export interface Edit {
  step: Step;
  /** Whose work it is. Undefined for what git did, and for what the record did not see. */
  change?: Change;
  formatting?: boolean;
  added: WovenLine[];
  removed: WovenLine[];
  /** The line that opens the block in which it was made. */
  opener?: WovenLine;
}

export interface Weave {
  lines: WovenLine[];
  /** Oldest first. */
  edits: Edit[];
}

interface Link extends WovenLine {
  next?: Link;
}

/** How far above a hunk the start of its block is looked for. */
const MAX_ABOVE = 500;

export function weaveOf(steps: [Step, ...Step[]], textsOf: TextsOf): Weave {
  const weaver = new Weaver(steps[0].before, textsOf);
  for (const step of steps) weaver.advance(step);
  const lines: WovenLine[] = [];
  for (let link = weaver.top.next; link; link = link.next) lines.push(link);
  return { lines, edits: weaver.edits };
}

class Weaver {
  /** Stands above the first line. */
  readonly top: Link = { text: '' };
  readonly edits: Edit[] = [];
  private readonly history: LineHistory;
  /** The lines that the file has now. */
  private present: Link[];
  /** Where each line of the history was when it was last removed. */
  private readonly gone = new Map<Line, Link>();

  constructor(state: FileState, textsOf: TextsOf) {
    this.history = LineHistory.from(state, textsOf);
    let last = this.top;
    this.present = this.history.lines.map(({ text }) => (last = insertAfter(last, { text })));
  }

  advance(step: Step): void {
    const { hunks, before, after } = this.history.advance(step);
    const made = hunks.map((given, index) => {
      const hunk = withLeadingBlankLine(given, hunks[index - 1]?.end ?? 0, this.present, after);
      for (let at = hunk.start; at < hunk.end; at++)
        this.gone.set(before[at] as Line, this.present[at] as Link);
      const fresh = after.slice(hunk.from, hunk.to);
      return { hunk, fresh, ...this.remove(step, hunk, fresh) };
    });
    // Lines are added once all are removed, since a block may have moved up.
    const next: Link[] = [];
    for (const { edit, hunk, fresh, kept } of made) {
      for (let at = hunk.start - (hunk.from - next.length); at < hunk.start; at++)
        next.push(this.present[at] as Link);
      const isInPlace = edit.removed.length === kept.filter((link) => !link).length;
      const code = fresh.find(({ text }) => !isBlank(text));
      const remover = code && this.gone.get(code)?.removedBy;
      let rewritten = 0;
      for (const [offset, line] of fresh.entries()) {
        const above = next.at(-1) ?? this.top;
        const link = kept[offset] ?? this.bringBack(edit, line, above, remover);
        const replaced = isInPlace && !kept[offset] ? edit.removed[rewritten++] : undefined;
        next.push(link ?? this.add(edit, line, above, replaced));
      }
    }
    this.present = next.concat(this.present.slice(made.at(-1)?.hunk.end ?? 0));
  }

  /**
   * Marks a hunk's old lines as removed. Those that the new text still contains are returned in `kept`, by their new
   * index.
   */
  private remove(step: Step, hunk: Hunk, fresh: Line[]): { edit: Edit; kept: (Link | undefined)[] } {
    const old = this.present.slice(hunk.start, hunk.end);
    const textOf = ({ text }: Line | Link): string => text;
    const kept = matchLines(old.map(textOf), fresh.map(textOf)).map((index) => old[index]);
    const stays = new Set(kept);
    // A blank line that a formatter puts inside somebody's block goes with that block.
    const host = hunk.formatting && old.length === 0 ? fresh[0]?.origin.writer : undefined;
    const edit: Edit = {
      step,
      change: host ?? (step.change?.byGit ? undefined : step.change),
      formatting: hunk.formatting,
      added: [],
      removed: old.filter((link) => !stays.has(link)),
      opener: openerOf(this.present, hunk.start, fresh),
    };
    // If git removes a restored line again, as `stash pop` does, the removal is still credited to its original author.
    for (const link of edit.removed) link.removedBy = (!authorOf(step) && link.returned?.removedBy) || edit;
    this.edits.push(edit);
    return { edit, kept };
  }

  /** Finds a line that git or an undo puts back in its place. A blank line returns with the code that it left with. */
  private bringBack(edit: Edit, line: Line, above: Link, remover: Edit | undefined): Link | undefined {
    if (authorOf(edit.step)) return undefined;
    const isIt = (link: Link): boolean =>
      remover && isBlank(line.text) ? link.removedBy === remover : link === this.gone.get(line);
    for (let link = above.next; link?.removedBy; link = link.next) {
      if (link.text !== line.text || !isIt(link)) continue;
      link.returned = { removedBy: link.removedBy, by: edit };
      link.removedBy = undefined;
      return link;
    }
    return undefined;
  }

  /**
   * Inserts a line after `above`. It goes after the line that it replaces, if any, or else after all that its edit
   * removed there.
   */
  private add(edit: Edit, line: Line, above: Link, replaced: WovenLine | undefined): Link {
    let place = above;
    for (let link = above.next; link?.removedBy && place !== replaced; link = link.next)
      if (link.removedBy === edit) place = link;
    const addedBy = (authorOf(edit.step) ? undefined : this.gone.get(line)?.addedBy) ?? edit;
    const link = insertAfter(place, { text: line.text, addedBy });
    addedBy.added.push(link);
    return link;
  }
}

/**
 * An added or removed block that lies between blank lines could include either of them in its hunk. This always picks
 * the one above, so that any combination of blocks keeps its spacing. The exception is a blank line that was added as
 * the end of another block.
 */
function withLeadingBlankLine(hunk: Hunk, limit: number, before: Link[], after: Line[]): Hunk {
  let { start, end, from, to } = hunk;
  if (start < end && from < to) return hunk;
  const last = (): string | undefined => (start < end ? before[end - 1] : after[to - 1])?.text;
  const endsBlock = (at: number): boolean => {
    const { addedBy } = before[at] as Link;
    return (
      addedBy !== undefined && addedBy.added.at(-1) === before[at] && !isBlank(addedBy.added[0]?.text ?? '')
    );
  };
  while (
    start > limit &&
    before[start - 1]?.text === last() &&
    isBlank(last() ?? '') &&
    !endsBlock(start - 1)
  )
    [start, end, from, to] = [start - 1, end - 1, from - 1, to - 1];
  return { ...hunk, start, end, from, to };
}

function insertAfter(place: Link, link: Link): Link {
  link.next = place.next;
  place.next = link;
  return link;
}

function openerOf(present: Link[], start: number, fresh: Line[]): Link | undefined {
  const indent = indentOf(fresh.find(({ text }) => !isBlank(text))?.text ?? '');
  if (indent === 0) return undefined;
  return present
    .slice(Math.max(0, start - MAX_ABOVE), start)
    .findLast(({ text }) => !isBlank(text) && indentOf(text) < indent);
}
