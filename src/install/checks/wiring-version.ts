// Whether wiring that differs from this version's is older or newer. The remedies are opposite.

import lt from 'semver/functions/lt.js';
import { GuardError } from '../../lib/errors.js';
import { packageVersion } from '../../workspace/package-root.js';
import { within } from '../../workspace/paths.js';
import type { Plan } from '../plan.js';
import { versionIn } from './rules.js';

interface AgeFinding {
  code: 'hooks-outdated' | 'hooks-newer';
  message: string;
  remedy: string;
}

/**
 * Throws if the plan would change a newer version's wiring, which teammates may rely on. A project's receipt is
 * committed, so an `init` that changes no wiring leaves the version as it is.
 */
export function noteVersion({ steps, target, receipt }: Plan): void {
  if (steps.every(({ file }) => within(target.state, file) !== undefined)) return;
  const { version } = receipt;
  if (version && lt(ownVersion(), version)) {
    const uninstall = `session-guard uninstall${target.scope === 'user' ? ' --user' : ''}`;
    throw new GuardError(
      'newer-format',
      `The hooks are from session-guard ${version}, and this is ${ownVersion()}. Nothing was changed.`,
      { hints: [upgradeTo(version), `To go back to this version's hooks, first run: ${uninstall}`] },
    );
  }
  receipt.version = ownVersion();
}

export function isOfThisVersion({ receipt }: Plan): boolean {
  return receipt.version === ownVersion();
}

/** For hosts whose wiring `init` would change. `files` names what it would change. */
export function ageFinding(plan: Plan, hosts: { name: string }[], init: string, files?: string): AgeFinding {
  const { version } = plan.receipt;
  const subject = `${plan.target.scope === 'user' ? 'Your user-level' : 'The'} hooks of ${hosts.map(({ name }) => name).join(', ')}`;
  if (version && lt(ownVersion(), version)) {
    return {
      code: 'hooks-newer',
      message: `${subject} are from session-guard ${version}, and this is ${ownVersion()}.`,
      remedy: upgradeTo(version),
    };
  }
  const message = `${subject} are from another release, or were changed by hand${files ? `: ${files}` : ''}.`;
  return { code: 'hooks-outdated', message, remedy: `Run: ${init}` };
}

function upgradeTo(version: string): string {
  return `Upgrade session-guard to ${version} or later.`;
}

function ownVersion(): string {
  return versionIn(packageVersion()) ?? '0.0.0';
}
