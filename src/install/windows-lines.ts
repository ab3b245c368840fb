// The hook lines for PowerShell and cmd, and how one string serves several shells. They are the same on every
// system, so that a mixed team commits the same files. Each starts Node on the shim `run.cjs`, and exits 0.

/** What the lines are made of. */
export interface NodeCall {
  /**
   * For `node -e`. It fails, before it has read the payload, if there is no shim. It has no space, double quote or
   * any of `$%&|<>^`, since no way to quote those survives both shells and every client's way of starting them.
   */
  script: string;
  /** Shown at a conversation's start, if the script fails or there is no Node. */
  warning?: Warning;
}

export interface Warning {
  text: string;
  startEvent: string;
}

/** A script that runs the nearest `shim` from the folder `start` upward. `start` and `args` are JavaScript. */
export function nearestShimScript(start: string, shim: string, args: string): string {
  // It gives up a hundred folders up, which is shorter to write than a test for the root.
  const search = `for(f='${shim}';!fs.existsSync(p=path.resolve(${start},f));f='../'+f)`;
  return `${search}if(f[300])process.exit(1);require(p)(${args})`;
}

/** A script that runs `shim` under the folder `base`, and looks nowhere else. */
export function fixedShimScript(base: string, shim: string, args: string): string {
  return `f=${base}+'/${shim}';if(!fs.existsSync(f))process.exit(1);require(f)(${args})`;
}

/**
 * Written for Windows PowerShell 5.1 too, which has no `&&`. Node inherits the payload's stream: a pipe would
 * re-encode it. It names no variable, since Gemini CLI pastes the environment's into its settings.
 */
export function powerShellLine({ script, warning }: NodeCall): string {
  // A client reports a hook that closes its input early, so the payload is read in any case.
  const payload = '[Console]::In.ReadToEnd()';
  const otherwise = warning
    ? `if (${payload}.Contains('"${warning.startEvent}"')) { '${JSON.stringify({ systemMessage: warning.text })}' }`
    : `[void]${payload}`;
  return `try { node -e "${script}"; if ($?) { exit 0 } } catch {}; ${otherwise}; exit 0`;
}

/**
 * To sh, `"\" <#"` is one string, and `#>` begins a comment that hides the rest. To PowerShell, `"\"` is a whole
 * string, and `<#` begins a comment that hides all up to `#>`.
 */
export function forShAndPowerShell(shLine: string, call: NodeCall): string {
  return `echo "\\" <#" >/dev/null; ${shLine} #> | Out-Null; ${powerShellLine(call)}`;
}

/**
 * Puts a line for cmd before `otherLine`, which cmd never reaches. To sh and PowerShell it is `cd .` and a comment.
 * The variable keeps cmd from running a `node` that lies in the workspace. The warning is plain text, since a
 * client may hand cmd every double quote with a backslash before it.
 */
export function alsoForCmd(otherLine: string, { script, warning }: NodeCall): string {
  const steps = [
    'cd . # 2>nul',
    'set NoDefaultCurrentDirectoryInExePath=1',
    `node -e ${script} 2>nul && exit 0`,
    warning
      ? `findstr hook_event_name.:.${warning.startEvent} >nul && echo ${warning.text}`
      : 'findstr . >nul',
    'exit 0',
  ];
  return `${steps.join(' & ')} \n${otherLine}`;
}
