// The net effect of a run of changes: work that was later rewritten, discarded or undone does not count.
import { type Edit, weaveOf } from './commit/rules/weave.js';
import { latestAffordable } from './histories.js';
import { blobOf, type Change } from './rules/change.js';
import { contentOf, isStandIn } from './rules/content.js';
import { type FileHistory, fileHistories, isSameState, type Step, versionsIn } from './rules/file-history.js';
import { projectGit } from './store/git.js';
import type { ChangeRecord } from './store/location.js';
import { BlobReader } from './store/objects.js';

export interface Diffstat {
  /** Undefined for the changes that are `shared` or `outside`. */
  agent?: string;
  files: { path: string; added: number; removed: number }[];
  /** How many more files it changed, whose lines are past the limit on what is counted. */
  uncountedFiles?: number;
}

/**
 * The histories in which these changes left a file different. A history is cut where git took committed work out of
 * the checkout, as a switch of branch does, because that work still stands.
 */
export function netHistories(record: ChangeRecord, changes: Change[]): FileHistory[] {
  let commits: string | undefined;
  const isCommitted = ({ before: { path, version } }: Step): boolean => {
    commits ??= commitsSince(record, changes[0]?.at ?? '');
    return commits.includes(version ? blobOf(version) : `D\t${path}\n`);
  };
  const worktrees = [...new Set(changes.map(({ worktree }) => worktree))];
  return worktrees
    .flatMap((worktree) => historiesOf(changes.filter((change) => change.worktree === worktree)))
    .flatMap(({ steps }) => {
      const parts: Step[][] = [[]];
      for (const [index, step] of steps.entries()) {
        if (step.change?.byGit && isWritten(steps[index - 1]) && isCommitted(step)) parts.push([]);
        parts.at(-1)?.push(step);
      }
      return parts;
    })
    .flatMap((steps) => {
      const [first, last] = [steps.find(isWritten), steps.at(-1)];
      if (!first || !last || isSameState(first.before, last.after)) return [];
      return { steps: steps.slice(steps.indexOf(first)), now: last.after };
    });
}

/** Lines added and removed, by agent and file. What git brought is left out. */
export function diffstat(record: ChangeRecord, histories: FileHistory[]): Diffstat[] {
  const blobs = new BlobReader(record);
  const affordable = latestAffordable(record, histories);
  const counted = histories.filter((history) => affordable.has(history));
  blobs.load(counted.flatMap(versionsIn));
  const agents = new Map<string | undefined, Map<string, Diffstat['files'][number]>>();
  const countsOf = ({ agent }: Change, path: string): Diffstat['files'][number] => {
    const files = agents.get(agent) ?? new Map();
    agents.set(agent, files);
    if (!files.has(path)) files.set(path, { path, added: 0, removed: 0 });
    return files.get(path);
  };
  for (const { steps, now } of counted) {
    const [first, ...rest] = steps;
    if (!first) continue;
    const { edits } = weaveOf([first, ...rest], ({ version }) => contentOf(version, blobs.read).lines);
    for (const edit of edits) {
      const [added, removed] = netLines(edit);
      if (!edit.change || added.length + removed.length === 0) continue;
      const counts = countsOf(edit.change, now.path);
      counts.added += added.filter((text) => !isStandIn(text)).length;
      counts.removed += removed.filter((text) => !isStandIn(text)).length;
    }
    // A rename, a new mode or an empty file changes no line.
    const last = steps.findLast(isWritten)?.change;
    if (last && edits.length === 0) countsOf(last, now.path);
  }
  const uncounted = filesByAgent(histories.filter((history) => !affordable.has(history)));
  return [...new Set([...agents.keys(), ...uncounted.keys()])].map((agent) => ({
    agent,
    files: [...(agents.get(agent)?.values() ?? [])],
    ...(uncounted.has(agent) && { uncountedFiles: uncounted.get(agent) }),
  }));
}

function filesByAgent(histories: FileHistory[]): Map<string | undefined, number> {
  const counts = new Map<string | undefined, number>();
  for (const { steps } of histories)
    for (const agent of new Set(steps.filter(isWritten).map(({ change }) => change?.agent)))
      counts.set(agent, (counts.get(agent) ?? 0) + 1);
  return counts;
}

/** The lines that an edit added and that still stand, and the older ones that it removed and that are still gone. */
function netLines(edit: Edit): [added: string[], removed: string[]] {
  return [
    edit.added.filter(({ removedBy }) => !removedBy).map(({ text }) => text),
    edit.removed
      .filter(({ addedBy, removedBy }) => !addedBy?.change && removedBy === edit)
      .map(({ text }) => text),
  ];
}

function isWritten(step: Step | undefined): boolean {
  return step?.change !== undefined && !step.change.byGit;
}

function historiesOf(changes: Change[]): FileHistory[] {
  const latest = new Map(changes.flatMap(({ files }) => files.map(({ path, after }) => [path, after])));
  return fileHistories(
    changes,
    (path) => latest.get(path),
    () => true,
  );
}

/** Text that names the blobs and the deletions in all branches' commits since then. */
function commitsSince(record: ChangeRecord, at: string): string {
  const format = ['--raw', '--no-abbrev', '--no-renames', '--no-show-signature', '--relative', '--format='];
  return projectGit(record, ['log', '--branches', `--since=${at.slice(0, 19)}Z`, ...format, '--']).toString();
}
