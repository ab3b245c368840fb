import type { Guard } from '../agents/guard.js';
import { removeHookCopies } from '../changes/commit/hooks.js';
import { locateRecord } from '../changes/store/location.js';
import { dropSharingAnswer, saveSharingAnswer, sharingAnswer } from '../history/sharing.js';
import type { Scope, WiredHost } from '../hosts/host.js';
import { STATUS_LINE_HOSTS, titlesOf, WIRED_HOSTS } from '../hosts/registry.js';
import { GuardError } from '../lib/errors.js';
import { prettyJson } from '../lib/json.js';
import { stopServer } from '../server/control.js';
import { requireAdministrator } from '../sessions/active.js';
import { noteMainCheckout } from '../workspace/git/worktree.js';
import { areHooksOff, setHooksOff } from '../workspace/hooks-off.js';
import { applyPlan } from './apply.js';
import { inspectTargets } from './checks/installed-files.js';
import { ProgramSearch } from './checks/programs.js';
import { type InstallFinding, stampVersion } from './checks/wiring-version.js';
import { chooseHosts, type HostOffer } from './choose-hosts.js';
import { COMMIT_ADVICE, hasUncommittedShim } from './in-git.js';
import { addMcpServer, removeMcpServer } from './items/mcp-server.js';
import { conflictingFiles } from './items/own-files.js';
import { addStatusLine, existingStatusLine, removeStatusLine } from './items/status-line.js';
import { type LeftAlone, Plan, type Step } from './plan.js';
import { type PrivateData, privateDataOf } from './private-data.js';
import { receiptFile } from './receipt.js';
import { addRuntime, addShims, removeRuntime, removeShims } from './shims.js';
import { type InstallTarget, initCommand, nameIn, projectTarget, userTarget } from './target.js';
import { addItem, commandsOf, itemsOf, removeItem } from './wiring.js';

export interface UninstallOptions {
  /** The home folder's settings, in place of the workspace's. */
  user?: boolean;
  /** Report the plan and write nothing. */
  dryRun?: boolean;
}

export interface InitOptions extends UninstallOptions {
  /** By default those that were wired before or show signs of use, and failing those Claude Code. */
  hosts?: string[];
  /** Without `hosts`, asked about each unwired client on the PATH. True wires it too. */
  offerHost?: HostOffer;
  /** Move a person's own commands and skills of the same names to backups, and put ours in their place. */
  replace?: boolean;
  /** Whether to give Claude Code our status line. A function is called only if it has none. */
  statusLine?: boolean | (() => Promise<boolean>);
  /** Also register the MCP server with each of the clients. */
  mcp?: boolean;
  /** Whether agents may read what was said in other clients. A function is asked once, when two clients are wired. */
  shareConversations?: boolean | (() => Promise<boolean>);
}

export type InstallChange =
  { action: 'create' | 'update' | 'remove'; path: string } | { action: 'move'; path: string; to: string };

export interface InstallReport {
  scope: Scope;
  /** What the paths are relative to: the workspace, or the home folder. */
  base: string;
  dryRun: boolean;
  changes: InstallChange[];
  leftAlone: LeftAlone[];
}

export interface InitReport extends InstallReport {
  hosts: string[];
  /** The clients on the PATH that stay unwired. Empty if the clients were named. */
  unwired: string[];
  /** What the person still has to do or know. */
  notes: string[];
}

export interface UninstallReport extends InstallReport {
  /** What stays of this workspace's private data. */
  privateData: PrivateData[];
}

/** Wires agent clients to the guard. Safe to repeat, and the way to upgrade. */
export async function init(guard: Guard, options: InitOptions = {}): Promise<InitReport> {
  const { replace = false, dryRun = false } = options;
  if (replace) requireAdministrator(guard, "replace a person's commands");
  if (options.shareConversations !== undefined && !dryRun)
    requireAdministrator(guard, 'decide whether conversations are shared between clients');
  const target = targetFor(guard, options);
  // Ask all questions before planning, since the files may change while the person is answering.
  const { hosts, isGuess, unwired } = await chooseHosts(guard, target, options);
  const statusLine = await wantsStatusLine(guard, target, hosts, options);
  const shares = await wantsSharing(guard, target, hosts, options);

  const plan = new Plan(target);
  addShims(plan);
  addRuntime(plan);
  for (const host of hosts)
    for (const item of itemsOf(plan, host, replace)) addItem(plan, host, item, replace);
  if (statusLine) for (const host of hosts) addStatusLine(plan, host, userTarget(guard.env));
  const mcpNotes = options.mcp ? hosts.flatMap((host) => addMcpServer(plan, host)) : [];
  stampVersion(plan);
  addReceipt(plan, hosts);
  if (!dryRun) {
    applyPlan(plan);
    if (shares !== undefined) saveSharingAnswer(guard, target.scope, shares);
    if (!options.user) noteMainCheckout(guard.workspace.root);
  }

  const notes = [...hosts.flatMap((host) => host.wiring.notes(target.scope)), ...mcpNotes];
  if (isGuess)
    notes.unshift(`Found no sign of any client, and chose ${titlesOf(hosts)}. Add others with --host.`);
  for (const host of unwired)
    notes.push(`${host.title} is on your PATH, and is not wired. Run: ${initCommand(target, host)}`);
  if (!options.user) notes.push(...hosts.flatMap((host) => shadowNotes(userTarget(guard.env), host)));
  if (!options.user && hasUncommittedShim(target)) notes.push(COMMIT_ADVICE);
  if (areHooksOff(guard.workspace))
    notes.push('The hooks are paused in this workspace. Run: session-guard on');
  return {
    ...reportOf(plan, dryRun),
    hosts: hosts.map((host) => host.name),
    unwired: unwired.map((host) => host.name),
    notes,
  };
}

