import path from 'node:path';
import type { WiredHost } from '../../hosts/host.js';
import { WIRED_HOSTS } from '../../hosts/registry.js';
import type { Environment } from '../../lib/environment.js';
import { parseObject } from '../../lib/json.js';
import { oneLine } from '../../lib/text.js';
import { exists } from '../../workspace/files.js';
import { programOnPath } from '../../workspace/programs.js';
import { detectedHosts } from '../choose-hosts.js';
import { settingOf } from '../edit/settings.js';
import { hookLine, startEventOf } from '../hook-line.js';
import { conflictingFiles } from '../items/own-files.js';
import { Plan, type Step } from '../plan.js';
import { digestOf } from '../receipt.js';
import { addShims } from '../shims.js';
import { hookFiles, type InstallTarget, initCommand, nameIn } from '../target.js';
import { addItem, isPersonal, isWired, itemsOf, usesPlugin, wiredFiles } from '../wiring.js';
import { type InstallFinding, isOfThisVersion, versionMismatch } from './wiring-version.js';

export type { InstallFinding };

const PROBE_TIMEOUT_MS = 30_000;

/** A workspace that shows no sign of any client may well be driven by scripts alone, and has no finding. */
export async function inspectTargets(
  project: InstallTarget,
  user: InstallTarget,
  env: Environment,
): Promise<InstallFinding[]> {
  const plans = [new Plan(project), new Plan(user)] as const;
  const findings: InstallFinding[] = [];
  for (const plan of plans) {
    const inspection = inspectTarget(plan);
    findings.push(...inspection.findings);
    for (const host of inspection.sound)
      findings.push(...(await probe(plan.target, host, project.base, env)));
  }
  const wired = WIRED_HOSTS.filter((host) => plans.some((plan) => isWired(plan, host)));
  const expected =
    wired.length > 0 ? plans[0].receipt.hosts : detectedHosts(plans[0]).map((host) => host.name);
  for (const host of WIRED_HOSTS) {
    if (wired.includes(host)) findings.push(...plans.flatMap((plan) => hooksOffFindings(plan, host)));
    else if (expected.includes(host.name) && !plans.some((plan) => usesPlugin(plan, host))) {
      const message = `No hooks are installed for ${host.name}, so its agents are not guarded.`;
      findings.push({ code: 'hooks-missing', message, remedy: `Run: ${initCommand(project, host)}` });
    }
  }
  return findings;
}

/** For `status`, which runs no hook line and has a check of its own for missing files. */
export function staleWiring(target: InstallTarget): InstallFinding[] {
  const plan = new Plan(target);
  return [
    ...WIRED_HOSTS.flatMap((host) => (isWired(plan, host) ? hooksOffFindings(plan, host) : [])),
    ...inspectTarget(plan).findings.filter(({ code }) => code !== 'hooks-missing'),
  ];
}

/** The wired clients whose files are sound, and what is wrong with the others' files. */
function inspectTarget(plan: Plan): { sound: WiredHost[]; findings: InstallFinding[] } {
  const sound: WiredHost[] = [];
  const findings: InstallFinding[] = [];
  const stale = new Map<WiredHost, string>();
  for (const host of WIRED_HOSTS.filter((known) => isWired(plan, known))) {
    const result = inspectFiles(plan.target, host) ?? inspectEdited(plan, host);
    if (!result) sound.push(host);
    else if ('staleFiles' in result) stale.set(host, result.staleFiles);
    else findings.push(result);
  }
  // One finding covers all stale clients. It names files only for a single client, since an upgrade would list them
  // all.
  const files = stale.size === 1 ? [...stale.values()].join() : undefined;
  if (stale.size > 0) findings.push(versionMismatch(plan, [...stale.keys()], files));
  return { sound, findings };
}

/** Settings with which the client runs no hook, wherever the hooks are installed. */
function hooksOffFindings(plan: Plan, host: WiredHost): InstallFinding[] {
  const isUser = plan.target.scope === 'user';
  return hookFiles(plan.target, host).flatMap((file) =>
    (host.wiring.hooksOffSettings ?? []).flatMap(({ keys, userOnly }) => {
      if ((userOnly && !isUser) || !plan.attempt(file, () => settingOf(plan.textOf(file), keys))) return [];
      const message = `${isUser ? file : nameIn(plan.target, file)} sets ${keys.join('.')}, so ${host.name} runs no hook.`;
      return { code: 'hooks-not-firing', message, remedy: 'Remove that setting.' };
    }),
  );
}

