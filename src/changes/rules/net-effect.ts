// A call is judged by its net effect, as if no other hook had scanned while it ran. So a step that such a scan finds
// is held back from the log until its call ends, and is summed with the later steps of the same file.
import { mainSuspects, type OpenCall, type Step, type Suspect, WRAPPED_PROGRAM } from './attribution.js';
import { blobOf, type Version } from './change.js';
import type { ReadVersion } from './content.js';

const EMPTY_BLOB = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';

/** Adds a step to the unlogged steps of its file, which are oldest first. */
export function withStep(earlier: Step[], step: Step, read: ReadVersion): Step[] {
  // Another file was renamed to this path. Merging the steps would make its lines look newly written.
  if (step.from !== undefined) return [...earlier, step];
  const isRelated = (other: Step): boolean =>
    !isProven(other) && !isProven(step) && other.suspects.some(({ id }) => isSuspect(step, id));
  const start = earlier.findLastIndex((other) => !isRelated(other)) + 1;
  const undone = earlier.findIndex(({ before }, index) => index >= start && before === step.after);
  if (undone >= 0) return earlier.slice(0, undone);

  const last = earlier.at(-1);
  if (!last || !isRelated(last)) return [...earlier, step];
  // The file was renamed away, so what git now puts at its old path is a different file.
  if (last.to !== undefined && step.byGit) return [...earlier, step];
  const isAlike = Boolean(last.byGit) === Boolean(step.byGit) && idsOf(last) === idsOf(step);
  return isAlike || bringsBack(last, step, read)
    ? [...earlier.slice(0, -1), mergeSteps(last, step)]
    : [...earlier, step];
}

export function mergeSteps(first: Step, second: Step): Step {
  return {
    ...first,
    after: second.after,
    to: second.to,
    changedAt: second.changedAt,
    suspects: [...first.suspects.filter(({ id }) => !isSuspect(second, id)), ...second.suspects],
    byGit: first.byGit && second.byGit,
    merged: true,
  };
}

/** For one half of a rename, the other, if it is among the unlogged steps of its file. */
export function otherHalfOf(step: Step, stepsOf: (path: string) => Step[]): Step | undefined {
  if (step.to !== undefined) return stepsOf(step.to).find(({ from, after }) => after && from === step.path);
  return step.from === undefined ? undefined : stepsOf(step.from).find(({ to }) => to === step.path);
}

export function isProven({ suspects }: Step): boolean {
  return suspects.some(({ evidence }) => evidence === 'text');
}

export function isSuspect({ suspects }: Step, call: string): boolean {
  return suspects.some(({ id }) => id === call);
}

function idsOf(step: Step): string {
  return mainSuspects(step)
    .map(({ id }) => id)
    .join();
}

/** Whether the second step restores a line that the first removed. Braces and blank lines prove nothing. */
function bringsBack(first: Step, second: Step, read: ReadVersion): boolean {
  if (first.before && !first.after && idsOf(first) === idsOf(second)) return true;
  const linesOf = (version?: Version): string[] =>
    ((version && read(version)?.toString('latin1')) ?? '').split('\n').map((line) => line.replace(/\W/g, ''));
  const [between, last] = [new Set(linesOf(first.after)), new Set(linesOf(second.after))];
  return linesOf(first.before).some((line) => line !== '' && !between.has(line) && last.has(line));
}

/**
 * Which steps a scan may hold back from the log. `running`: those of calls that are still open. `set-aside`: only files
 * that an open call may put back, for a scan that must know all owners before a destructive call is judged. `nothing`:
 * none, for an undo.
 */
export type Holding = 'running' | 'set-aside' | 'nothing';

/** Whether a step waits for the end of a call that is still open. */
export function mustWait(step: Step, calls: OpenCall[], holding: Holding): boolean {
  const callOf = ({ id }: Suspect): OpenCall | undefined => calls.find((call) => call.id === id);
  const isOpen = (suspect: Suspect): boolean => {
    const call = callOf(suspect);
    // A background command or a wrapped program can run all day.
    return call !== undefined && !call.ending && !call.background && call.tool !== WRAPPED_PROGRAM;
  };
  const [main, open] = [mainSuspects(step), step.suspects.filter(isOpen)];
  if (holding === 'nothing' || open.length === 0) return false;
  if (isProven(step)) return holding === 'running' && open.some(({ idle }) => idle);
  // A tool that writes in place empties the file first.
  if (step.after && blobOf(step.after) === EMPTY_BLOB && open.some(({ command }) => !command)) return true;

  // If a suspect has ended, release the step so that it is told of any loss now, unless an open call may restore the
  // file.
  const ended = main.filter((suspect) => !isOpen(suspect));
  if (holding === 'running' && ended.length === 0) return true;
  const setsAside = (suspect: Suspect): boolean => Boolean(callOf(suspect)?.setsAside);
  return step.before !== undefined && main.some((suspect) => isOpen(suspect) && setsAside(suspect));
}
