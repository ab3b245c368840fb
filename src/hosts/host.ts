import type { Environment } from '../lib/environment.js';
import type { JsonObject } from '../lib/json.js';
import type { Client } from './client.js';
import type { AgentIdentity, HookEvent, Verdict } from './hook-event.js';
import type { HookTable } from './table.js';

/** A client that runs our hooks, with the functions that `adapterOf` derives from its table. */
export interface HostAdapter extends Client, Pick<HookTable, 'recognises' | 'hasEnvFile'> {
  /** Undefined for a payload that is malformed or of no concern. */
  parse(payload: JsonObject, env: Environment): HookEvent | undefined;
  /** The JSON to print, or undefined for silence. `event` is undefined when `parse` gave none. */
  answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined;
  /** Who runs a shell with this environment, as far as the variables tell. */
  identify(env: Environment): AgentIdentity | undefined;
  /** The variables in which its shell is given the id of a conversation. */
  idVariables?: string[];
}

export type WiredHost = HostAdapter & Required<Pick<Client, 'wiring' | 'program'>>;

export type Scope = 'project' | 'user';

export interface PlanOptions {
  scope: Scope;
  /** The shell line that hands a payload on stdin to the guard, and never fails. */
  hookLine: string;
  /** The same for a client that has a setting of its own for Windows, or starts the guard itself. */
  windows?: { powerShell: string; cmdOrPowerShell: string; nodeScript: string };
  /** Files of ours whose names a person uses for commands of their own. */
  taken?: string[];
}

/** Where a client lists its MCP servers, in JSON or TOML. A file is relative to the workspace or the home folder. */
export interface McpSettings {
  file: Record<Scope, string>;
  /** The user's file once a variable has moved the client's folder, if it then lies inside that folder. */
  movedFile?: string;
  /** The table that holds the servers by name. */
  key: string;
  /** A server's entry, if it is not `{ command, args }`. */
  entry?(argv: string[]): JsonObject;
  /** The step that is left to the person in a project. */
  note?: string;
}

export interface HostWiring {
  /** Files or folders in a project that show it uses this client. */
  signs: string[];
  /** The same in the home folder. */
  userSigns: string[];
  lookup: Lookup;
  plan(options: PlanOptions): WiringItem[];
  /** What the person still has to do or know: trust steps, and launching from a subfolder. */
  notes(scope: Scope): string[];
  /** For a client that can use an MCP server. */
  mcp?: McpSettings;
  /** For a client that can show a command's output as its status line. */
  statusLine?(scope: Scope): StatusLine;
  /** For a client that can install this package as a plugin. `userSettings` is relative to `lookup.home`. */
  plugin?: { rootVariable: string; userSettings: string };
}

/** The setting that runs `session-guard statusline`: `value` under `key` in the JSON file `file`. */
export interface StatusLine {
  file: string;
  key: string;
  value: JsonObject;
  /** Every file of the scope in which the person may have set one already. */
  settingsFiles: readonly string[];
}

/** How a client finds its hooks and instructions, where it differs from the others. */
export interface Lookup {
  /** A variable that gives hooks the launch folder, where their own folder follows the agent's `cd`. */
  launchVariable?: string;
  /** What may run `hookLine` on Windows, besides `sh`. The line is then written for those shells too. */
  windowsShell?: 'powershell' | 'cmd-or-powershell';
  /** Project files that load only from the launch folder. Any other also loads from the top of the repository. */
  launchFolderOnly?: string[];
  /** In a git worktree it also loads the main checkout's personal settings. */
  readsMainCheckout?: boolean;
  /** The user's hooks do not leave a call to the project's, which the client may skip. Both may then run. */
  userHooksAlwaysAct?: boolean;
  /** What its payload calls the start of a conversation, if not `SessionStart`. */
  startEvent?: string;
  /** Instructions that the client reads only while it has no file of its own. */
  fallbackInstructions?: string;
  /** It expands `@file` in its instructions. */
  expandsImports?: boolean;
  /** Settings that stop it running any hook, as paths of keys in its JSON files. */
  hooksOffSettings?: { keys: string[]; userOnly?: true }[];
  /** A variable that moves the client's folder out of the home folder. */
  home?: { folder: string; variable: string };
}

export interface HookGroup {
  matcher?: string;
  hooks: {
    type: 'command';
    command: string;
    commandWindows?: string;
    timeout?: number;
    name?: string;
    async?: true;
  }[];
}

/** `file` is relative to the workspace or, in user scope, to the home folder. */
export type WiringItem = { file: string } & (
  | /** Groups to append under `hooks.<event>` of a JSON settings file. */
  { kind: 'hooks'; events: Record<string, HookGroup[]> }
  /**
   * A file that is wholly ours. `bundle` names a file in `dist/plugins/` whose code follows `text`. `rivals` are
   * other files by which a person may already own the same name.
   */
  | { kind: 'file'; text: string; bundle?: string; rivals?: string[] }
  /** The marked section on the protocol, in a Markdown file of instructions. */
  | { kind: 'section' }
);
