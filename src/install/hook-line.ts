// The shell lines in the clients' settings. They find the shim with builtins only, and always exit 0: Claude Code
// blocks a call on exit code 2, Gemini CLI on 127 and Copilot CLI on any failure. Editing a line makes Codex ask for
// trust again.
//
// Where the shim is missing, a line is silent. Only the line for a conversation's start event also warns, which keeps
// the many others short.

import type { HostAdapter, PlanOptions, Scope, WiringItem } from '../hosts/host.js';
import { GUARD_DIR, USER_DIR } from '../workspace/layout.js';
import {
  alsoForCmd,
  fixedShimScript,
  forShAndPowerShell,
  type NodeCall,
  nearestShimScript,
  powerShellLine,
  type Warning,
} from './windows-lines.js';

const SHIM = `${GUARD_DIR}/hooks/run.sh`;
const USER_SHIM = `${USER_DIR}/hooks/outer.sh`;
const NODE_SHIM = 'hooks/run.cjs';
const NODE_HOME = '(process.env.HOME??os.homedir())';
const REMEDIES = {
  project: 'Run session-guard init.',
  user: 'Run session-guard init --user.',
  plugin: 'Install the plugin again.',
};

/** Whether `init` wrote this line. A hook that a person wired to one of our commands is not ours to edit. */
export function isOurLine(command: string): boolean {
  return command.includes(SHIM) || command.includes(USER_SHIM);
}

export function hookLine(host: HostAdapter, scope: Scope, warns = true): string {
  return hookLines(host, scope, warns).hookLine;
}

/** Every form of the line that a host's wiring may need. */
export function hookLines(
  host: HostAdapter,
  scope: Scope,
  warns = true,
): Required<Omit<PlanOptions, 'taken'>> {
  const warning = warns ? warningFor(host, scope) : undefined;
  const call = { script: nodeScript(host, scope), warning };
  const powerShell = powerShellLine(call);
  const shLine = scope === 'user' ? outerLine(host, `~/${USER_SHIM}`, warning) : projectLine(host, warning);
  return {
    scope,
    hookLine: inEveryShell(host, shLine, call),
    windows: { powerShell, cmdOrPowerShell: alsoForCmd(powerShell, call), nodeScript: call.script },
  };
}

/** The entries of `quiet`, but for the start event, whose entry is that of `warning`. */
export function warningAtStart<Events extends object>(
  host: HostAdapter,
  quiet: Events,
  warning: Events,
): Events {
  const start = Object.entries(warning).filter(([event]) => event === startEventOf(host));
  return { ...quiet, ...Object.fromEntries(start) };
}

function inEveryShell(host: HostAdapter, line: string, call: NodeCall): string {
  const { windowsShell } = host.wiring?.lookup ?? {};
  if (!windowsShell) return line;
  const shared = forShAndPowerShell(line, call);
  return windowsShell === 'powershell' ? shared : alsoForCmd(shared, call);
}

function projectLine(host: HostAdapter, warning?: Warning): string {
  const search = `until [ -f "$d/$f" ] || [ "$d" = "\${d%/*}" ]; do d=\${d%/*}; done`;
  // Only a worktree whose branch lacks the shim pays for starting git.
  const gitDir = `git -C "${launchFolder(host)}" rev-parse --path-format=absolute --git-common-dir 2>&-`;
  const inMain = host.wiring?.lookup.readsMainCheckout ? `[ -f "$d/$f" ] || d=$(${gitDir})/..; ` : '';
  // The shim needs bash to reach the server, and would otherwise be started twice.
  const shell = 'set sh; [ -x /bin/bash ] && set /bin/bash --posix -p';
  const run = `${inMain}${shell}; [ -f "$d/$f" ] && "$@" "$d/$f" ${host.name}`;
  return `f=${SHIM} d=${launchFolder(host)}; ${search}; ${run} || ${withoutShim(warning)}`;
}