/** Takes out all that `init` added and puts back what it displaced. Sessions and the config stay. */
export function uninstall(guard: Guard, options: UninstallOptions = {}): UninstallReport {
  requireAdministrator(guard, 'uninstall the guard');
  const plan = new Plan(targetFor(guard, options));
  for (const host of WIRED_HOSTS) removeMcpServer(plan, host);
  for (const host of WIRED_HOSTS) {
    removeStatusLine(plan, host);
    for (const item of itemsOf(plan, host, true)) removeItem(plan, item);
  }
  // Entries that could not be taken out still need their shim, and the next try needs the receipt.
  if (!plan.leftAlone.some(({ cause }) => cause === 'unfit')) {
    removeShims(plan);
    removeRuntime(plan, guard.workspace);
    plan.write(receiptFile(plan.target), undefined);
  }
  if (!options.dryRun) {
    stopServer(guard.workspace.checkout, guard.env);
    applyPlan(plan);
    removeHookCopies(locateRecord(guard.workspace, guard.env));
    dropSharingAnswer(guard, plan.target.scope);
  }
  const discarded = plan.steps.flatMap(({ kind, file }) => (kind === 'discard' ? file : []));
  const privateData = privateDataOf(guard.workspace, guard.env, discarded);
  return { ...reportOf(plan, options.dryRun ?? false), privateData };
}

/** Hooks that are missing, outdated or not firing. It runs the installed lines, and changes nothing. */
export function inspectInstall(guard: Guard): Promise<InstallFinding[]> {
  // The lines start programs by name, and `npx` puts a folder of the workspace on the PATH.
  const env = { ...guard.env, PATH: new ProgramSearch(guard.workspace, guard.env).path || undefined };
  return inspectTargets(projectTarget(guard.workspace), userTarget(guard.env), env);
}

/** Turns the hooks of this workspace off or on, on this machine only. */
export function pauseHooks(guard: Guard, paused: boolean): void {
  requireAdministrator(guard, `turn the guard's hooks ${paused ? 'off' : 'on'}`);
  setHooksOff(guard.workspace, paused);
  if (paused) stopServer(guard.workspace.checkout, guard.env);
}

/** The receipt is written before the files that it lists, so that an interrupted `init` can be undone too. */
function addReceipt(plan: Plan, hosts: WiredHost[]): void {
  const { receipt, steps, target } = plan;
  receipt.hosts = [...new Set([...receipt.hosts, ...hosts.map((host) => host.name)])].sort();
  const others = steps.splice(0);
  plan.write(receiptFile(target), prettyJson(receipt));
  steps.push(...others);
}

function reportOf({ target, steps, leftAlone }: Plan, dryRun: boolean): InstallReport {
  const changes = steps.map((step) => changeOf(target, step));
  return { scope: target.scope, base: target.base, dryRun, changes, leftAlone };
}

function changeOf(target: InstallTarget, step: Step): InstallChange {
  const path = nameIn(target, step.file);
  if (step.kind === 'move') return { action: 'move', path, to: nameIn(target, step.to) };
  if (step.kind === 'discard' || !step.after) return { action: 'remove', path };
  return { action: step.before ? 'update' : 'create', path };
}

/** A person's own command in the home folder wins over a project's of the same name. */
function shadowNotes(home: InstallTarget, host: WiredHost): string[] {
  return commandsOf(home, host)
    .flatMap((command) => conflictingFiles(new Plan(home), command))
    .map((file) => `Your own ${file} hides the project's command of that name. Rename it to use ours.`);
}

function targetFor(guard: Guard, { user }: UninstallOptions): InstallTarget {
  const [project, home] = [projectTarget(guard.workspace), userTarget(guard.env)];
  if (user) return home;
  if (project.base !== home.base) return project;
  throw new GuardError('usage', `${home.base} is your home folder, whose settings apply to every project.`, {
    hints: ['Run this in a project, or add --user.'],
  });
}

async function wantsStatusLine(
  guard: Guard,
  target: InstallTarget,
  hosts: WiredHost[],
  { statusLine = false }: InitOptions,
): Promise<boolean> {
  const capable = hosts.filter((host) => STATUS_LINE_HOSTS.includes(host));
  if (statusLine === true && capable.length === 0) {
    throw new GuardError('usage', `The status line is for ${titlesOf(STATUS_LINE_HOSTS)}.`, {
      hints: STATUS_LINE_HOSTS.map(({ name }) => `Add --host ${name}.`),
    });
  }
  if (typeof statusLine === 'boolean') return statusLine;
  // Offer it only for newly wired clients, so that a repeated `init` asks nothing.
  const offered = new Plan(target).receipt.hosts;
  const lacksOne = (host: WiredHost): boolean =>
    !offered.includes(host.name) && !existingStatusLine(host, [target, userTarget(guard.env)]);
  return capable.some(lacksOne) && statusLine();
}

/** Undefined if there is no new answer to keep. */
async function wantsSharing(
  guard: Guard,
  target: InstallTarget,
  hosts: WiredHost[],
  { shareConversations }: InitOptions,
): Promise<boolean | undefined> {
  if (typeof shareConversations !== 'function') return shareConversations;
  const wired = new Set([...new Plan(target).receipt.hosts, ...hosts.map(({ name }) => name)]);
  const answer = sharingAnswer(guard, [target.scope, 'user']);
  return wired.size > 1 && answer === undefined ? shareConversations() : undefined;
}
