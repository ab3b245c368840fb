// Whether wiring that differs from this version's is older or newer. The remedies are opposite.

import lt from 'semver/functions/lt.js';
import type { WiredHost } from '../../hosts/host.js';
import { GuardError } from '../../lib/errors.js';
import { packageVersion } from '../../workspace/package-root.js';
import { within } from '../../workspace/paths.js';
import type { Plan } from '../plan.js';
import { initCommand } from '../target.js';
import { versionIn } from './rules.js';

export interface InstallFinding {
  code: 'hooks-missing' | 'hooks-outdated' | 'hooks-newer' | 'hooks-not-firing';
  message: string;
  remedy: string;
}

/**
 * Throws if the plan would change a newer version's wiring, which teammates may rely on. A project's receipt is
 * committed, so an `init` that changes no wiring leaves the version as it is.
 */
export function stampVersion(plan: Plan): void {
  const { steps, target, receipt } = plan;
  if (steps.every(({ file }) => within(target.state, file) !== undefined)) return;
  const newer = newerFinding(plan, 'The hooks');
  if (newer) {
    const uninstall = `session-guard uninstall${target.scope === 'user' ? ' --user' : ''}`;
    const hints = [newer.remedy, `To go back to this version's hooks, first run: ${uninstall}`];
    throw new GuardError('newer-format', `${newer.message} Nothing was changed.`, { hints });
  }
  receipt.version = ownVersion();
}

export function isOfThisVersion({ receipt }: Plan): boolean {
  return receipt.version === ownVersion();
}

/** For clients whose wiring `init` would change. `files` names what it would change. */
export function versionMismatch(plan: Plan, hosts: WiredHost[], files?: string, flags = ''): InstallFinding {
  const subject = `${plan.target.scope === 'user' ? 'Your user-level' : 'The'} hooks of ${hosts.map(({ name }) => name).join(', ')}`;
  const message = `${subject} are from another release, or were changed by hand${files ? `: ${files}` : ''}.`;
  const remedy = `Run: ${initCommand(plan.target, ...hosts)}${flags}`;
  return newerFinding(plan, subject) ?? { code: 'hooks-outdated', message, remedy };
}

function newerFinding({ receipt: { version } }: Plan, subject: string): InstallFinding | undefined {
  if (!version || !lt(ownVersion(), version)) return undefined;
  const message = `${subject} are from session-guard ${version}, and this is ${ownVersion()}.`;
  return { code: 'hooks-newer', message, remedy: `Upgrade session-guard to ${version} or later.` };
}

function ownVersion(): string {
  return versionIn(packageVersion()) ?? '0.0.0';
}
