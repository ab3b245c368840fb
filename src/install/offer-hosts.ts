import type { Guard } from '../agents/guard.js';
import type { WiredHost } from '../hosts/host.js';
import { CLIENTS, titlesOf, WIRED_HOSTS } from '../hosts/registry.js';
import { detectedHosts, namedHosts } from './choose-hosts.js';
import { usesPlugin, wiredItems } from './inspect.js';
import { Plan } from './plan.js';
import { ProgramSearch } from './programs.js';
import { type InstallTarget, userTarget } from './target.js';

export type HostOffer = (client: { name: string; title: string }) => boolean | Promise<boolean>;

interface Choice {
  hosts: WiredHost[];
  /** Nothing showed which client is in use, so the first was chosen. */
  isGuess: boolean;
  /** On the PATH, and left unwired. */
  unwired: WiredHost[];
}

/** The hosts for `init` to wire: those named, or else those detected and those on the PATH that the person accepts. */
export async function chooseHosts(
  guard: Guard,
  target: InstallTarget,
  { hosts: names, offerHost }: { hosts?: string[]; offerHost?: HostOffer },
): Promise<Choice> {
  if (names?.length) return { hosts: namedHosts(names), isGuess: false, unwired: [] };
  const chosen = new Set(detectedHosts(new Plan(target)));
  const installed = installedHosts(guard);
  const first = WIRED_HOSTS[0] as WiredHost;
  // It is wired even if every offer is declined, so it is not offered.
  if (chosen.size === 0 && installed.includes(first)) chosen.add(first);

  const unwired: WiredHost[] = [];
  for (const host of installed) {
    if (chosen.has(host) || isWiredForUser(guard, host) || usesPlugin(host, [target])) continue;
    if ((await offerHost?.({ name: host.name, title: titlesOf([host]) })) === true) chosen.add(host);
    else unwired.push(host);
  }
  const hosts = WIRED_HOSTS.filter((host) => chosen.has(host));
  return { hosts: hosts.length > 0 ? hosts : [first], isGuess: hosts.length === 0, unwired };
}

function installedHosts({ workspace, env }: Guard): WiredHost[] {
  const search = new ProgramSearch(workspace, env);
  const found = CLIENTS.filter(({ program }) => program && search.find(program).length > 0);
  return WIRED_HOSTS.filter((host) => found.some(({ name }) => name === host.name));
}

function isWiredForUser({ env }: Guard, host: WiredHost): boolean {
  const user = userTarget(env);
  return wiredItems(new Plan(user), host).length > 0 || usesPlugin(host, [user]);
}
