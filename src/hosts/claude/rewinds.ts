// After a rewind the old prompt stays in the transcript, and the new one names the same parent record.
import { asString, type JsonObject } from '../../lib/json.js';
import { hasTypedText } from '../speaker.js';
import type { Turn } from '../transcript-format.js';
import { wording } from './wording.js';

/** How far back a rewind is noticed. The list is saved with the cursor at every hook. */
const MAX_PROMPTS = 500;

export interface Branch {
  /** The prompts that have not been rewound, oldest first. `keys` are those of their turns. */
  prompts: { parent: string | null; keys: string[]; at?: string }[];
  /** Whether records name their parents here. If not, a null parent tells nothing. */
  linked?: boolean;
}

/** If the record is a prompt, adds it to the branch, and marks as abandoned those that it takes the place of. */
export function markRewind(turns: Turn[], record: JsonObject, branch: Branch): void {
  if (record.parentUuid) branch.linked = true;
  if (record.type !== 'user' || record.isSidechain || turns.some(({ role }) => role !== 'user')) return;
  const typed = turns.find(({ text, marks }) => !marks && hasTypedText(wording, text));
  const { prompts } = branch;
  if (!typed || prompts.some(({ keys }) => keys[0] === turns[0]?.key)) return;
  const parent = asString(record.parentUuid) ?? null;
  // A null parent can also mean a broken chain, so it counts as a rewind only while there is a single prompt.
  const canRewind = parent !== null || (branch.linked && prompts.length === 1);
  const index = canRewind ? prompts.findIndex((prompt) => prompt.parent === parent) : -1;
  if (index >= 0) {
    typed.marks = prompts
      .splice(index)
      .flatMap(({ keys, at }) => keys.map((key) => ({ mark: 'abandoned', key, at, until: at && typed.at })));
  }
  prompts.push({ parent, keys: turns.map(({ key }) => key), at: typed.at });
  if (prompts.length > MAX_PROMPTS) prompts.shift();
}
