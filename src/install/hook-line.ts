// The shell lines in the clients' settings. They find the shim with builtins only, and always exit 0: Claude Code
// blocks a call on exit code 2, Gemini CLI on 127 and Copilot CLI on any failure. Editing a line makes Codex ask for
// trust again.
//
// Where the shim is missing, a line is silent. Only the line for a conversation's start event also warns, which keeps
// the many others short.

import type { HookLine, HostWiring, Scope, WiredHost } from '../hosts/host.js';
import { GUARD_DIR, USER_DIR } from '../workspace/layout.js';
import {
  alsoForCmd,
  fixedShimScript,
  forShAndPowerShell,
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

/** The same code for `sh` and for Node. */
type Lines = { sh: string; script: string };

/** Whether `init` wrote this line. A hook that a person wired to one of our commands is not ours to edit. */
export function isOurLine(command: string): boolean {
  return command.includes(SHIM) || command.includes(USER_SHIM);
}

/** The client's name for the start of a conversation. */
export function startEventOf({ hooks }: WiredHost): string {
  return Object.keys(hooks.events).find((event) => hooks.events[event]?.kind === 'agent-start') as string;
}

/** The line for one event, in a scope's settings or in this package as the client's plugin. */
export function hookLine(host: WiredHost, place: Scope | 'plugin', event = startEventOf(host)): HookLine {
  const text = `session-guard is not guarding: its hook script or Node is missing. ${REMEDIES[place]}`;
  const warning = event === startEventOf(host) ? { text, startEvent: event } : undefined;
  const { sh, script } = { project: projectLines, user: userLines, plugin: pluginLines }[place](
    host,
    warning,
  );
  const call = { script, warning };
  const { windowsShell } = host.wiring;
  const shared = windowsShell ? forShAndPowerShell(sh, call) : sh;
  return {
    command: windowsShell === 'cmd-or-powershell' ? alsoForCmd(shared, call) : shared,
    powerShell: powerShellLine(call),
    cmdOrPowerShell: alsoForCmd(powerShellLine(call), call),
    nodeScript: script,
  };
}

function projectLines({ name, wiring }: WiredHost, warning?: Warning): Lines {
  const launch = launchFolder(wiring);
  const search = `until [ -f "$d/$f" ] || [ "$d" = "\${d%/*}" ]; do d=\${d%/*}; done`;
  // Only a worktree whose branch lacks the shim pays for starting git.
  const gitDir = `git -C "${launch.sh}" rev-parse --path-format=absolute --git-common-dir 2>&-`;
  const inMain = wiring.readsMainCheckout ? `[ -f "$d/$f" ] || d=$(${gitDir})/..; ` : '';
  // The shim needs bash to reach the server, and would otherwise be started twice.
  const shell = 'set sh; [ -x /bin/bash ] && set /bin/bash --posix -p';
  const run = `${inMain}${shell}; [ -f "$d/$f" ] && "$@" "$d/$f" ${name}`;
  return {
    sh: `f=${SHIM} d=${launch.sh}; ${search}; ${run} || ${withoutShim(warning)}`,
    script: nearestShimScript(launch.script, `${GUARD_DIR}/${NODE_SHIM}`, `'${name}'`),
  };
}

function userLines(host: WiredHost, warning?: Warning): Lines {
  return {
    sh: outerLine(host, `~/${USER_SHIM}`, warning),
    script: fixedShimScript(NODE_HOME, `${USER_DIR}/${NODE_SHIM}`, outerArguments(host)),
  };
}

/** They do nothing if the user's hooks are installed, so that a call is handled once. */
function pluginLines(host: WiredHost, warning?: Warning): Lines {
  const { plugin, home } = host.wiring;
  if (!plugin) throw new TypeError(`${host.name} takes no plugin.`);
  const userSettings = `"\${${home.variable}:-$HOME/${home.folder}}/${plugin.userSettings}"`;
  const deferToUserHooks = `[ -f ~/${USER_SHIM} ] && grep -qsF ${USER_SHIM} ${userSettings} && exec cat >/dev/null`;
  const userFolder = `(process.env.${home.variable}??${NODE_HOME}+'/${home.folder}')`;
  const args = outerArguments(host, `userSettings:${userFolder}+'/${plugin.userSettings}'`);
  return {
    sh: `${deferToUserHooks}; ${outerLine(host, `"$${plugin.rootVariable}/hooks/outer.sh"`, warning)}`,
    script: fixedShimScript(`process.env.${plugin.rootVariable}`, NODE_SHIM, args),
  };
}

/** The project's files that would hold its own hooks, as `outer.sh` takes them. */
function projectPlaces({ files, launchFolderOnly = [], userHooksAlwaysAct }: HostWiring): string[] {
  if (userHooksAlwaysAct) return [];
  return files.project.flatMap((file) => (launchFolderOnly.includes(file) ? [file] : [file, `:/${file}`]));
}

function outerLine({ name, wiring }: WiredHost, script: string, warning?: Warning): string {
  const places = projectPlaces(wiring);
  const launch = launchFolder(wiring).sh;
  const run = `[ -f ${script} ] && ${['sh', script, name, `"${launch}"`, ...places].join(' ')}`;
  if (places.length === 0) return `${run} || ${withoutShim(warning)}`;
  // A client's settings are often copied into a container without our script. Do not warn if the project has hooks.
  const top = `$(git -C "${launch}" rev-parse --show-toplevel 2>/dev/null)`;
  const settings = places.map(
    (place) => `"${place.startsWith(':/') ? top + place.slice(1) : `${launch}/${place}`}"`,
  );
  // The brackets keep this line from finding itself, when the client is launched in the home folder.
  const projectHasHooks = `grep -qs '${SHIM.replace('.sh', '[.]sh')}' ${settings.join(' ')} </dev/null`;
  return `${run} || ${withoutShim(warning, projectHasHooks)}`;
}

/** The arguments of `run` in `run.cjs`, for hooks that are installed outside the workspace. */
function outerArguments({ name, wiring }: WiredHost, ...more: string[]): string {
  const places = projectPlaces(wiring).map((place) => `'${place}'`);
  return `'${name}',{${[`launch:${launchFolder(wiring).script}`, `projectSettings:[${places}]`, ...more]}}`;
}

function launchFolder({ launchVariable: name }: HostWiring): Lines {
  // Not a plain `$PWD`: Gemini CLI pastes variables into its settings unquoted, but does not know this form.
  return name
    ? { sh: `\${${name}:-$PWD}`, script: `process.env.${name}??'.'` }
    : { sh: '${PWD%/}', script: `'.'` };
}

/** Reads the payload, since a client reports a hook that closes its input early, and exits 0. */
function withoutShim(warning?: Warning, unless?: string): string {
  if (!warning) return 'cat >/dev/null';
  const isOtherEvent = `[ "$(grep -c '"${warning.startEvent}"')" = 0 ]`;
  const warn = `echo '${JSON.stringify({ systemMessage: warning.text })}'`;
  return [isOtherEvent, ...(unless ? [unless] : []), warn].join(' || ');
}
