// The shell lines in the clients' settings. They find the shim with builtins only, and always exit 0: Claude Code
// blocks a call on exit code 2, and Gemini CLI on 127. Editing a line makes Codex ask for trust again.

import type { HostAdapter, Scope, WiringItem } from '../hosts/host.js';
import { GUARD_DIR } from '../workspace/layout.js';

/** Under the home folder. Not `.session-guard/`, which would make all of it a workspace. */
export const USER_DIR = '.local/share/session-guard';

const SHIM = `${GUARD_DIR}/hooks/run.sh`;
const USER_SHIM = `${USER_DIR}/hooks/outer.sh`;

/** Whether `init` wrote this line. A hook that a person wired to one of our commands is not ours to edit. */
export function isOurLine(command: string): boolean {
  return command.includes(SHIM) || command.includes(USER_SHIM);
}

export function hookLine(host: HostAdapter, scope: Scope): string {
  if (scope === 'user') return outerLine(host, `~/${USER_SHIM}`, 'Run session-guard init --user.');
  const search = `until [ -f "$sg/$shim" ] || [ "$sg" = "\${sg%/*}" ]; do sg=\${sg%/*}; done`;
  // Only a worktree whose branch lacks the shim pays for starting git.
  const gitDir = `git -C "${launchFolder(host)}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null`;
  const inMain = host.wiring?.lookup.readsMainCheckout ? `[ -f "$sg/$shim" ] || sg=$(${gitDir})/..; ` : '';
  const run = `${inMain}[ -f "$sg/$shim" ] && sh "$sg/$shim" ${host.name}`;
  return `shim=${SHIM} sg=${launchFolder(host)}; ${search}; ${run} || ${warning(host, 'Run session-guard init.')}`;
}

/** The line for a client's plugin. It does nothing if the user's hooks are installed, so that a call is handled once. */
export function pluginLine(host: HostAdapter): string {
  const { plugin, lookup } = host.wiring ?? {};
  if (!plugin || !lookup?.home) throw new TypeError(`${host.name} takes no plugin.`);
  const userSettings = `"\${${lookup.home.variable}:-$HOME/${lookup.home.folder}}/${plugin.userSettings}"`;
  const deferToUserHooks = `[ -f ~/${USER_SHIM} ] && grep -qsF ${USER_SHIM} ${userSettings} && exec cat >/dev/null`;
  return `${deferToUserHooks}; ${outerLine(host, `"$${plugin.rootVariable}/hooks/outer.sh"`, 'Install the plugin again.')}`;
}

/** Whether an item is one through which the client calls the guard. */
export function carriesHooks(item: WiringItem): boolean {
  return item.kind === 'hooks' || (item.kind === 'file' && isOurLine(item.text));
}

function outerLine(host: HostAdapter, script: string, remedy: string): string {
  const { launchFolderOnly = [], userHooksAlwaysAct } = host.wiring?.lookup ?? {};
  if (userHooksAlwaysAct)
    return `[ -f ${script} ] && sh ${script} ${host.name} "${launchFolder(host)}" || ${warning(host, remedy)}`;
  const places = (host.wiring?.plan({ scope: 'project', hookLine: hookLine(host, 'project') }) ?? [])
    .filter(carriesHooks)
    .flatMap(({ file }) => (launchFolderOnly.includes(file) ? [file] : [file, `:/${file}`]));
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
  const { startEvent = 'SessionStart' } = host.wiring?.lookup ?? {};
  const message = `session-guard is not guarding this conversation: its hook script is missing or broken. ${remedy}`;
  return `{ [ "$(grep -c '"${startEvent}"')" = 0 ] || ${unless ? `${unless} || ` : ''}echo '{"systemMessage":"${message}"}'; }`;
}
