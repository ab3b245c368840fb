// Clients that go unguarded although nothing is wrong with the files that `init` wrote.
import fs from 'node:fs';
import type { Guard } from '../../agents/guard.js';
import type { WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import { errnoOf, ignoringErrors } from '../../lib/errors.js';
import { quoted } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import { areHooksOff } from '../../workspace/hooks-off.js';
import { InputTracker } from '../../workspace/input-tracker.js';
import { isGuarded } from '../../workspace/workspace.js';
import { Plan } from '../plan.js';
import { hookFiles, type InstallTarget, initCommand, targetsOf } from '../target.js';
import { itemsOf, usesPlugin, wiredFiles } from '../wiring.js';
import { type AskedVersions, ProgramSearch } from './programs.js';
import { judgeVersion } from './rules.js';
import { UnguardedSearch } from './unguarded.js';
import { unjudgedCalls } from './unjudged.js';

export interface ClientFinding {
  code: 'client-unsupported' | 'client-unheard';
  message: string;
  remedy: string;
}

/** How a client is wired in one scope. */
interface Wiring {
  host: WiredHost;
  target: InstallTarget;
  /** When its files were written, or later. */
  at: number;
}

/** It changes nothing. Given its last `asked` as `earlier`, it runs no program that is unchanged. */
export function inspectClients(
  guard: Guard,
  inputTracker = new InputTracker(guard.env),
  earlier: AskedVersions = {},
): { findings: ClientFinding[]; asked: AskedVersions } {
  const { workspace } = guard;
  const findings: ClientFinding[] = [];
  const asked: AskedVersions = {};
  const plans = isGuarded(workspace.root)
    ? targetsOf(workspace, inputTracker.env).map((target) => new Plan(target))
    : [];
  const wirings = WIRED_HOSTS.flatMap((host) => plans.flatMap((plan) => wiringIn(plan, host, inputTracker)));
  if (wirings.length === 0) return { findings, asked };

  const ago = (time: number): string => `${formatDuration(guard.now().getTime() - time)} ago`;
  const programs = new ProgramSearch(workspace, guard.env, inputTracker);
  const search = canHooksWriteState(guard) ? new UnguardedSearch(guard, inputTracker) : undefined;
  // A bad config has a finding of its own.
  const recovery = ignoringErrors(() => guard.config.history)
    ? ' `session-guard history sync` recovers what was said.'
    : '';
  for (const client of WIRED_HOSTS) {
    const own = wirings.filter(({ host }) => host === client);
    const [wiring] = own;
    const unserved = wiring
      ? programs
          .versionsOf(client.program, earlier, asked)
          .flatMap((version) => versionFindings(wiring, version))
      : [];
    findings.push(...unserved);
    const wiredAt = wiring ? Math.max(...own.map(({ at }) => at)) : Math.min(...wirings.map(({ at }) => at));
    const unheard = search?.find(client, wiredAt);
    if (!unheard) continue;
    const [cause, remedy] = wiring
      ? ['no hook reached the guard', unserved[0]?.remedy ?? client.program.whenSilent]
      : ['it is not wired', `Run \`session-guard init --host ${client.name}\`.`];
    const message = `${client.title} held a conversation here ${ago(unheard.began)}, unguarded: ${cause}.`;
    findings.push({ code: 'client-unheard', message, remedy: remedy + recovery });
  }
  for (const { title, tool, at } of unjudgedCalls(guard, inputTracker)) {
    findings.push({
      code: 'client-unsupported',
      message: `${title}, or a client that runs its hooks, called ${quoted(tool, 80)} ${ago(at)}. The guard cannot judge that tool, so the call passed unchecked.`,
      remedy: 'Upgrade that client and session-guard. Until then, commit your work before the client runs.',
    });
  }
  return { findings, asked };
}

function wiringIn(plan: Plan, host: WiredHost, inputTracker: InputTracker): Wiring[] {
  const { target } = plan;
  const times = new Map(itemsOf(plan, host).map(({ file }) => [file, inputTracker.note(file)?.mtimeMs]));
  let files = wiredFiles(plan, host);
  if (files.length === 0 && usesPlugin(plan, host)) files = hookFiles(target, host);
  // The oldest, since a client rewrites its personal settings whenever a permission is granted.
  const at = Math.min(...files.flatMap((file) => times.get(file) ?? []));
  return files.length > 0 ? [{ host, target, at }] : [];
}

function versionFindings({ host, target }: Wiring, version: string): ClientFinding[] {
  const { title, program } = host;
  const judgement = judgeVersion(program, version);
  if (judgement === 'served') return [];
  const isOld = judgement === 'too-old';
  const fault = isOld ? 'too old for the hooks' : 'a major version that this session-guard does not know';
  const remedy = isOld
    ? `Upgrade ${title} to ${program.oldest} or later.`
    : `Upgrade session-guard and run \`${initCommand(target, host)}\`, or go back to version ${program.newestMajor} of ${title}.`;
  return [
    {
      code: 'client-unsupported',
      message: `${title} ${version} is ${fault}, so it may not be guarded.`,
      remedy,
    },
  ];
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
