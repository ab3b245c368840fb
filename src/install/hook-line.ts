// The shell lines in the clients' settings. They find the shim with builtins only, and always exit 0: Claude Code
// blocks a call on exit code 2, Gemini CLI on 127 and Copilot CLI on any failure. Editing a line makes Codex ask for
// trust again.

import type { HostAdapter, PlanOptions, Scope, WiringItem } from '../hosts/host.js';
import { GUARD_DIR } from '../workspace/layout.js';
import {
  alsoForCmd,
  fixedShimScript,
  forShAndPowerShell,
  type NodeCall,
  nearestShimScript,
  powerShellLine,
} from './windows-lines.js';

/** Under the home folder. Not `.session-guard/`, which would make all of it a workspace. */
export const USER_DIR = '.local/share/session-guard';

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

export function hookLine(host: HostAdapter, scope: Scope): string {
  return inEveryShell(host, shLine(host, scope), nodeCall(host, scope));
}

/** Every form of the line that a host's wiring may need. */
export function hookLines(host: HostAdapter, scope: Scope): Required<Omit<PlanOptions, 'taken'>> {
  const call = nodeCall(host, scope);
  const powerShell = powerShellLine(call);
  return {
    scope,
    hookLine: hookLine(host, scope),
    windows: { powerShell, cmdOrPowerShell: alsoForCmd(powerShell, call), nodeScript: call.script },
  };
}

function inEveryShell(host: HostAdapter, line: string, call: NodeCall): string {
  const { windowsShell } = host.wiring?.lookup ?? {};
  if (!windowsShell) return line;
  const shared = forShAndPowerShell(line, call);
  return windowsShell === 'powershell' ? shared : alsoForCmd(shared, call);
}

function shLine(host: HostAdapter, scope: Scope): string {
  if (scope === 'user') return outerLine(host, `~/${USER_SHIM}`, REMEDIES.user);
  const search = `until [ -f "$sg/$shim" ] || [ "$sg" = "\${sg%/*}" ]; do sg=\${sg%/*}; done`;
  // Only a worktree whose branch lacks the shim pays for starting git.
  const gitDir = `git -C "${launchFolder(host)}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null`;
  const inMain = host.wiring?.lookup.readsMainCheckout ? `[ -f "$sg/$shim" ] || sg=$(${gitDir})/..; ` : '';
  const run = `${inMain}[ -f "$sg/$shim" ] && sh "$sg/$shim" ${host.name}`;
  return `shim=${SHIM} sg=${launchFolder(host)}; ${search}; ${run} || ${warning(host, REMEDIES.project)}`;
}

/** The line for a client's plugin. It does nothing if the user's hooks are installed, so that a call is handled once. */
export function pluginLine(host: HostAdapter): string {
  const { plugin, lookup } = host.wiring ?? {};
  if (!plugin || !lookup?.home) throw new TypeError(`${host.name} takes no plugin.`);
  const userSettings = `"\${${lookup.home.variable}:-$HOME/${lookup.home.folder}}/${plugin.userSettings}"`;
  const deferToUserHooks = `[ -f ~/${USER_SHIM} ] && grep -qsF ${USER_SHIM} ${userSettings} && exec cat >/dev/null`;
  const line = outerLine(host, `"$${plugin.rootVariable}/hooks/outer.sh"`, REMEDIES.plugin);
  const userFolder = `(process.env.${lookup.home.variable}??${NODE_HOME}+'/${lookup.home.folder}')`;
  const args = outerArguments(host, `userSettings:${userFolder}+'/${plugin.userSettings}'`);
  const script = fixedShimScript(`process.env.${plugin.rootVariable}`, NODE_SHIM, args);
  return inEveryShell(host, `${deferToUserHooks}; ${line}`, withWarning(host, script, REMEDIES.plugin));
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

function outerLine(host: HostAdapter, script: string, remedy: string): string {
  const places = projectPlaces(host);
  if (places.length === 0)
    return `[ -f ${script} ] && sh ${script} ${host.name} "${launchFolder(host)}" || ${warning(host, remedy)}`;
  const run = `sh ${script} ${host.name} "${launchFolder(host)}" ${places.join(' ')}`;
  // A client's settings are often copied into a container without our script. Do not warn if the project has hooks.
  const top = `$(git -C "${launchFolder(host)}" rev-parse --show-toplevel 2>/dev/null)`;
  const settings = places.map((place) =>
    place.startsWith(':/') ? `"${top}${place.slice(1)}"` : `"${launchFolder(host)}/${place}"`,
  );
  // The brackets keep this line from finding itself, when the client is launched in the home folder.
  const projectHasHooks = `grep -qs '${SHIM.replace('.sh', '[.]sh')}' ${settings.join(' ')} </dev/null`;
  return `[ -f ${script} ] && ${run} || ${warning(host, remedy, projectHasHooks)}`;
}

/** Not a plain `$PWD`: Gemini CLI pastes variables into its settings unquoted, but does not know this form. */
function launchFolder(host: HostAdapter): string {
  const { launchVariable } = host.wiring?.lookup ?? {};
  return launchVariable ? `\${${launchVariable}:-$PWD}` : '${PWD%/}';
}

/** Warns only at a conversation's start event, so that the warning appears once and needs no state. */
function warning(host: HostAdapter, remedy: string, unless?: string): string {
  return `{ [ "$(grep -c '"${startEventOf(host)}"')" = 0 ] || ${unless ? `${unless} || ` : ''}echo '{"systemMessage":"${notGuarding(remedy)}"}'; }`;
}

function notGuarding(remedy: string, cause = 'its hook script is missing or broken'): string {
  return `session-guard is not guarding this conversation: ${cause}. ${remedy}`;
}

function startEventOf(host: HostAdapter): string {
  return host.wiring?.lookup.startEvent ?? 'SessionStart';
}

function nodeCall(host: HostAdapter, scope: Scope): NodeCall {
  const script =
    scope === 'user'
      ? fixedShimScript(NODE_HOME, `${USER_DIR}/${NODE_SHIM}`, outerArguments(host))
      : nearestShimScript(nodeLaunchFolder(host), `${GUARD_DIR}/${NODE_SHIM}`, `'${host.name}'`);
  return withWarning(host, script, REMEDIES[scope]);
}

function withWarning(host: HostAdapter, script: string, remedy: string): NodeCall {
  const warning = notGuarding(remedy, 'Node is not on the PATH, or its hook script is missing');
  return { script, warning, startEvent: startEventOf(host) };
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
