import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, Replacement, StartCause, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, unlessEmpty } from '../payload.js';
import { readCall, shellCall, writeCall } from '../tool-calls.js';
import { CONVERSATION_VARIABLE } from './variables.js';
import { wiring } from './wiring.js';

/** pi has no hooks on stdin. The payloads and the answers are our extension's, under the names of pi's events. */
export const pi: HostAdapter = {
  name: 'pi',
  parse,
  answer,
  identify,
  idVariables: [CONVERSATION_VARIABLE],
  wiring,
};

const START_CAUSES = new Map<unknown, StartCause>([
  ['startup', 'startup'],
  ['new', 'clear'],
  ['resume', 'resume'],
  ['fork', 'resume'],
  ['reload', 'resume'],
]);

/** pi has no subagents. An extension that offers them starts another pi, which looks like any other. */
function agentOf(conversation: string | undefined): AgentIdentity {
  return { id: conversation ? `pi-${conversation}` : '', host: 'pi', subagent: false };
}

function identify(env: Environment): AgentIdentity | undefined {
  return env.PI_CODING_AGENT ? agentOf(env[CONVERSATION_VARIABLE]) : undefined;
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const common = {
    agent: agentOf(conversationId(payload.session_id)),
    cwd: folderOf(payload.cwd, env),
    transcriptPath: asString(payload.transcript_path),
    tool: asString(payload.tool_name),
    keepsVariables: true,
  };
  const call = toolCall(payload.tool_name, objectOf(payload.tool_input), env);
  switch (payload.hook_event_name) {
    case 'session_start':
      return { ...common, kind: 'agent-start', cause: START_CAUSES.get(payload.reason) };
    case 'before_agent_start':
      return { ...common, kind: 'prompt', prompt: asString(payload.prompt) };
    case 'tool_call':
      return call && { ...common, kind: 'before-tool', call };
    case 'tool_result':
      return call && { ...common, kind: 'after-tool', call, failed: payload.failed === true };
    case 'agent_end':
      // An error is not reported as one: pi sends this before each retry too, and a failure would end the claims.
      return { ...common, kind: 'turn-end', interrupted: payload.reason === 'aborted' };
    case 'session_compact':
    case 'session_tree':
      // Going back in the conversation's tree can lose the briefing, as compaction can.
      return { ...common, kind: 'compaction' };
    case 'session_shutdown':
      // `/reload` only restarts the extensions.
      return payload.reason === 'reload' ? undefined : { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

function toolCall(tool: unknown, input: JsonObject, env: Environment): ToolCall | undefined {
  const path = expandedPath(input.path, env);
  switch (tool) {
    case 'write':
      return writeCall(path, input.content);
    case 'edit':
      return path
        ? { kind: 'files', changes: [{ action: 'edit', path, replacements: replacementsOf(input.edits) }] }
        : undefined;
    case 'read':
      return readCall(path);
    case 'bash':
      return shellCall(input.command);
    default:
      return undefined;
  }
}

/** The path that pi's tools will use. They drop a leading `@`, make every space a plain one, and expand `~`. */
function expandedPath(given: unknown, env: Environment): string | undefined {
  return asString(given)
    ?.replace(/^@/, '')
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' ')
    .replace(/^~(?=\/|$)/, () => env.HOME || env.USERPROFILE || '~');
}

function replacementsOf(edits: unknown): Replacement[] | undefined {
  if (!Array.isArray(edits)) return undefined;
  const replacements: Replacement[] = [];
  for (const { oldText: from, newText: to } of edits.map(objectOf)) {
    if (typeof from !== 'string' || typeof to !== 'string') return undefined;
    replacements.push({ from, to, matching: 'exact' });
  }
  return replacements;
}

function answer(
  verdict: Verdict,
  _event: HookEvent | undefined,
  payload: JsonObject,
): JsonObject | undefined {
  const { refuse, paths, context, env, notice } = verdict;
  // Each tool takes one path, so a redirect is that path's.
  const [path] = paths?.values() ?? [];
  const args = path && !refuse ? { ...objectOf(payload.tool_input), path } : undefined;
  // `systemMessage` is what the shim, too, calls its warning when it cannot reach us.
  return unlessEmpty({ refuse, args, context, env, systemMessage: notice });
}
