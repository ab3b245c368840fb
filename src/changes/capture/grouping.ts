import { groupBy } from '../../lib/lists.js';
import { uniqueToken } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { attribute, type Step } from '../rules/attribution.js';
import type { Change } from '../rules/change.js';
import { otherHalfOf } from '../rules/net-effect.js';

interface Context {
  at: Date;
  worktree?: string;
  sessionOf(agent: string | undefined): string | undefined;
}

export function newChangeId(seed = uniqueToken()): string {
  return quickHash(seed).slice(-12);
}

/**
 * Turns steps into lines of the log: one for each call and certainty. Files that git wrote get a separate line, since
 * no agent authored them. That line has the same id as the call's other lines, so that one undo reverts them all.
 */
export function groupIntoChanges(steps: Step[], context: Context): Change[] {
  const thisScan = uniqueToken();
  return inRounds(steps).flatMap((round, number) => {
    const changes = new Map<string, Change>();
    for (const step of round) {
      const { call, ...author } = attribute(step);
      const whole = JSON.stringify([call?.id, author.certainty, author.candidates]);
      const key = `${whole} ${Boolean(step.byGit)} ${step.head}`;
      const change = changes.get(key) ?? {
        id: newChangeId(call ? whole : thisScan + (author.candidates ? whole : `${key} ${number}`)),
        // The id and the time together tell apart two lines that hold the same file.
        at: new Date(context.at.getTime() + number).toISOString(),
        session: context.sessionOf(author.agent),
        worktree: context.worktree,
        head: step.head,
        ...author,
        ...(step.byGit && { byGit: true }),
        ...(step.byGit && step.fromStash && { fromStash: true }),
        ...(call && !call.command && call.evidence !== 'unlikely' && { byEditTool: true }),
        files: [],
      };
      const { path, before, after, from, hunks } = step;
      change.files.push({ path, before, after, from, hunks: call && hunks });
      changes.set(key, change);
    }
    return [...changes.values()].map(withWholeRenames);
  });
}

/** Sorts steps into rounds in which no file occurs twice, keeping each file's order and a rename's halves together. */
function inRounds(steps: Step[]): Step[][] {
  const waiting = groupBy(steps, ({ path }) => path);
  const isReady = (step: Step): boolean => {
    const half = otherHalfOf(step, (path) => waiting.get(path) ?? []);
    return !half || waiting.get(half.path)?.[0] === half;
  };
  const rounds: Step[][] = [];
  while (waiting.size > 0) {
    const next = [...waiting.values()].flatMap(([first]) => first ?? []);
    const ready = next.filter(isReady);
    // No step is ready if renames form a cycle. Then go on anyway, and let some of them be split.
    const round = ready.length > 0 ? ready : next;
    for (const { path } of round) {
      waiting.get(path)?.shift();
      if (waiting.get(path)?.length === 0) waiting.delete(path);
    }
    rounds.push(round);
  }
  return rounds;
}

/** A rename needs both of its halves in one line. Otherwise it is logged as a deletion and a new file. */
function withWholeRenames(change: Change): Change {
  const deleted = new Set(change.files.filter(({ after }) => !after).map(({ path }) => path));
  for (const file of change.files) if (!file.after || !deleted.has(file.from ?? '')) file.from = undefined;
  return change;
}
