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
import { hookLines } from '../hook-line.js';
import { conflictingFiles } from '../items/own-files.js';
import { Plan } from '../plan.js';
import { digestOf } from '../receipt.js';
import { addShims } from '../shims.js';
import { type InstallTarget, initCommand, nameIn } from '../target.js';
import { addItem, isPersonal, itemsOf, textOf, usesPlugin, wiredItems } from '../wiring.js';
import { ageFinding, isOfThisVersion } from './wiring-version.js';

export interface InstallFinding {
  code: 'hooks-missing' | 'hooks-outdated' | 'hooks-newer' | 'hooks-not-firing';
  message: string;
  remedy: string;
}

const PROBE_TIMEOUT_MS = 30_000;

/** A workspace that shows no sign of any client may well be driven by scripts alone, and has no finding. */
export async function inspectTargets(
  project: InstallTarget,
  user: InstallTarget,
  env: Environment,
): Promise<InstallFinding[]> {
  const targets = [project, user];
  const findings: InstallFinding[] = [];
  const wired = new Set<WiredHost>();
  for (const target of targets) {
    const { hosts, sound, findings: inFiles } = inspectTarget(target);
    findings.push(...inFiles);
    for (const host of hosts) wired.add(host);
    for (const host of sound) {
      const finding = await probe(target, host, project.base, env);
      if (finding) findings.push(finding);
    }
  }
  const reader = new Plan(project);
  const expected = wired.size > 0 ? reader.receipt.hosts : detectedHosts(reader).map((host) => host.name);
  for (const host of WIRED_HOSTS) {
    if (wired.has(host)) findings.push(...hooksOffFindings(host, targets));
    else if (expected.includes(host.name) && !usesPlugin(host, targets)) {
      const message = `No hooks are installed for ${host.name}, so its agents are not guarded.`;
      findings.push({ code: 'hooks-missing', message, remedy: `Run: ${initCommand(project, host)}` });
    }
  }
  return findings;
}

/** For `status`, which runs no hook line and has a check of its own for missing files. */
export function staleWiring(target: InstallTarget): InstallFinding[] {
  const { hosts, findings } = inspectTarget(target);
  return [
    ...hosts.flatMap((host) => hooksOffFindings(host, [target])),
    ...findings.filter(({ code }) => code !== 'hooks-missing'),
  ];
}

/** The hosts that are wired, those of them whose files are sound, and what is wrong with the others' files. */
function inspectTarget(target: InstallTarget): {
  hosts: WiredHost[];
  sound: WiredHost[];
  findings: InstallFinding[];
} {
  const plan = new Plan(target);
  const hosts = WIRED_HOSTS.filter((host) => wiredItems(plan, host).length > 0);
  const sound: WiredHost[] = [];
  const findings: InstallFinding[] = [];
  const stale = new Map<WiredHost, string>();
  for (const host of hosts) {
    const result = inspectFiles(target, host) ?? inspectEdited(target, host);
    if (!result) sound.push(host);
    else if ('staleFiles' in result) stale.set(host, result.staleFiles);
    else findings.push(result);
  }
  // One notice covers them all. After an upgrade it would have to list every file, so it names only a lone host's.
  const files = stale.size === 1 ? [...stale.values()].join() : undefined;
  if (stale.size > 0)
    findings.push(ageFinding(plan, [...stale.keys()], initCommand(target, ...stale.keys()), files));
  return { hosts, sound, findings };
}

/** Settings with which the client runs no hook, wherever the hooks are installed. */
function hooksOffFindings(host: WiredHost, targets: InstallTarget[]): InstallFinding[] {
  const findings: InstallFinding[] = [];
  for (const plan of targets.map((target) => new Plan(target))) {
    const { hooksOffSettings = [] } = host.wiring.lookup;
    const settings = hooksOffSettings.filter(({ userOnly }) => !userOnly || plan.target.scope === 'user');
    for (const item of itemsOf(plan, host).filter(({ kind }) => kind === 'hooks')) {
      const text = textOf(plan, host, item);
      for (const { keys } of settings) {
        if (!plan.attempt(item.file, () => text && settingOf(text, ...keys))) continue;
        const file = plan.target.scope === 'user' ? plan.target.locate(host.name, item.file) : item.file;
        const message = `${file} sets ${keys.join('.')}, so ${host.name} runs no hook.`;
        findings.push({ code: 'hooks-not-firing', message, remedy: 'Remove that setting.' });
      }
    }
  }
  return findings;
}

