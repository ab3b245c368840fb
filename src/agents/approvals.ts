// A host's dialog runs the command only if the person says yes. So the hook puts a secret into the command
// that the dialog shows: a command that arrives with it was approved, and after a No nobody ever has it.
import path from 'node:path';
import { readNote, writeNote } from '../workspace/files.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

export const APPROVAL_VARIABLE = 'SESSION_GUARD_APPROVAL';

const FILE = 'approval.json';

function digest(secret: string): string {
  return process.getBuiltinModule('node:crypto').createHash('sha256').update(secret).digest('hex');
}

/** Returns the secret. Only its hash is stored, and the next question replaces it. */
export function offerApproval(workspace: Workspace, agent: string, run: string): string {
  const secret = process.getBuiltinModule('node:crypto').randomBytes(12).toString('hex');
  writeNote(stateFile(workspace, FILE), { digest: digest(secret), agent, run });
  return secret;
}

/**
 * The active period (see `activePeriodOf`) that this secret lets this agent end. A period never recurs, so the
 * secret works once.
 */
export function approvedRun(
  { state }: Workspace,
  agent: string,
  secret: string | undefined,
): string | undefined {
  if (!secret) return undefined;
  const offer = readNote<{ digest: string; agent: string; run: string }>(path.join(state, FILE));
  return offer?.digest === digest(secret) && offer.agent === agent ? offer.run : undefined;
}
