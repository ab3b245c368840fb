import { type AgentPresence, isLive, shortName, stateOf } from '../agents/identity.js';
import { globsOverlap, matchesGlob, reachesInto } from '../lib/globs.js';
import { maskSecrets } from '../lib/secrets.js';
import { named, oneLine, quoted } from '../lib/text.js';
import { formatDuration } from '../lib/time.js';

export interface Claim {
  /** Relative to the workspace. */
  glob: string;
  /** An agent's id, or `person` or `script`. */
  holder: string;
  reason?: string;
  session: string;
  claimedAt: string;
  expiresAt: string;
}

export interface LastWrite {
  agent: string;
  at: string;
}

export const DEFAULT_CLAIM_MS = 30 * 60_000;
const CONTESTED_FOR_MS = 5 * 60_000;

/** A claim lapses when it expires, its session ends or its holder leaves or fails, so none needs cleaning up. */
export function isInForce(
  claim: Claim,
  activeId: string | undefined,
  holder: AgentPresence | undefined,
  now: Date,
): boolean {
  const holderGone = [holder?.endedAt, holder?.failure?.at].some((at) => at && at >= claim.claimedAt);
  return claim.session === activeId && Date.parse(claim.expiresAt) > now.getTime() && !holderGone;
}

/** A failure of its parent's turn, such as a rate limit, stops a subagent too, and no event says so. */
export function stoppedWithParent(
  holder: AgentPresence | undefined,
  parent: AgentPresence | undefined,
): boolean {
  return Boolean(holder && parent?.failure && holder.lastSeen <= parent.failure.at);
}

/**
 * Someone else's claim that overlaps `glob`. It needs `isFolder`, since a folder named `socket.io` looks like a file.
 */
export function rivalClaim(
  claims: Claim[],
  holder: string,
  glob: string,
  isFolder: (relative: string) => boolean,
): Claim | undefined {
  const whole = (name: string): string => (isFolder(name) ? `${name}/**` : name);
  return claims.find((claim) => claim.holder !== holder && globsOverlap(whole(glob), whole(claim.glob)));
}

/** The claim that stops `writer` from changing a path, or from removing a folder that holds claimed paths. */
export function blockingClaim(
  claims: Claim[],
  writer: string,
  relative: string,
  removing: boolean,
): Claim | undefined {
  const covers = ({ glob }: Claim): boolean =>
    matchesGlob(glob, relative) || (removing && reachesInto(glob, relative));
  if (removing) return claims.find((claim) => claim.holder !== writer && covers(claim));
  // A folder created after two claims were granted can match both. The first claim in the list wins.
  const first = claims.find(covers);
  return first?.holder === writer ? undefined : first;
}

export function describeClaim({ glob, holder, reason, expiresAt }: Claim, now: Date): string {
  const why = reason ? `Reason: ${quoted(maskSecrets(reason))}.` : 'No reason was given.';
  const left = formatDuration(Date.parse(expiresAt) - now.getTime());
  return `${named(oneLine(glob, 200))} is claimed by ${named(oneLine(shortName(holder)))}. ${why} The claim expires at ${expiresAt} (in ${left}).`;
}

/** A warning that another live agent has only just written the same file. It never blocks. */
export function contestWarning(
  relative: string,
  last: LastWrite,
  other: AgentPresence | undefined,
  now: Date,
): string | undefined {
  const age = now.getTime() - Date.parse(last.at);
  if (!other || !isLive(other, now) || other.turn === 'failed' || age > CONTESTED_FOR_MS) return undefined;
  const state = stateOf(other, now) === 'idle' ? 'is idle now' : 'is still working';
  return `session-guard: another agent, ${shortName(other.id)}, wrote ${named(relative)} ${formatDuration(age)} ago and ${state}. Take care not to undo its change.`;
}
