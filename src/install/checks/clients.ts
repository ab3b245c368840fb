// Clients that go unguarded although nothing is wrong with the files that `init` wrote.
import fs from 'node:fs';
import type { Guard } from '../../agents/guard.js';
import type { WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import { errnoOf } from '../../lib/errors.js';
import { quoted } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import { Consulted } from '../../workspace/consulted.js';
import { areHooksOff } from '../../workspace/hooks-off.js';
import { isGuarded } from '../../workspace/workspace.js';
import { Plan } from '../plan.js';
import { type InstallTarget, initCommand, targetsOf } from '../target.js';
import { itemsOf, usesPlugin, wiredItems } from '../wiring.js';
import { type AskedVersions, ProgramSearch } from './programs.js';
import { judgeVersion } from './rules.js';
import { UnguardedSearch } from './unguarded.js';
import { unjudgedCalls } from './unjudged.js';

export interface ClientFinding {
  code: 'client-unsupported' | 'client-unheard';
  message: string;
  remedy: string;
}

export interface ClientInspection {
  findings: ClientFinding[];
  /** To pass to the next inspection, which then runs no program that is unchanged. */
  asked: AskedVersions;
}

/** How a client is wired in one scope. */
interface Wiring {
  target: InstallTarget;
  /** When its files were written, or later. */
  at: number;
}

/** It changes nothing. A workspace in which no client is wired has no finding. */
export function inspectClients(
  guard: Guard,
  consulted = new Consulted(guard.env),
  earlier: AskedVersions = {},
): ClientInspection {
  const { workspace } = guard;
  const inspection: ClientInspection = { findings: [], asked: {} };
  if (!isGuarded(workspace.root)) return inspection;
  const plans = targetsOf(workspace, consulted.env).map((target) => new Plan(target));
  const wired = new Map(
    WIRED_HOSTS.map((host) => [host, plans.flatMap((plan) => wiringIn(plan, host, consulted))]),
  );
  const times = [...wired.values()].flat().map(({ at }) => at);
  if (times.length === 0) return inspection;

  const programs = new ProgramSearch(workspace, guard.env, consulted);
  const search = canHooksWriteState(guard) ? new UnguardedSearch(guard, consulted) : undefined;
  for (const [client, wirings] of wired) {
    const { program } = client;
    const versions = (wirings.length > 0 ? programs.find(program) : []).flatMap(
      (installed) => installed.version ?? programs.askVersion(installed, earlier, inspection.asked) ?? [],
    );
    const unserved = [...new Set(versions)].flatMap(
      (version) => versionFinding(client, version, wirings[0] as Wiring) ?? [],
    );
    inspection.findings.push(...unserved);
    const wiredAt = wirings.length > 0 ? Math.max(...wirings.map(({ at }) => at)) : Math.min(...times);
    const unheard = search?.find(client, wiredAt);
    if (!unheard) continue;
    const ago = formatDuration(guard.now().getTime() - unheard.began);
    const cause = wirings.length > 0 ? 'no hook reached the guard' : 'it is not wired';
    const remedy =
      wirings.length > 0
        ? (unserved[0]?.remedy ?? program.whenSilent)
        : `Run \`session-guard init --host ${client.name}\`.`;
    inspection.findings.push({
      code: 'client-unheard',
      message: `${client.title} held a conversation here ${ago} ago, unguarded: ${cause}.`,
      remedy: recordsHistory(guard)
        ? `${remedy} \`session-guard history sync\` recovers what was said.`
        : remedy,
    });
  }
  for (const { title, tool, at } of unjudgedCalls(guard, consulted)) {
    const ago = formatDuration(guard.now().getTime() - at);
    inspection.findings.push({
      code: 'client-unsupported',
      message: `${title}, or a client that runs its hooks, called ${quoted(tool, 80)} ${ago} ago. The guard cannot judge that tool, so the call passed unchecked.`,
      remedy: 'Upgrade session-guard. Until then, commit your work before that client runs.',
    });
  }
  return inspection;
}

function wiringIn(plan: Plan, host: WiredHost, consulted: Consulted): Wiring[] {
  const { target } = plan;
  const all = itemsOf(plan, host);
  const times = new Map(
    all.map(({ file }) => [file, consulted.note(target.locate(host.name, file))?.mtimeMs]),
  );
  let items = wiredItems(plan, host);
  if (items.length === 0 && usesPlugin(host, [target])) items = all.filter(({ kind }) => kind === 'hooks');
  // The oldest, since a client rewrites its personal settings whenever a permission is granted.
  const at = Math.min(...items.flatMap(({ file }) => times.get(file) ?? []));
  return items.length > 0 ? [{ target, at }] : [];
}

function versionFinding(client: WiredHost, version: string, { target }: Wiring): ClientFinding | undefined {
  const { title, program } = client;
  const judgement = judgeVersion(program, version);
  if (judgement === 'served') return undefined;
  const [fault, remedy] =
    judgement === 'too-old'
      ? ['is too old for the hooks', `Upgrade ${title} to ${program.oldest} or later.`]
      : [
          'is a major version that this session-guard does not know',
          `Upgrade session-guard and run \`${initCommand(target, client)}\`, or go back to version ${program.newestMajor} of ${title}.`,
        ];
  return {
    code: 'client-unsupported',
    message: `${title} ${version} ${fault}, so it may not be guarded.`,
    remedy,
  };
}

/** While the hooks are paused, or cannot write their state, no agent is recorded, so a missing record proves nothing. */
function canHooksWriteState({ workspace }: Guard): boolean {
  if (areHooksOff(workspace)) return false;
  try {
    fs.accessSync(workspace.state, fs.constants.W_OK);
    return true;
  } catch (error) {
    return errnoOf(error) === 'ENOENT';
  }
}

function recordsHistory(guard: Guard): boolean {
  try {
    return guard.config.history;
  } catch {
    // A bad config has a finding of its own.
    return false;
  }
}
