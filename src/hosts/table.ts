// How a client is described: one table of its events, tools and quirks. `adapter.ts` derives the parser from it,
// and `subscriptions` the matchers that `init` writes.
import type { Environment } from '../lib/environment.js';
import type { JsonObject } from '../lib/json.js';
import type { AgentIdentity, EventDetails, HookEvent, Quirks, ToolCall, Verdict } from './hook-event.js';

/** For a client that needs a figure. A hook's own deadline is shorter. */
export const TIMEOUT_SECONDS = 30;

export interface HookTable {
  /** By the client's name for the event. Each is wired, in this order. */
  events: Record<string, EventRow>;
  /** By the client's name for the tool. Calls of any other tool pass unjudged. */
  tools: Record<string, ToolRow>;
  /** Its matcher for a list of tools, if that is not their names with `|` between. */
  matcherOf?(tools: string[]): string;
  /** What holds for every event of this client. */
  quirks?: Quirks;
  /** For a client that runs another's hook entries: whether this payload is really its own. */
  recognises?(payload: JsonObject, env: Environment): boolean;
  /**
   * Renames a payload's fields to those that most clients use: `hook_event_name`, `session_id`, `agent_id`,
   * `agent_type`, `parent_agent_id`, `cwd`, `transcript_path`, `tool_name`, `tool_input` and `tool_use_id`.
   * Every other function here is given the result.
   */
  normalise?(payload: JsonObject, env: Environment): JsonObject;
  /** What the fields above do not tell, or tell wrongly. */
  details?(payload: JsonObject, env: Environment, agent: AgentIdentity): Partial<EventDetails>;
  answer(reply: Reply): Answer;
  /** The variables in which its shells are given ids. Without one of these, the shell's agent is not known. */
  shellIds?: { conversation?: string; subagent?: string };
  /** For a client whose shells name their agent in some other way. It is asked only if the client's marker is set. */
  shellAgent?(env: Environment): { conversation?: string; subagent?: string };
  /** All agents of a conversation get their variables from one script. Such a client must honour `Verdict.command`. */
  hasEnvFile?: true;
}

/** The JSON to print, or undefined for silence. Several objects are printed one to a line. */
export type Answer = JsonObject | JsonObject[] | undefined;

/** What an event's row adds to the event. It may also change the kind. */
type EventFields = {
  [Kind in HookEvent['kind']]: Partial<Extract<HookEvent, { kind: Kind }>>;
}[HookEvent['kind']];

export interface EventRow {
  kind: HookEvent['kind'];
  /** The client shows the model the text that a hook gives at this event. */
  takesContext?: true;
  /** Reads the fields specific to this kind of event. If it returns undefined, the payload is ignored. */
  read?(payload: JsonObject, env: Environment): EventFields | undefined;
  /** Which occurrences to subscribe to. A tool event's matcher is derived from the tools, unless it is given. */
  matcher?: string;
  timeoutSeconds?: number;
  /** The client need not wait for the hook, and its answer is dropped. */
  async?: true;
}

export interface ToolRow {
  /** A tool that changes nothing is not followed after it has run. */
  changesFiles: boolean;
  /** Undefined for a call that cannot run, such as one whose path is missing. */
  call(input: JsonObject, payload: JsonObject, env: Environment): ToolCall | undefined;
  /** The argument that names the folder in which the call runs, if that need not be the payload's. */
  folderKey?: string;
  /** The whole input as the verdict wants it, or undefined if it stays as it is. */
  rewrite?(input: JsonObject, verdict: Verdict): JsonObject | undefined;
}

/** A verdict, reduced to what the client can take at this event. */
export interface Reply {
  /** Undefined for a payload of no concern. */
  kind?: HookEvent['kind'];
  payload: JsonObject;
  refuse?: string;
  /** The question for the person. */
  ask?: string;
  /** The tool's whole input, to use in place of the agent's. */
  input?: JsonObject;
  context?: string;
  notice?: string;
  env?: Record<string, string>;
}

export type Subscription = EventRow & { event: string };

/** The table's events with their matchers. `commands` is the matcher for typed commands. */
export function subscriptions(table: HookTable, commands?: string): Subscription[] {
  const { matcherOf = (tools) => tools.join('|') } = table;
  const matchers: Partial<Record<HookEvent['kind'], string>> = {
    'before-tool': matcherOf(Object.keys(table.tools)),
    'after-tool': matcherOf(changingTools(table)),
    'typed-command': commands,
  };
  return Object.entries(table.events).map(([event, row]) => ({ event, matcher: matchers[row.kind], ...row }));
}

export function changingTools({ tools }: HookTable): string[] {
  return Object.keys(tools).filter((name) => tools[name]?.changesFiles);
}

/** For a client that takes every matcher for a regular expression, which may match part of a name. */
export function anchored(tools: string[]): string {
  return `^(${tools.join('|')})$`;
}
