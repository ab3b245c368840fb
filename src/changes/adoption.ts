import type { Guard } from '../agents/guard.js';
import { adoptionFile, pendingAdoptions } from '../sessions/unfiled.js';
import { removeFile } from '../workspace/files.js';
import { openRecord } from './open.js';
import { adoptChanges } from './upkeep.js';

/**
 * Assigns to a new session the unfiled changes that its `start` adopted. The change record is not part of the start's
 * transaction, and a sandbox may keep the command from writing it, so the transaction only leaves a note and any later
 * hook can do the work. It is idempotent.
 */
export function finishAdoption(guard: Guard): void {
  const pending = pendingAdoptions(guard.workspace);
  for (const { session, agents } of pending) adoptChanges(openRecord(guard), agents, session);
  // Another start may have added to the note meanwhile.
  if (pendingAdoptions(guard.workspace).length === pending.length) removeFile(adoptionFile(guard.workspace));
}
