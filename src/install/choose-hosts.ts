import type { Guard } from '../agents/guard.js';
import type { WiredHost } from '../hosts/host.js';
import { WIRED_HOSTS } from '../hosts/registry.js';
import { GuardError } from '../lib/errors.js';
import { oneLine } from '../lib/text.js';
import { exists } from '../workspace/files.js';
import { ProgramSearch } from './checks/programs.js';
import { Plan } from './plan.js';
import { type InstallTarget, userTarget } from './target.js';
import { isWired, usesPlugin } from './wiring.js';

export type HostOffer = (client: { name: string; title: string }) => boolean | Promise<boolean>;

interface Choice {
  hosts: WiredHost[];
  /** Nothing showed which client is in use, so the first was chosen. */
  isGuess: boolean;
  /** On the PATH, and left unwired. */
  unwired: WiredHost[];
}

/** The clients for `init` to wire: those named, or else those detected and those on the PATH that the person accepts. */
export async function chooseHosts(
  guard: Guard,
  target: InstallTarget,
  { hosts: names, offerHost }: { hosts?: string[]; offerHost?: HostOffer },
): Promise<Choice> {
  if (names?.length) return { hosts: namedHosts(names), isGuess: false, unwired: [] };
  const chosen = new Set(detectedHosts(new Plan(target)));
  const search = new ProgramSearch(guard.workspace, guard.env);
  const installed = WIRED_HOSTS.filter(({ program }) => search.find(program).length > 0);
  const first = WIRED_HOSTS[0] as WiredHost;
  // The default client is wired even if every offer is declined, so there is no point in offering it.
  if (chosen.size === 0 && installed.includes(first)) chosen.add(first);

  const unwired: WiredHost[] = [];
  for (const host of installed) {
    if (chosen.has(host) || usesPlugin(new Plan(target), host)) continue;
    const user = new Plan(userTarget(guard.env));
    if (isWired(user, host) || usesPlugin(user, host)) continue;
    if ((await offerHost?.({ name: host.name, title: host.title })) === true) chosen.add(host);
    else unwired.push(host);
  }
  const hosts = WIRED_HOSTS.filter((host) => chosen.has(host));
  return { hosts: hosts.length > 0 ? hosts : [first], isGuess: hosts.length === 0, unwired };
}

function namedHosts(names: string[]): WiredHost[] {
  const wanted = names.flatMap((name) => name.split(',')).map((name) => name.trim().toLowerCase());
  const known = WIRED_HOSTS.map((host) => host.name);
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    const message = `There is no installer for "${oneLine(unknown)}". Known hosts: ${known.join(', ')}.`;
    throw new GuardError('usage', message);
  }
  return WIRED_HOSTS.filter((host) => wanted.includes(host.name));
}

/** The clients that were wired before, and those whose files or folders are in the target. */
export function detectedHosts({ target, receipt }: Plan): WiredHost[] {
  // After the first `init`, a Markdown file is no sign of a client: `init` may have made it for another.
  const counts = (sign: string): boolean => receipt.hosts.length === 0 || !sign.endsWith('.md');
  const hasSign = (host: WiredHost): boolean =>
    host.wiring.signs[target.scope].some((sign) => counts(sign) && exists(target.locate(host, sign)));
  return WIRED_HOSTS.filter((host) => receipt.hosts.includes(host.name) || hasSign(host));
}
