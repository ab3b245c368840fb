import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import { actorName } from '../agents/identity.js';
import { readAgent } from '../agents/presence.js';
import { callerOf } from '../agents/tickets.js';
import { GuardError, ignoringErrors } from '../lib/errors.js';
import { maskSecrets } from '../lib/secrets.js';
import { oneLine } from '../lib/text.js';
import { DURATION_HELP, parseDuration } from '../lib/time.js';
import { peekActive, requireActive } from '../sessions/active.js';
import { transact } from '../sessions/commit/transaction.js';
import type { EventType, NewEvent } from '../sessions/event-types.js';
import { recordEvents } from '../sessions/events.js';
import { pausedSessionOf } from '../sessions/paused-turns.js';
import type { Session } from '../sessions/session.js';
import { statOf } from '../workspace/files.js';
import { physicalPath, within } from '../workspace/paths.js';
import { type Claim, DEFAULT_CLAIM_MS, describeClaim, rivalClaim } from './rules.js';
import { claimsInForce, saveClaimsStep } from './store.js';

const LONGEST_CLAIM_MS = 30 * 86_400_000;
const LONGEST_TEXT = 1000;

export interface ClaimOptions {
  /** A duration such as `30m`, which is the default. */
  ttl?: string;
  reason?: string;
}

export function listClaims(guard: Guard): Claim[] {
  return claimsInForce(guard.workspace, peekActive(guard).active?.id, guard.now());
}

/**
 * Checks a request to claim `globs`, and returns the function that takes all the claims or none. Claiming a glob
 * again renews it.
 */
export function prepareClaims(
  guard: Guard,
  globs: string[],
  { ttl, reason }: ClaimOptions,
): () => Promise<Claim[]> {
  const holder = callerOf(guard, 'claim', globs)?.id || actorName(guard.actor);
  const length = ttl === undefined ? DEFAULT_CLAIM_MS : parseDuration(ttl);
  if (length === undefined || length > LONGEST_CLAIM_MS)
    throw new GuardError(
      'usage',
      `--ttl is "${oneLine(ttl ?? '')}", but must be ${DURATION_HELP}, up to 30d.`,
    );
  if (globs.length === 0) throw new GuardError('usage', 'Give at least one path or glob to claim.');
  if ([...globs, reason ?? ''].some((text) => text.length > LONGEST_TEXT))
    throw new GuardError('too-large', `A glob or a reason may have up to ${LONGEST_TEXT} characters.`);
  const wanted = [...new Set(globs.map((glob) => fromWorkspace(guard, glob)))];
  const by = { holder, reason: reason && maskSecrets(reason) };
  const isFolder = (name: string): boolean =>
    ignoringErrors(() => statOf(path.join(guard.workspace.checkout, name)))?.isDirectory() ?? false;

  return async () => {
    // Fail early, without waiting for the lock.
    if (!sessionOf(guard, holder)) requireActive(guard);
    const { active, made } = await transact(guard, 'claim', () => {
      const [active, now] = [sessionOf(guard, holder) ?? requireActive(guard), guard.now()];
      const held = listClaims(guard);
      const rival = wanted.map((glob) => rivalClaim(held, holder, glob, isFolder)).find(Boolean);
      if (rival) throw new GuardError('conflict', describeClaim(rival, now), { facts: { claim: rival } });
      const expiresAt = new Date(now.getTime() + length).toISOString();
      const made = wanted.map(
        (glob): Claim => ({ glob, ...by, session: active.id, claimedAt: now.toISOString(), expiresAt }),
      );
      const kept = held.filter((other) => other.holder !== holder || !wanted.includes(other.glob));
      return { result: { active, made }, steps: [saveClaimsStep(guard.workspace, [...kept, ...made])] };
    });
    recordEvents(guard, active, ...eventsOf('claimed', holder, made));
    return made;
  };
}

/** Releases the caller's claims on `globs`, or all of them. A person or script may also name another's claim. */
export async function release(guard: Guard, globs: string[] = []): Promise<Claim[]> {
  const holder = callerOf(guard, 'release', globs)?.id || actorName(guard.actor);
  const named = globs.map((glob) => fromWorkspace(guard, glob));
  const releasable = (held: Claim): boolean =>
    named.length === 0
      ? held.holder === holder
      : named.includes(held.glob) && (held.holder === holder || guard.actor.kind !== 'agent');
  const active = sessionOf(guard, holder);
  if (!listClaims(guard).some(releasable)) return [];

  const released = await transact(guard, 'release', () => {
    const held = listClaims(guard);
    const kept = held.filter((other) => !releasable(other));
    return { result: held.filter(releasable), steps: [saveClaimsStep(guard.workspace, kept)] };
  });
  if (active) recordEvents(guard, active, ...eventsOf('released', holder, released));
  return released;
}

function eventsOf(type: EventType, agent: string, claims: Claim[]): NewEvent[] {
  return claims.map(({ glob }) => ({ type, agent, path: glob }));
}

function sessionOf(guard: Guard, holder: string): Session | undefined {
  return pausedSessionOf(guard.workspace, readAgent(guard.workspace, holder)) ?? peekActive(guard).active;
}

/** A glob is typed from the current folder, like a path, and stored relative to the workspace. */
function fromWorkspace({ workspace, cwd }: Guard, glob: string): string {
  if (glob.trim() === '') throw new GuardError('usage', 'A glob to claim or release is empty.');
  const inside = (file: string): string | undefined =>
    within(workspace.checkout, file) ?? within(workspace.root, file);
  const here = physicalPath(cwd);
  const base = inside(here) === undefined ? workspace.root : here;
  const relative = inside(physicalPath(path.resolve(base, glob)));
  if (relative === undefined) throw new GuardError('usage', `${oneLine(glob)} is outside the workspace.`);
  return relative || '**';
}
