import type { Guard } from '../agents/guard.js';
import { peekActive } from './active.js';
import { decideConsent } from './consent.js';
import { notAllowedError } from './refusals.js';

/** For repairs and settings: open to people and scripts, never to agents. `doing` follows "may not". */
export function requireAdministrator(guard: Guard, doing: string): void {
  const consent = decideConsent(guard.actor, { action: 'administer' });
  if (consent.verdict === 'refuse') throw notAllowedError(consent.denial, doing, peekActive(guard).active);
}
