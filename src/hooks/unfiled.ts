import { adoptionFile, noteReminded } from '../sessions/unfiled.js';
import { exists, isStateReadOnly } from '../workspace/files.js';
import type { Observer } from './observer.js';

const REMINDER =
  'session-guard: no session is active, so this conversation is unfiled. A session started from it takes in the work so far: ask the agent for one, or run: session-start <topic>';

/** Reminds the person that no session is active, and finishes an adoption that its `start` could not. */
export const unfiledWork: Observer = {
  async otherwise({ guard, agent, active, damaged }, { kind }) {
    const { workspace } = guard;
    if (isStateReadOnly(workspace.state)) return undefined;
    if (exists(adoptionFile(workspace))) (await import('../changes/adoption.js')).finishAdoption(guard);
    const isUnfiled = kind === 'prompt' && !active && !damaged && !agent.subagent;
    return isUnfiled && noteReminded(workspace, agent.id) ? { notice: REMINDER } : undefined;
  },
};
