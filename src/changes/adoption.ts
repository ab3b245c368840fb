import type { Guard } from '../agents/guard.js';
import { adoptionFile, pendingAdoptions } from '../sessions/unfiled.js';
import { removeFile } from '../workspace/files.js';
import { openRecord } from './open.js';
import { adoptChanges } from './upkeep.js';

/**
 * Files the changes that a `start` adopted. The record is outside the start's commit, and a sandbox may keep the
 * command from writing it, so the commit leaves a note and any later hook can do this. It is safe to repeat.
 */
export function finishAdoption(guard: Guard): void {
  const pending = pendingAdoptions(guard.workspace);
  for (const { session, agents } of pending) adoptChanges(openRecord(guard), agents, session);
  // Another start may have added to the note meanwhile.
  if (pendingAdoptions(guard.workspace).length === pending.length) removeFile(adoptionFile(guard.workspace));
}
