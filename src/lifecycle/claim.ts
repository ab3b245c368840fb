import type { Guard } from '../agents/guard.js';
import { type ClaimOptions, claimRequest, takeClaims } from '../claims/operations.js';
import type { Claim } from '../claims/rules.js';
import { closeIfIdle } from './idle.js';

/** Claims `globs`. An idle session is closed first, or the claim would count as activity and keep it open. */
export async function claim(guard: Guard, globs: string[], options: ClaimOptions = {}): Promise<Claim[]> {
  const request = claimRequest(guard, globs, options);
  await closeIfIdle(guard);
  return takeClaims(guard, request);
}
