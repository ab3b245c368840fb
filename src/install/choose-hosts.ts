import type { WiredHost } from '../hosts/host.js';
import { WIRED_HOSTS } from '../hosts/registry.js';
import { GuardError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { exists } from '../workspace/files.js';
import type { Plan } from './plan.js';

export function namedHosts(names: string[]): WiredHost[] {
  const wanted = names.flatMap((name) => name.split(',')).map((name) => name.trim().toLowerCase());
  const known = WIRED_HOSTS.map((host) => host.name);
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new GuardError(
      'usage',
      `There is no installer for "${oneLine(unknown)}". Known hosts: ${known.join(', ')}.`,
    );
  }
  return WIRED_HOSTS.filter((host) => wanted.includes(host.name));
}

/** The hosts that were wired before, and those whose files or folders are in the target. */
export function detectedHosts({ target, receipt }: Plan): WiredHost[] {
  // After the first `init`, a Markdown file is no sign of a client: `init` may have made it for another.
  const counts = (sign: string): boolean => receipt.hosts.length === 0 || !sign.endsWith('.md');
  return WIRED_HOSTS.filter(({ name, wiring }) => {
    const signs = target.scope === 'user' ? wiring.userSigns : wiring.signs;
    return (
      receipt.hosts.includes(name) || signs.some((sign) => counts(sign) && exists(target.locate(name, sign)))
    );
  });
}
