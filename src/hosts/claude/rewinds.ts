// After a rewind the old prompt stays in the transcript, and the new one names the same parent record.
import { asString, type JsonObject } from '../../lib/json.js';
import type { TurnMark } from '../transcript-format.js';

/** How far back a rewind is noticed. The list is saved with the cursor at every hook. */
const MOST_PROMPTS = 500;

export interface Branch {
  /** The prompts that have not been rewound, oldest first. `keys` are those of their turns. */
  prompts: { parent: string | null; keys: string[]; at?: string }[];
  /** Whether records name their parents here. If not, a null parent tells nothing. */
  linked?: boolean;
}

/** Adds a prompt to the branch, and returns marks for those that it takes the place of. */
export function noteBranching(
  branch: Branch,
  record: JsonObject,
  keys: string[],
  at: string | undefined,
): TurnMark[] {
  const { prompts } = branch;
  const parent = asString(record.parentUuid) ?? null;
  if (prompts.some((prompt) => prompt.keys[0] === keys[0])) return [];
  // A null parent can also mean a broken chain, so it counts as a rewind only while there is a single prompt.
  const canRewind = parent !== null || (branch.linked && prompts.length === 1);
  const index = canRewind ? prompts.findIndex((prompt) => prompt.parent === parent) : -1;
  const abandoned = index < 0 ? [] : prompts.splice(index);
  prompts.push({ parent, keys, at });
  if (prompts.length > MOST_PROMPTS) prompts.shift();
  return abandoned.flatMap((prompt) =>
    prompt.keys.map((key): TurnMark => ({ mark: 'abandoned', key, at: prompt.at, until: prompt.at && at })),
  );
}
