import type { Claim } from './rules.js';

/** For `claim` and `listClaims`. */
export function claimsJson(claims: Claim[]): { claims: Claim[] } {
  return { claims };
}

export function releaseJson(released: Claim[]): { released: Claim[] } {
  return { released };
}
