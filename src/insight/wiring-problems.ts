import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { AskedVersions } from '../install/checks/programs.js';
import { ignoringErrors } from '../lib/errors.js';
import { objectOf } from '../lib/json.js';
import { areUnchanged, type Inputs } from '../workspace/consulted.js';
import { exists, readNote, writeNote } from '../workspace/files.js';
import { foreignState, isStateChecked } from '../workspace/git/provenance.js';
import { packageRoot } from '../workspace/package-root.js';
import { isGuarded } from '../workspace/workspace.js';
import { checkWiring, type WiringProblem } from './check-wiring.js';

const NOTE = 'wiring-checked';
/** Not every folder of transcripts is among the inputs, so even a result whose inputs are unchanged expires. */
const GOOD_FOR_MS = 60 * 60_000;
/** A version manager's launcher stays the same file when the client behind it is upgraded. */
const VERSIONS_GOOD_FOR_MS = 24 * GOOD_FOR_MS;

/** Only a result without problems is reused, so no message is ever read back from the disk. */
interface Note {
  at: number;
  /** Whose result it is: worktrees share the state, and so may two copies of this package. */
  owner: string;
  /** Absent if there were problems. */
  inputs?: Inputs;
  /** Absent if a version was not served, so that an upgrade ends the warning at once. */
  asked?: AskedVersions;
  askedAt: number;
}

/** Why agents may be going unguarded here. On a sound setup this costs one note and a look at some files' times. */
export function wiringProblems(guard: Guard): WiringProblem[] {
  const { workspace, env } = guard;
  if (!isGuarded(workspace.root)) return [];
  const [at, owner] = [guard.now().getTime(), `${workspace.checkout}\n${packageRoot()}`];
  const file = path.join(workspace.state, NOTE);
  const note = ignoringErrors(() => readNote<Partial<Note>>(file));
  const isRecent = note?.owner === owner && Math.abs(at - Number(note.at)) < GOOD_FOR_MS;
  if (isRecent && note.inputs?.files && note.inputs.variables && areUnchanged(note.inputs, env)) return [];

  const reusesVersions = Math.abs(at - Number(note?.askedAt)) < VERSIONS_GOOD_FOR_MS;
  const { problems, inputs, asked } = checkWiring(
    guard,
    objectOf(reusesVersions && note?.asked) as AskedVersions,
  );
  const checked: Note = {
    at,
    owner,
    inputs: problems.length === 0 ? inputs : undefined,
    asked: problems.some(({ code }) => code === 'client-unsupported') ? undefined : asked,
    askedAt: reusesVersions ? Number(note?.askedAt) : at,
  };
  ignoringErrors(() => {
    // `status` neither makes the state nor clears what a clone brought, as any write there would.
    const isOwn = isStateChecked(workspace.root) || foreignState(workspace.root).length === 0;
    if (isOwn && exists(workspace.state)) writeNote(file, checked);
  });
  // An agent would run any command that it is shown.
  return guard.actor.kind === 'agent' ? problems.map(({ remedy: _, ...problem }) => problem) : problems;
}
