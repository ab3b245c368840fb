// Translates between a client's payloads and the guard, by the client's table. No policy and no I/O.
import path from 'node:path';
import { callerEnv, currentCaller } from '../lib/caller.js';
import type { Environment } from '../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../lib/json.js';
import type { Client } from './client.js';
import { type AgentIdentity, type HookEvent, UNIDENTIFIED, type Verdict } from './hook-event.js';
import type { HostAdapter } from './host.js';
import { optionalId } from './payload.js';
import type { Answer, HookTable, ToolRow } from './table.js';

type Host = Client & { hooks: HookTable };

export function adapterOf(host: Host): HostAdapter {
  const { recognises, hasEnvFile, shellIds = {}, normalise = (payload) => payload } = host.hooks;
  return {
    ...host,
    recognises,
    hasEnvFile,
    idVariables: Object.values(shellIds),
    parse: (payload, env) => parse(host, normalise(payload, env), env),
    answer: (verdict, event, payload) => answer(host.hooks, verdict, event, normalise(payload, callerEnv())),
    identify: (env) => identify(host, env),
  };
}

/** `parent` is for a client that names it. Otherwise a subagent's parent is the conversation's main agent. */
function agentOf(
  host: string,
  ids: { conversation: string; subagent?: string; parent?: string },
  label?: string,
): AgentIdentity {
  const { conversation, subagent, parent = conversation } = ids;
  if (!subagent || subagent === parent) return { id: `${host}-${conversation}`, host, subagent: false };
  return { id: `${host}-${subagent}`, host, label, parent: `${host}-${parent}`, subagent: true };
}

function identify({ name, markers = [], hooks: table }: Host, env: Environment): AgentIdentity | undefined {
  if (!markers.some((marker) => env[marker])) return undefined;
  const variable = (key = ''): string | undefined => optionalId(env[key]);
  const { subagent, conversation = subagent } = table.shellAgent?.(env) ?? {
    conversation: variable(table.shellIds?.conversation),
    subagent: variable(table.shellIds?.subagent),
  };
  if (conversation) return agentOf(name, { conversation, subagent });
  // A client that always gives its shells an id did not start this one: the marker was only inherited or copied.
  return table.shellIds && !table.shellAgent ? undefined : { id: '', host: name, subagent: false };
}

/** A call is judged even if its payload does not say who makes it, or where. */
function parse(host: Host, payload: JsonObject, env: Environment): HookEvent | undefined {
  const table = host.hooks;
  const row = rowOf(table.events, payload.hook_event_name);
  const fields = row?.read ? row.read(payload, env) : {};
  if (!row || !fields) return undefined;

  const ids = {
    conversation: optionalId(payload.session_id) ?? UNIDENTIFIED,
    subagent: optionalId(payload.agent_id),
    parent: optionalId(payload.parent_agent_id),
  };
  const agent = agentOf(host.name, ids, asString(payload.agent_type));
  const cwd = asString(payload.cwd) ?? asString(env.PWD) ?? currentCaller().cwd;
  const event = {
    kind: row.kind,
    agent,
    cwd,
    launchDir: env[host.wiring?.launchVariable ?? ''] ?? cwd,
    transcriptPath: asString(payload.transcript_path),
    tool: asString(payload.tool_name),
    callId: optionalId(payload.tool_use_id),
    ...(typeof payload.duration_ms === 'number' && { durationMs: payload.duration_ms }),
    ...table.quirks,
    ...table.details?.(payload, env, agent),
    ...fields,
  } as HookEvent;
  if (event.kind !== 'before-tool' && event.kind !== 'after-tool') return event;

  const [tool, input] = [rowOf(table.tools, payload.tool_name), objectOf(payload.tool_input)];
  const call = tool?.call(input, payload, env);
  const folder = tool?.folderKey && asString(input[tool.folderKey]);
  if (!call && event.kind === 'before-tool' && mayChangeFiles(host, tool, payload))
    return { ...event, kind: 'unjudged-call' };
  return call && { ...event, call, ...(folder && { cwd: path.resolve(currentCaller().cwd, cwd, folder) }) };
}

/**
 * Guesses whether a call that could not be parsed may still change files. An unknown tool reaches the hook only in a
 * client that runs another client's hook entries. A known tool counts only in a client that `init` does not wire, whose
 * table was written from its documentation.
 */
function mayChangeFiles({ wiring }: Client, tool: ToolRow | undefined, payload: JsonObject): boolean {
  const keys = Object.keys(objectOf(payload.tool_input));
  if (tool) return !wiring && tool.changesFiles && keys.length > 0;
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key));
  const name = asString(payload.tool_name);
  if (!name || /^mcp/i.test(name)) return false;
  // Next to a `path` argument, `command` names an action of a tool for the client's own notes, and is not a shell
  // command.
  return has(/^(command|cmd)$/) ? !has(/^path$/) : has(/path|file/i) && has(/content|new_?(str|text)|patch/i);
}

function answer(
  table: HookTable,
  verdict: Verdict,
  event: HookEvent | undefined,
  payload: JsonObject,
): Answer {
  const kind = event?.kind;
  // At any other event a refusal means something else, such as hiding a result or forcing another turn.
  const refuse = kind === 'before-tool' || kind === 'typed-command' ? verdict.refuse : undefined;
  const mayRewrite = kind === 'before-tool' && !refuse && !event?.ignoresRewrite;
  const tool = mayRewrite ? rowOf(table.tools, payload.tool_name) : undefined;
  return table.answer({
    kind,
    payload,
    refuse,
    ask: verdict.ask?.reason,
    input: tool?.rewrite?.(objectOf(payload.tool_input), verdict),
    context: (rowOf(table.events, payload.hook_event_name)?.takesContext && verdict.context) || undefined,
    notice: verdict.notice || undefined,
    env: verdict.env,
  });
}

function rowOf<Row>(rows: Record<string, Row>, name: unknown): Row | undefined {
  return typeof name === 'string' && Object.hasOwn(rows, name) ? rows[name] : undefined;
}
