// Cuts a file's history into episodes. An episode is the steps that lead from one committed or empty
// state to the next, and its fate says what became of the work in it.
import { blobOf, type Version } from '../rules/change.js';
import type { FileHistory, FileState, Step } from '../rules/file-history.js';

export interface Episode {
  steps: Step[];
  /** A `destroyed` episode ends with the step that deleted or discarded its work. */
  fate: 'committed' | 'undone' | 'destroyed' | 'uncommitted';
}

export interface CommitFacts {
  /** Whether a commit has these bytes or, for a state with no file, the checked-out commit lacks the path. */
  isCommitted(state: FileState): boolean;
  /** Whether the work between two versions is in the checked-out commit among other work, as after a rebase. */
  hasLanded(base: Version | undefined, state: FileState): boolean;
}

export function episodesOf({ steps }: FileHistory, facts: CommitFacts): Episode[] {
  const episodes: Episode[] = [];
  const restoredAt = restorations(steps);
  const seen = new Set<string | undefined>();
  let [start, openUntil] = [0, 0];
  for (const [index, step] of steps.entries()) {
    const { before, after, change } = step;
    const base = steps[start]?.before.version;
    const goesBack = seen.has(keyOf(after)) && keyOf(after) !== keyOf(before);
    seen.add(keyOf(before));
    const isAtStake = before.version !== undefined && !facts.isCommitted(before);
    const discards = isAtStake && (!after.version || goesBack || change?.byGit);
    // Work that comes back, as from a stash, is still the same episode.
    if (discards) openUntil = Math.max(openUntil, restoredAt(index));
    if (index < openUntil) continue;

    const isSettled = facts.isCommitted(after);
    let fate: Episode['fate'] | undefined;
    if (change?.undoes) fate = isSettled || after.version === base ? 'undone' : undefined;
    else if (!discards) fate = isSettled ? 'committed' : undefined;
    else if (isOwnEdit(steps.slice(start, index + 1))) fate = isSettled ? 'undone' : undefined;
    else if (facts.hasLanded(base, before)) fate = 'committed';
    // A file that goes back to an earlier draft still has uncommitted work, which keeps the episode open.
    else if (isSettled || !after.version) fate = 'destroyed';
    if (!fate) continue;
    episodes.push({ steps: steps.slice(start, index + 1), fate });
    start = index + 1;
  }
  if (start < steps.length) episodes.push({ steps: steps.slice(start), fate: 'uncommitted' });
  return episodes;
}

function keyOf({ version }: FileState): string | undefined {
  return version && blobOf(version);
}

/** For a step's index, the index of the last step that brought back what it removed, or -1. */
function restorations(steps: Step[]): (index: number) => number {
  const lastReached = new Map(steps.map(({ after }, index) => [keyOf(after), index]));
  const lastUndone = new Map(
    steps.flatMap(({ change }, index) => (change?.undoes ?? []).map((id) => [id, index] as const)),
  );
  return (index) => {
    const { before, change } = steps[index] as Step;
    return Math.max(lastReached.get(keyOf(before)) ?? -1, lastUndone.get(change?.id ?? '') ?? -1);
  };
}

/**
 * Whether one agent made all of these steps, and ended by editing the file back to how it began. That counts as undone.
 */
function isOwnEdit(steps: Step[]): boolean {
  const { change, after } = steps.at(-1) as Step;
  return (
    change?.certainty === 'named' &&
    !change.byGit &&
    after.version !== undefined &&
    keyOf(after) === keyOf((steps[0] as Step).before) &&
    steps.every((step) => step.change?.agent === change.agent)
  );
}
