import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import type { HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, unlessEmpty } from '../payload.js';
import {
  editCall,
  patchCall,
  readCall,
  redirectPatch,
  redirectPath,
  shellCall,
  writeCall,
} from '../tool-calls.js';

const EVENTS_WITH_TRANSCRIPT = new Set<unknown>(['Stop', 'SubagentStop', 'PreCompact']);

/**
 * Copilot CLI runs Claude Code's hook entries, with Claude's names for events and tools but its own
 * arguments and answers. This follows its documentation only.
 */
export const copilot: HostAdapter = {
  name: 'copilot',
  recognises,
  parse,
  answer,
  identify: (env) => (env.COPILOT_CLI ? { id: '', host: 'copilot', subagent: false } : undefined),
};

/** Claude Code and Codex send no timestamp. Gemini does, but always with a transcript, and has none of those events. */
function recognises(payload: JsonObject): boolean {
  if (!('timestamp' in payload) || 'permission_mode' in payload) return false;
  return !('transcript_path' in payload) || EVENTS_WITH_TRANSCRIPT.has(payload.hook_event_name);
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const [session, cwd] = [conversationId(payload.session_id), folderOf(payload.cwd, env)];
  // A subagent's calls carry no id of their own, so it counts as its parent.
  const agent = { id: `copilot-${session}`, host: 'copilot', subagent: false };
  const common = { agent, cwd, contextOnlyAfter: true, tool: asString(payload.tool_name) };
  const call = toolCall(payload.tool_name, argumentsOf(payload));
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { ...common, kind: 'agent-start' };
    case 'PreToolUse':
      return call && { ...common, kind: 'before-tool', call };
    case 'PostToolUse':
    case 'PostToolUseFailure':
      return (
        call && { ...common, kind: 'after-tool', call, failed: payload.hook_event_name !== 'PostToolUse' }
      );
    case 'Stop':
      return { ...common, kind: 'turn-end' };
    case 'SessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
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
      return shellCall(args.command);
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
  if (event?.kind === 'agent-start' || event?.kind === 'after-tool') {
    return unlessEmpty({ additionalContext: verdict.context });
  }
  if (event?.kind !== 'before-tool') return undefined;
  if (verdict.refuse) return { permissionDecision: 'deny', permissionDecisionReason: verdict.refuse };
  const args = argumentsOf(payload);
  return unlessEmpty({
    modifiedArgs: redirectPath(args, pathKey(args), verdict) ?? redirectPatch(args, 'input', verdict),
  });
}