/** The wiring is outdated if `init` would change it. Optional parts that a person has removed do not count. */
function inspectFiles(
  target: InstallTarget,
  host: WiredHost,
): InstallFinding | { staleFiles: string } | undefined {
  const plan = new Plan(target);
  const init = initCommand(target, host);
  addShims(plan);
  for (const item of itemsOf(plan, host)) {
    const holdsOurs = plan.textOf(item.file).includes('session-guard');
    if (holdsOurs || (item.kind !== 'section' && !isPersonal(item.file))) addItem(plan, host, item);
  }
  const unfit = plan.leftAlone.find(({ cause }) => cause === 'unfit');
  if (unfit) {
    const message = `${unfit.path} ${unfit.reason}.`;
    return { code: 'hooks-not-firing', message, remedy: `Fix it, then run: ${init}` };
  }
  const names = (steps: Step[]): string => steps.map(({ file }) => nameIn(target, file)).join(', ');
  const missing = names(plan.steps.filter(({ file }) => !exists(file)));
  // Another version may well have had other files.
  if (missing && (isOfThisVersion(plan) || !exists(path.join(target.hooks, 'run.sh')))) {
    return {
      code: 'hooks-missing',
      message: `The hooks of ${host.name} lack ${missing}.`,
      remedy: `Run: ${init}`,
    };
  }
  return plan.steps.length > 0 ? { staleFiles: names(plan.steps) } : undefined;
}

/**
 * `init` leaves a plugin alone once a person or a formatter has edited it, so only the receipt shows whether it is
 * outdated.
 */
function inspectEdited(plan: Plan, host: WiredHost): InstallFinding | undefined {
  for (const item of itemsOf(plan, host)) {
    if (item.kind !== 'file' || !wiredFiles(plan, host).includes(item.file)) continue;
    const name = nameIn(plan.target, item.file);
    const written = plan.receipt.written[name];
    if (written !== undefined && written !== digestOf(item.text) && conflictingFiles(plan, item).length > 0)
      return versionMismatch(plan, [host], `${name}, which has been edited`, ' --replace');
  }
  return undefined;
}

/** Runs the hook line as the client would. That is safe: the line and the shim were just found to be ours. */
async function probe(
  target: InstallTarget,
  host: WiredHost,
  cwd: string,
  env: Environment,
): Promise<InstallFinding[]> {
  const { spawnSync } = await import('node:child_process');
  const { launchVariable } = host.wiring;
  const { command, nodeScript } = hookLine(host, target.scope);
  const failure = (fault: string, remedy: string): InstallFinding[] => [
    { code: 'hooks-not-firing', message: `The hook line of ${host.name} ${fault}`, remedy },
  ];
  const sh = process.platform === 'win32' ? undefined : programOnPath('sh', env);
  // Without `sh`, every line comes down to one script, run by the Node on the PATH.
  const program = sh ?? programOnPath('node', env);
  if (!program)
    return failure(
      'needs Node, which is not on the PATH.',
      `Add ${path.dirname(process.execPath)} to the PATH.`,
    );
  const { stdout, stderr, error } = spawnSync(program, sh ? ['-c', command] : ['-e', nodeScript], {
    cwd,
    env: { ...env, ...(launchVariable && { [launchVariable]: cwd }), SESSION_GUARD_PROBE: '1' },
    input: JSON.stringify({ hook_event_name: startEventOf(host), cwd }),
    encoding: 'utf8',
    timeout: PROBE_TIMEOUT_MS,
  });
  const answer = parseObject(stdout ?? '');
  if (answer?.sessionGuardProbe === host.name) return [];
  const said = String(answer?.systemMessage ?? (stderr || stdout || error?.message || 'no answer'));
  return failure(`does not reach the guard: ${oneLine(said, 300)}`, `Run: ${initCommand(target, host)}`);
}
