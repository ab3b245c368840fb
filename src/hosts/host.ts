import type { Environment } from '../lib/environment.js';
import type { JsonObject } from '../lib/json.js';
import type { Client } from './client.js';
import type { AgentIdentity, HookEvent, Verdict } from './hook-event.js';
import type { Answer, HookTable, Subscription } from './table.js';

/** A client that runs our hooks, with the functions that `adapterOf` derives from its table. */
export interface HostAdapter extends Client, Pick<HookTable, 'recognises' | 'hasEnvFile'> {
  /** Undefined for a payload that is malformed or of no concern. */
  parse(payload: JsonObject, env: Environment): HookEvent | undefined;
  /** `event` is undefined when `parse` gave none. */
  answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): Answer;
  /** Who runs a shell with this environment, as far as the variables tell. */
  identify(env: Environment): AgentIdentity | undefined;
  /** The variables in which its shell is given the id of a conversation. */
  idVariables?: string[];
}

export type WiredHost = HostAdapter & Required<Pick<Client, 'hooks' | 'wiring' | 'program'>>;

export const SKIPS_CLAUDE_MD =
  'with an AGENTS.md here it does not read CLAUDE.md. If you rely on that, refer to it there.';

export type Scope = 'project' | 'user';

/** What hands a payload on stdin to the guard and never fails, in each form that a client may need. */
export interface HookLine {
  /** For `sh`, and for the client's `windowsShell`. */
  command: string;
  powerShell: string;
  cmdOrPowerShell: string;
  /** For `node -e`. */
  nodeScript: string;
}

/** How `init` connects a client. A file is relative to the workspace or, in user scope, to the home folder. */
export interface HostWiring {
  /** Files or folders that show the client to be in use. */
  signs: Record<Scope, string[]>;
  /** A variable that moves the client's folder out of the home folder. */
  home: { folder: string; variable: string };
  /** The files through which it calls the guard. With neither `entry` nor `document`, they hold its `plugin/main.ts`, built. */
  files: Record<Scope, string[]>;
  /** If `files` are the person's JSON settings: the fields of the entry to add under `hooks.<event>`. */
  entry?(line: HookLine, subscription: Subscription): JsonObject;
  /** If `files` are JSON files of our own: their contents. */
  document?(subscriptions: Subscription[], lineFor: (event: string) => HookLine): JsonObject;
  /** The Markdown file that gets the section on the protocol. */
  instructions: Partial<Record<Scope, string>>;
  /** The slash commands that a `typed-command` event carries out, and that event's matcher for some of them. */
  commands?: { all(): SlashCommand[]; matcher(names: string[]): string };
  /** What the person still has to do or know: trust steps, and launching from a subfolder. */
  notes(scope: Scope): string[];
  mcp?: McpSettings;
  /** The setting that runs `session-guard statusline`. It goes into the last of `files`. */
  statusLine?: { key: string; value(scope: Scope): JsonObject };
  /** For a client that can install this package as a plugin. `userSettings` is relative to `home`. */
  plugin?: { rootVariable: string; userSettings: string };
  /** A variable that gives hooks the launch folder, where their own folder follows the agent's `cd`. */
  launchVariable?: string;
  /** What may run a hook's command on Windows, besides `sh`. */
  windowsShell?: 'powershell' | 'cmd-or-powershell';
  /** Project files that load only from the launch folder. Any other also loads from the top of the repository. */
  launchFolderOnly?: string[];
  /** In a git worktree it also loads the main checkout's personal settings. */
  readsMainCheckout?: boolean;
  /**
   * The user-level hooks always run, instead of deferring to the project's, which this client may skip. Both may then
   * run.
   */
  userHooksAlwaysAct?: boolean;
  /** Instructions that the client reads only while it has no file of its own. */
  fallbackInstructions?: string;
  /** It expands `@file` in its instructions. */
  expandsImports?: boolean;
  /** Settings that stop it running any hook, as paths of keys in its JSON files. */
  hooksOffSettings?: { keys: string[]; userOnly?: true }[];
}

export interface SlashCommand {
  name: string;
  file: string;
  text: string;
  /** Other files by which a person may already own the same name. */
  rivals: string[];
}

/** Where a client lists its MCP servers, in JSON or TOML. */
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
