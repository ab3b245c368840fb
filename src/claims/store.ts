import path from 'node:path';
import { readAgent } from '../agents/presence.js';
import { objectOf } from '../lib/json.js';
import { refuseNewerFormat } from '../lib/stored-json.js';
import type { Step } from '../sessions/commit/intent.js';
import { pausedSessionOf } from '../sessions/paused-turns.js';
import { readLatest, writeLatest } from '../workspace/files/latest-value.js';
import { readNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { storedPath } from '../workspace/workspace.js';
import { type Claim, isInForce, type LastWrite, stoppedWithParent } from './rules.js';

const CLAIMS_FORMAT = 1;

const claimsFile = ({ state }: Workspace): string => path.join(state, 'claims.json');
const lastWriteFile = (workspace: Workspace, file: string): string =>
  path.join(workspace.state, 'writes', quickHash(storedPath(workspace, file)));

export function claimsInForce(workspace: Workspace, activeId: string | undefined, now: Date): Claim[] {
  const { format = CLAIMS_FORMAT, claims } =
    readNote<{ format?: number; claims?: Claim[] }>(claimsFile(workspace)) ?? {};
  refuseNewerFormat(claimsFile(workspace), format, CLAIMS_FORMAT);
  if (!Array.isArray(claims)) return [];
  return claims.filter(isWellFormed).filter((claim) => {
    const holder = readAgent(workspace, claim.holder);
    if (holder?.parent && stoppedWithParent(holder, readAgent(workspace, holder.parent))) return false;
    // An agent that is finishing a turn in a paused session keeps its claims until that turn ends.
    return isInForce(claim, pausedSessionOf(workspace, holder, activeId)?.id ?? activeId, holder, now);
  });
}

/** A damaged entry is skipped, so that the other claims still hold. */
function isWellFormed(claim: unknown): boolean {
  const { glob, holder, claimedAt, expiresAt, reason } = objectOf(claim);
  return [glob, holder, claimedAt, expiresAt, reason ?? ''].every((field) => typeof field === 'string');
}

/** Claims change only in a transaction, so that exactly one of several racing claims wins. */
export function saveClaimsStep(workspace: Workspace, claims: Claim[]): Step {
  return { do: 'put', path: claimsFile(workspace), text: JSON.stringify({ format: CLAIMS_FORMAT, claims }) };
}

export function lastWriteOf(workspace: Workspace, file: string): LastWrite | undefined {
  return readLatest<LastWrite>(lastWriteFile(workspace, file));
}

export function setLastWrite(workspace: Workspace, file: string, write: LastWrite): void {
  writeLatest(lastWriteFile(workspace, file), write);
}
