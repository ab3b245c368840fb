import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, optionalId, unlessEmpty } from '../payload.js';
import {
  editCall,
  patchCall,
  readCall,
  redirectPatch,
  redirectPath,
  systemShellCall,
  writeCall,
} from '../tool-calls.js';
import { wiring } from './wiring.js';

const EVENTS_WITH_TRANSCRIPT = new Set<unknown>(['Stop', 'SubagentStop', 'PreCompact']);

/** Not `before-tool`: Copilot drops context there. */
const EVENTS_WITH_CONTEXT = new Set<HookEvent['kind'] | undefined>(['agent-start', 'prompt', 'after-tool']);

/** Copilot CLI runs its own hook entries and Claude Code's, with the same payload for each. */
export const copilot: HostAdapter = {
  name: 'copilot',
  recognises,
  parse,
  answer,
  wiring,
  // A subagent's shell is given an id that no payload has, so the id in a shell names nobody for certain.
  identify: (env) => (env.COPILOT_CLI ? { id: '', host: 'copilot', subagent: false } : undefined),
};

/** Claude Code and Codex send no timestamp. Gemini does, but always with a transcript, and has none of those events. */
function recognises(payload: JsonObject): boolean {
  if (!('timestamp' in payload) || 'permission_mode' in payload) return false;
  return !('transcript_path' in payload) || EVENTS_WITH_TRANSCRIPT.has(payload.hook_event_name);
}

function agentOf(payload: JsonObject): AgentIdentity {
  const session = conversationId(payload.session_id ?? payload.sessionId);
  const own = optionalId(payload.agent_id);
  if (!own) return { id: `copilot-${session}`, host: 'copilot', subagent: false };
  // The session is the subagent's own in its calls, and its parent's at its start and end.
  const parent = `copilot-${optionalId(payload.parent_agent_id) ?? session}`;
  return {
    id: `copilot-${own}`,
    host: 'copilot',
    label: asString(payload.agent_type),
    parent,
    subagent: true,
  };
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const agent = agentOf(payload);
  const common = {
    agent,
    cwd: folderOf(payload.cwd, env),
    launchDir: env.COPILOT_PROJECT_DIR,
    contextOnlyAfter: true,
    needsParentFolder: true,
    mayRepeat: 'timestamp' in payload,
    tool: asString(payload.tool_name),
    // A subagent's turns are in the main agent's transcript, and are read with those.
    transcriptPath: agent.subagent
      ? undefined
      : (asString(payload.transcript_path) ?? usualTranscript(payload, env)),
  };
  const call = toolCall(payload.tool_name, argumentsOf(payload));
  // A subagent's start is the one payload that names no event.
  switch (payload.hook_event_name ?? ('agentName' in payload && agent.subagent && 'SubagentStart')) {
    case 'SessionStart':
    case 'SubagentStart':
      return { ...common, kind: 'agent-start' };
    case 'UserPromptSubmit':
      return { ...common, kind: 'prompt', mayPrecedeStart: true, prompt: asString(payload.prompt) };
    case 'PreToolUse':
      return call && { ...common, kind: 'before-tool', call };
    case 'PostToolUse':
      return call && { ...common, kind: 'after-tool', call };
    case 'PostToolUseFailure':
      return call && { ...common, kind: 'after-tool', call, failed: true };
    case 'Stop':
      return { ...common, kind: 'turn-end' };
    case 'PreCompact':
      return { ...common, kind: 'compaction' };
    case 'SubagentStop':
      return agent.subagent
        ? { ...common, kind: 'agent-end', lastReply: asString(payload.last_assistant_message) }
        : undefined;
    case 'SessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

/** Most payloads do not name the transcript. */
function usualTranscript({ session_id: id }: JsonObject, env: Environment): string | undefined {
  const userHome = env.HOME || env.USERPROFILE;
  const home = env.COPILOT_HOME || (userHome && `${userHome}/.copilot`);
  return home && typeof id === 'string' && /^[\w-]+$/.test(id)
    ? `${home}/session-state/${id}/events.jsonl`
    : undefined;
}

/** They come as an object, as JSON text or, for a patch, as the bare patch. */
function argumentsOf({ tool_input: given }: JsonObject): JsonObject {
  return typeof given === 'string' ? (parseObject(given) ?? { input: given }) : objectOf(given);
}

function pathKey(args: JsonObject): string {
  return 'path' in args ? 'path' : 'file_path';
}

function toolCall(tool: unknown, args: JsonObject): ToolCall | undefined {
  const path = args[pathKey(args)];
  // `Edit` stands for three tools, of which one can also view and create.
  const action = tool === 'Edit' ? (args.command ?? tool) : tool;
  switch (action) {
    case 'Bash':
      return systemShellCall(args.command);
    case 'Read':
    case 'view':
      return readCall(path);
    case 'Write':
    case 'create':
      return writeCall(path, args.file_text ?? args.content);
    case 'Edit':
    case 'str_replace':
    case 'insert':
      return editCall(path, args.old_str, args.new_str) ?? patchCall(args.input);
    default:
      return undefined;
  }
}

function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  if (EVENTS_WITH_CONTEXT.has(event?.kind)) return unlessEmpty({ additionalContext: verdict.context });
  if (event?.kind !== 'before-tool') return undefined;
  if (verdict.refuse) return { permissionDecision: 'deny', permissionDecisionReason: verdict.refuse };
  const args = argumentsOf(payload);
  const patched = redirectPatch(args, 'input', verdict);
  // A patch that came as bare text must go back so, or the tool fails.
  const isBare = args.input === payload.tool_input;
  return unlessEmpty({
    modifiedArgs: redirectPath(args, pathKey(args), verdict) ?? (isBare ? patched?.input : patched),
  });
}
