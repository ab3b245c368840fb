import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { AskedVersions } from '../install/checks/programs.js';
import { ignoringErrors } from '../lib/errors.js';
import { objectOf } from '../lib/json.js';
import { exists, readNote, writeNote } from '../workspace/files.js';
import { foreignState, isStateChecked } from '../workspace/git/provenance.js';
import { areUnchanged, type Inputs } from '../workspace/input-tracker.js';
import { packageRoot } from '../workspace/package-root.js';
import { isGuarded } from '../workspace/workspace.js';
import { checkWiring, type WiringCheck } from './check-wiring.js';

const CACHE_FILE = 'wiring-checked';
/** Not every folder of transcripts is among the inputs, so even a result whose inputs are unchanged expires. */
const GOOD_FOR_MS = 60 * 60_000;
/** A version manager's launcher stays the same file when the client behind it is upgraded. */
const VERSIONS_GOOD_FOR_MS = 24 * GOOD_FOR_MS;

/** Only a result without problems is reused, so no message is ever read back from the disk. */
interface CachedResult {
  at: number;
  /** The checkout and the package that were checked, since several of each can share one `state/`. */
  owner: string;
  /** Absent if there were problems. */
  inputs?: Inputs;
  uncommitted: boolean;
  /** Absent if a client's version was unsupported, so that an upgrade ends the warning at once. */
  asked?: AskedVersions;
  askedAt: number;
}

/** Why agents may be going unguarded here. On a sound setup this costs one cache read and a few `stat` calls. */
export function wiringProblems(guard: Guard): Pick<WiringCheck, 'problems' | 'uncommitted'> {
  const { workspace, env } = guard;
  if (!isGuarded(workspace.root)) return { problems: [], uncommitted: false };
  const [at, owner] = [guard.now().getTime(), `${workspace.checkout}\n${packageRoot()}`];
  const file = path.join(workspace.state, CACHE_FILE);
  const cached = ignoringErrors(() => readNote<Partial<CachedResult>>(file));
  const isRecent = cached?.owner === owner && Math.abs(at - Number(cached.at)) < GOOD_FOR_MS;
  if (isRecent && cached.inputs?.files && cached.inputs.variables && areUnchanged(cached.inputs, env))
    return { problems: [], uncommitted: cached.uncommitted === true };

  const reusesVersions = Math.abs(at - Number(cached?.askedAt)) < VERSIONS_GOOD_FOR_MS;
  const { problems, uncommitted, inputs, asked } = checkWiring(
    guard,
    objectOf(reusesVersions && cached?.asked) as AskedVersions,
  );
  const checked: CachedResult = {
    at,
    owner,
    uncommitted,
    inputs: problems.length === 0 ? inputs : undefined,
    asked: problems.some(({ code }) => code === 'client-unsupported') ? undefined : asked,
    askedAt: reusesVersions ? Number(cached?.askedAt) : at,
  };
  ignoringErrors(() => {
    // A write under `state/` would create it, or clear what a clone put there. `status` must do neither.
    const isOwn = isStateChecked(workspace.root) || foreignState(workspace.root).length === 0;
    if (isOwn && exists(workspace.state)) writeNote(file, checked);
  });
  // An agent would run any command that it is shown.
  const isAgent = guard.actor.kind === 'agent';
  return { problems: isAgent ? problems.map(({ remedy: _, ...problem }) => problem) : problems, uncommitted };
}
