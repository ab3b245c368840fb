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
const MOST_ABOVE = 500;

export function weaveOf(steps: [Step, ...Step[]], textsOf: TextsOf): Weave {
  const weaver = new Weaver(steps[0].before, textsOf);
  for (const step of steps) weaver.advance(step);
  const lines: WovenLine[] = [];
  for (let link = weaver.top.next; link; link = link.next) lines.push(link);
  return { lines, edits: weaver.edits };
}

class Weaver {
  /** Stands above the first line. */
  readonly top: Link;
  readonly edits: Edit[] = [];
  private readonly history: LineHistory;
  private readonly links = new Map<Line, Link>();

  constructor(state: FileState, textsOf: TextsOf) {
    this.history = LineHistory.from(state, textsOf);
    this.top = { text: '' };
    let last = this.top;
    for (const line of this.history.lines) {
      last = insertAfter(last, { text: line.text });
      this.links.set(line, last);
    }
  }

  advance(step: Step): void {
    const present = this.history.lines.map((line) => this.links.get(line) as Link);
    const { hunks, after } = this.history.advance(step);
    const made = hunks.map((hunk) => this.remove(step, hunk, present, after));
    // Lines are added once all are removed, since a block may have moved up.
    for (const { edit, hunk, kept } of made) {
      const isInPlace = edit.removed.length === kept.filter((link) => !link).length;
      let [above, rewritten] = [this.links.get(after[hunk.from - 1] as Line) ?? this.top, 0];
      for (const [offset, link] of kept.entries()) {
        const line = after[hunk.from + offset] as Line;
        above =
          link ??
          this.add(edit, line, above, isInPlace ? edit.removed.slice(rewritten, ++rewritten) : edit.removed);
        this.links.set(line, above);
      }
    }
  }

  /** A rewritten block can still hold some of its lines. `kept` has those, by their place in the new block. */
  private remove(step: Step, hunk: Hunk, present: Link[], after: Line[]) {
    const [old, fresh] = [present.slice(hunk.start, hunk.end), after.slice(hunk.from, hunk.to)];
    const textOf = ({ text }: Line | Link): string => text;
    const kept = matchLines(old.map(textOf), fresh.map(textOf)).map((index): Link | undefined => old[index]);
    const stays = new Set(kept);
    // A blank line that a formatter puts inside somebody's block goes with that block.
    const host = hunk.formatting && old.length === 0 ? fresh[0]?.origin.writer : undefined;
    const edit: Edit = {
      step,
      change: host ?? (step.change?.byGit ? undefined : step.change),
      formatting: hunk.formatting,
      added: [],
      removed: old.filter((link) => !stays.has(link)),
      opener: openerOf(present, hunk.start, fresh),
    };
    // When a pop removes a line again, that is still the work of whoever removed it first.
    for (const link of edit.removed) link.removedBy = (!authorOf(step) && link.returned?.removedBy) || edit;
    this.edits.push(edit);
    return { edit, hunk, kept };
  }

  /** Puts a line below `above`, and below those of the lines that it replaces which lie there. */
  private add(edit: Edit, line: Line, above: Link, replaced: WovenLine[]): Link {
    const earlier = authorOf(edit.step) ? undefined : this.links.get(line);
    let place = above;
    for (let link = above.next; link?.removedBy; link = link.next) {
      if (link === earlier && link.text === line.text) {
        link.returned = { removedBy: link.removedBy, by: edit };
        link.removedBy = undefined;
        return link;
      }
      if (link.removedBy === edit && (replaced.length > 1 || replaced[0] === link)) place = link;
    }
    const addedBy = earlier?.addedBy ?? edit;
    const link = insertAfter(place, { text: line.text, addedBy });
    addedBy.added.push(link);
    return link;
  }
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
    .slice(Math.max(0, start - MOST_ABOVE), start)
    .findLast(({ text }) => !isBlank(text) && indentOf(text) < indent);
}
