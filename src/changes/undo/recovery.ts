// What is special about undoing a change that destroyed somebody's work: who may do it, and what goes with it.
import { shortName } from '../../agents/identity.js';
import { GuardError } from '../../lib/errors.js';
import { commandWord, named } from '../../lib/text.js';
import { lostWork } from '../ownership.js';
import { type Change, isBy } from '../rules/change.js';
import type { Step } from '../rules/file-history.js';
import type { ChangeRecord } from '../store/location.js';
import { isLoss } from '../store/losses.js';
import type { Choice, Chosen } from './choose.js';
import { planUndo, type UndoPlan } from './plan.js';

/**
 * An agent may undo its own and its subagents' changes. Of another's change it may undo the files in which that
 * change destroyed its work, and the rest of that change is left out of the choice.
 */
export function limitToAllowedUndos(record: ChangeRecord, choice: Choice, agent: string): Choice {
  const steps = choice.chosen.flatMap((chosen) => chosen.steps);
  const foreign = new Set(steps.flatMap(({ change }) => (change && !isBy(change, agent) ? change : [])));
  if (foreign.size === 0) return choice;
  const lost = lostWork(record, [...foreign], '').filter(
    (work) =>
      (work.agent === agent || work.parent === agent) &&
      (work.how !== 'overwritten' || isLoss(record, work.change.id)),
  );
  const refused = steps.find(
    ({ change }) => change && foreign.has(change) && !lost.some((work) => work.change.id === change.id),
  );
  if (refused?.change) throw notAllowedError(refused.change, refused.after.path, agent);
  const restorable = new Set(lost.map(({ change, path }) => `${change.id} ${path}`));
  const isAllowed = ({ change, before }: Step): boolean =>
    !change || !foreign.has(change) || restorable.has(`${change.id} ${before.path}`);
  const chosen = choice.chosen.map((file) => ({ ...file, steps: file.steps.filter(isAllowed) }));
  return { ...choice, chosen: chosen.filter((file) => file.steps.length > 0) };
}

function notAllowedError({ id, agent: author }: Change, path: string, agent: string): GuardError {
  const whose = author ? `${named(shortName(author))}'s` : 'not known to be yours';
  return new GuardError(
    'not-allowed',
    `Change ${id} to ${named(path)} is ${whose}. An agent may undo only its own and its subagents' changes, and those that destroyed its work.`,
    {
      hints: [
        `The person can run: session-guard undo --change ${commandWord(id)}`,
        `To list yours: session-guard changes --agent ${commandWord(shortName(agent))}`,
      ],
      facts: { change: id, agent: author ?? null },
    },
  );
}

/**
 * Plans an undo. Where a change that a loss notice named is blocked only by later edits of the agent that made
 * it, those are taken back too, and listed in `added`. So the command in the notice works the first time.
 */
export function planRecovery(record: ChangeRecord, choice: Choice): UndoPlan {
  const added = new Set<Change>();
  for (let { chosen } = choice; ; ) {
    const plan = planUndo(record, { ...choice, chosen });
    const blockers = new Map(plan.conflicts.map(({ path, by = [] }) => [path, by]));
    const wider = chosen.map((old) => {
      const more = destroyersEdits(record, old, blockers.get(old.file.now.path) ?? []);
      for (const { change } of more) if (change) added.add(change);
      return more.length > 0
        ? { ...old, steps: [...old.steps, ...more].sort((a, b) => a.order - b.order) }
        : old;
    });
    if (wider.every((file, index) => file === chosen[index])) return { ...plan, added };
    chosen = wider;
  }
}

/**
 * The steps of the changes that block an undo, if they are all by the agent whose change destroyed the work. Otherwise
 * none.
 */
function destroyersEdits(
  record: ChangeRecord,
  { file, steps }: Chosen,
  blockers: (Change | undefined)[],
): Step[] {
  if (blockers.length === 0) return [];
  const loss = steps.find(({ change }) => change && isLoss(record, change.id));
  const destroyer = loss?.change?.agent;
  if (!destroyer || !blockers.every((change) => change && isBy(change, destroyer))) return [];
  return file.steps.filter(
    (step) =>
      step.order > loss.order &&
      !steps.includes(step) &&
      blockers.some((change) => change?.id === step.change?.id),
  );
}
