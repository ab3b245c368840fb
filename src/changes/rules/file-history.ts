import type { Change, Hunk, Version } from './change.js';

export interface FileState {
  path: string;
  /** Undefined while the file does not exist. */
  version?: Version;
}

export interface Step {
  /** Undefined for a difference that the record did not see happen. */
  change?: Change;
  /** Later steps have higher numbers, in whichever file they are. */
  order: number;
  before: FileState;
  after: FileState;
  /** Where an edit tool's own strings were. */
  hunks?: Hunk[];
}

/** One file through its renames, deletions and returns. Each step begins where the one before it ended. */
export interface FileHistory {
  steps: Step[];
  now: FileState;
}

/**
 * Sorts one checkout's changes, oldest first, into the histories of files. `onDisk` gives a path's present
 * version: where the record ends elsewhere, a last step with no change leads there.
 */
export function fileHistories(
  changes: Change[],
  onDisk: (path: string) => Version | undefined,
  wanted: (path: string) => boolean = () => true,
): FileHistory[] {
  const all: FileHistory[] = [];
  // The last history in each list is the file now at that path. Earlier ones were deleted, or replaced by a rename.
  const byPath = new Map<string, FileHistory[]>();
  let order = 0;
  const advance = (history: FileHistory, after: FileState, change?: Change, hunks?: Hunk[]): void => {
    history.steps.push({ change, order: order++, before: history.now, after, hunks });
    history.now = after;
  };
  const place = (history: FileHistory, path: string): void => {
    byPath.set(path, [...(byPath.get(path) ?? []), history]);
  };
  const holderOf = (path: string, version: Version | undefined): FileHistory => {
    const known = byPath.get(path)?.at(-1);
    const history = known ?? { steps: [], now: { path, version } };
    if (!known) {
      all.push(history);
      place(history, path);
    }
    if (history.now.version !== version) advance(history, { path, version });
    return history;
  };

  for (const change of changes) {
    const files = change.files.filter(({ path }) => wanted(path));
    const sources = new Set(files.map(({ from }) => from));
    const moving = new Map<string, FileHistory>();
    for (const { path, before } of files) {
      if (!sources.has(path)) continue;
      moving.set(path, holderOf(path, before));
      byPath.get(path)?.pop();
    }
    for (const { path, before, after, from, hunks } of files) {
      const moved = from === undefined ? undefined : moving.get(from);
      const previous = sources.has(path) ? undefined : before;
      if (moved) {
        if (previous) advance(holderOf(path, previous), { path }, change);
        advance(moved, { path, version: after }, change);
        place(moved, path);
      } else if (previous || after)
        advance(holderOf(path, previous), { path, version: after }, change, hunks);
    }
  }
  for (const [path, holders] of byPath) if (holders.length > 0) holderOf(path, onDisk(path));
  return all;
}

/** The paths that a file has had, latest first. */
export function namesOf({ steps, now }: FileHistory): string[] {
  return [...new Set([now.path, ...steps.map(({ before }) => before.path).reverse()])];
}

/** Every version that a history passes through. */
export function versionsIn({ steps, now }: FileHistory): Version[] {
  return [...steps.map(({ before }) => before.version), now.version].filter(
    (version) => version !== undefined,
  );
}

export function isReverseOf(step: Step, earlier: Step): boolean {
  return step.after.version === earlier.before.version && step.before.version === earlier.after.version;
}

/** Leaves out each stash that was popped straight away, unless one of the two is among `needed`. */
export function withoutRoundTrips(steps: Step[], needed: Step[]): Step[] {
  const mayGo = (step: Step): boolean => Boolean(step.change?.byGit) && !needed.includes(step);
  const kept: Step[] = [];
  for (const step of steps) {
    const last = kept.at(-1);
    const isPop = last && last.change?.head === step.change?.head && isReverseOf(step, last);
    if (isPop && mayGo(last) && mayGo(step)) kept.pop();
    else kept.push(step);
  }
  return kept;
}

export function isSameState(a: FileState, b: FileState): boolean {
  return a.version === b.version && (a.path === b.path || !a.version);
}
