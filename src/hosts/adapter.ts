import type { AgentIdentity, Environment } from '../core/agents.js';
import type { HookEvent, Verdict } from '../core/hook-event.js';
import type { JsonObject } from '../core/json.js';

/** Translates between one agent client and the guard. It holds no policy and does no I/O. */
export interface HostAdapter {
  name: string;
  /** For a client that runs another's hook entries: whether this payload is really its own. */
  recognises?(payload: JsonObject, env: Environment): boolean;
  /** Undefined for a payload that is malformed or of no concern. */
  parse(payload: JsonObject, env: Environment): HookEvent | undefined;
  /** The JSON to print, or undefined for silence. `event` is undefined when `parse` gave none. */
  answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined;
  /** Who runs a shell with this environment, as far as the variables tell. */
  identify(env: Environment): AgentIdentity | undefined;
  /** Absent for a client that gets no installer. */
  wiring?: HostWiring;
}

export type Scope = 'project' | 'user';

export interface HostWiring {
  /** Files or folders in a project that show it uses this client. */
  signs: string[];
  /** `hookLine` is the shell line that hands a payload on stdin to the guard, and never fails. */
  plan(options: { scope: Scope; hookLine: string }): WiringItem[];
  /** What the person still has to do or know: trust steps, and launching from a subfolder. */
  notes(scope: Scope): string[];
}

export interface HookGroup {
  matcher?: string;
  hooks: { type: 'command'; command: string; timeout?: number; name?: string }[];
}

/** `file` is relative to the workspace or, in user scope, to the home folder. */
export type WiringItem = { file: string } & (
  | /** Groups to append under `hooks.<event>` of a JSON settings file. */
  { kind: 'hooks'; events: Record<string, HookGroup[]> }
  /** A file that is wholly ours. `rivals` are other files by which a person may already own the same name. */
  | { kind: 'file'; text: string; rivals?: string[] }
  /** The marked section on the protocol, in a Markdown file of instructions. */
  | { kind: 'section' }
);