/** The wiring is outdated if `init` would change it. Optional parts that a person has removed do not count. */
function inspectFiles(
  target: InstallTarget,
  host: WiredHost,
): InstallFinding | { staleFiles: string } | undefined {
  const plan = new Plan(target);
  const remedy = `Run: ${initCommand(target, host)}`;
  addShims(plan);
  for (const item of itemsOf(plan, host)) {
    const text = textOf(plan, host, item);
    const optional = item.kind === 'section' || isPersonal(item);
    if (!optional || text.includes('session-guard')) addItem(plan, host, item);
  }
  const unfit = plan.leftAlone.find(({ cause }) => cause === 'unfit');
  if (unfit) {
    const message = `${unfit.path} ${unfit.reason}.`;
    return { code: 'hooks-not-firing', message, remedy: `Fix it, then run: ${initCommand(target, host)}` };
  }
  const names = (files: { file: string }[]): string =>
    files.map(({ file }) => nameIn(target, file)).join(', ');
  const missing = plan.steps.filter(({ file }) => !exists(file));
  // Another version may well have had other files.
  const lacksOwnFile = isOfThisVersion(plan) || !exists(path.join(target.hooks, 'run.sh'));
  if (missing.length > 0 && lacksOwnFile) {
    return { code: 'hooks-missing', message: `The hooks of ${host.name} lack ${names(missing)}.`, remedy };
  }
  return plan.steps.length > 0 ? { staleFiles: names(plan.steps) } : undefined;
}

/** `init` leaves a plugin that a person or a formatter has edited, so only the receipt shows which version's it was. */
function inspectEdited(target: InstallTarget, host: WiredHost): InstallFinding | undefined {
  const plan = new Plan(target);
  const old = wiredItems(plan, host).find((item) => {
    if (item.kind !== 'file' || conflictingFiles(plan, host.name, item).length === 0) return false;
    const written = plan.receipt.written[nameIn(target, target.locate(host.name, item.file))];
    return written !== undefined && written !== digestOf(item.text);
  });
  return (
    old &&
    ageFinding(plan, [host], `${initCommand(target, host)} --replace`, `${old.file}, which has been edited`)
  );
}

/** Runs the hook line as the client would. That is safe: the line and the shim were just found to be ours. */
async function probe(
  target: InstallTarget,
  host: WiredHost,
  cwd: string,
  env: Environment,
): Promise<InstallFinding | undefined> {
  const { spawnSync } = await import('node:child_process');
  const { launchVariable, startEvent = 'SessionStart' } = host.wiring.lookup;
  const { hookLine, windows } = hookLines(host, target.scope);
  const sh = process.platform === 'win32' ? undefined : programOnPath('sh', env);
  // Without `sh`, every line comes down to one script, run by the Node on the PATH.
  const program = sh ?? programOnPath('node', env);
  if (!program) {
    const message = `The hook line of ${host.name} needs Node, which is not on the PATH.`;
    return {
      code: 'hooks-not-firing',
      message,
      remedy: `Add ${path.dirname(process.execPath)} to the PATH.`,
    };
  }
  const { stdout, stderr, error } = spawnSync(program, sh ? ['-c', hookLine] : ['-e', windows.nodeScript], {
    cwd,
    env: { ...env, ...(launchVariable && { [launchVariable]: cwd }), SESSION_GUARD_PROBE: '1' },
    input: JSON.stringify({ hook_event_name: startEvent, cwd }),
    encoding: 'utf8',
    timeout: PROBE_TIMEOUT_MS,
  });
  const answer = parseObject(stdout ?? '');
  if (answer?.sessionGuardProbe === host.name) return undefined;
  const said = oneLine(
    String(answer?.systemMessage ?? (stderr || stdout || error?.message || 'no answer')),
    300,
  );
  return {
    code: 'hooks-not-firing',
    message: `The hook line of ${host.name} does not reach the guard: ${said}`,
    remedy: `Run: ${initCommand(target, host)}`,
  };
}