/** The line for a client's plugin. It does nothing if the user's hooks are installed, so that a call is handled once. */
export function pluginLine(host: HostAdapter, warns = true): string {
  const { plugin, lookup } = host.wiring ?? {};
  if (!plugin || !lookup?.home) throw new TypeError(`${host.name} takes no plugin.`);
  const userSettings = `"\${${lookup.home.variable}:-$HOME/${lookup.home.folder}}/${plugin.userSettings}"`;
  const deferToUserHooks = `[ -f ~/${USER_SHIM} ] && grep -qsF ${USER_SHIM} ${userSettings} && exec cat >/dev/null`;
  const warning = warns ? warningFor(host, 'plugin') : undefined;
  const line = outerLine(host, `"$${plugin.rootVariable}/hooks/outer.sh"`, warning);
  const userFolder = `(process.env.${lookup.home.variable}??${NODE_HOME}+'/${lookup.home.folder}')`;
  const args = outerArguments(host, `userSettings:${userFolder}+'/${plugin.userSettings}'`);
  const script = fixedShimScript(`process.env.${plugin.rootVariable}`, NODE_SHIM, args);
  return inEveryShell(host, `${deferToUserHooks}; ${line}`, { script, warning });
}

/** Whether an item is one through which the client calls the guard. */
export function carriesHooks(item: WiringItem): boolean {
  return item.kind === 'hooks' || (item.kind === 'file' && isOurLine(item.text));
}

/** The project's files that would hold its own hooks, as `outer.sh` takes them. */
function projectPlaces(host: HostAdapter): string[] {
  const { launchFolderOnly = [], userHooksAlwaysAct } = host.wiring?.lookup ?? {};
  if (userHooksAlwaysAct) return [];
  return (host.wiring?.plan({ scope: 'project', hookLine: SHIM }) ?? [])
    .filter(carriesHooks)
    .flatMap(({ file }) => (launchFolderOnly.includes(file) ? [file] : [file, `:/${file}`]));
}

function outerLine(host: HostAdapter, script: string, warning?: Warning): string {
  const places = projectPlaces(host);
  const run = `[ -f ${script} ] && ${['sh', script, host.name, `"${launchFolder(host)}"`, ...places].join(' ')}`;
  if (places.length === 0) return `${run} || ${withoutShim(warning)}`;
  // A client's settings are often copied into a container without our script. Do not warn if the project has hooks.
  const top = `$(git -C "${launchFolder(host)}" rev-parse --show-toplevel 2>/dev/null)`;
  const settings = places.map((place) =>
    place.startsWith(':/') ? `"${top}${place.slice(1)}"` : `"${launchFolder(host)}/${place}"`,
  );
  // The brackets keep this line from finding itself, when the client is launched in the home folder.
  const projectHasHooks = `grep -qs '${SHIM.replace('.sh', '[.]sh')}' ${settings.join(' ')} </dev/null`;
  return `${run} || ${withoutShim(warning, projectHasHooks)}`;
}

/** Not a plain `$PWD`: Gemini CLI pastes variables into its settings unquoted, but does not know this form. */
function launchFolder(host: HostAdapter): string {
  const { launchVariable } = host.wiring?.lookup ?? {};
  return launchVariable ? `\${${launchVariable}:-$PWD}` : '${PWD%/}';
}

/** Reads the payload, since a client reports a hook that closes its input early, and exits 0. */
function withoutShim(warning?: Warning, unless?: string): string {
  if (!warning) return 'cat >/dev/null';
  const isOtherEvent = `[ "$(grep -c '"${warning.startEvent}"')" = 0 ]`;
  const warn = `echo '${JSON.stringify({ systemMessage: warning.text })}'`;
  return [isOtherEvent, ...(unless ? [unless] : []), warn].join(' || ');
}

function warningFor(host: HostAdapter, scope: keyof typeof REMEDIES): Warning {
  const text = `session-guard is not guarding: its hook script or Node is missing. ${REMEDIES[scope]}`;
  return { text, startEvent: startEventOf(host) };
}

function startEventOf(host: HostAdapter): string {
  return host.wiring?.lookup.startEvent ?? 'SessionStart';
}

function nodeScript(host: HostAdapter, scope: Scope): string {
  return scope === 'user'
    ? fixedShimScript(NODE_HOME, `${USER_DIR}/${NODE_SHIM}`, outerArguments(host))
    : nearestShimScript(nodeLaunchFolder(host), `${GUARD_DIR}/${NODE_SHIM}`, `'${host.name}'`);
}

/** The arguments of `run` in `run.cjs`, for hooks that are installed outside the workspace. */
function outerArguments(host: HostAdapter, ...more: string[]): string {
  const places = projectPlaces(host).map((place) => `'${place}'`);
  return `'${host.name}',{${[`launch:${nodeLaunchFolder(host)}`, `projectSettings:[${places}]`, ...more]}}`;
}

function nodeLaunchFolder(host: HostAdapter): string {
  const { launchVariable } = host.wiring?.lookup ?? {};
  return launchVariable ? `process.env.${launchVariable}??'.'` : `'.'`;
}
