import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, unlessEmpty } from '../payload.js';
import { editCall, readCall, redirectPath, shellCall, workingFolder, writeCall } from '../tool-calls.js';

/** Cursor documents the input of `Shell` only. A file tool whose path is under none of these passes. */
const PATH_KEYS = ['file_path', 'path', 'target_file'];

/** Cursor runs Claude Code's hook entries with payloads of its own. This follows its documentation only. */
export const cursor: HostAdapter = {
  name: 'cursor',
  recognises,
  parse,
  answer,
  identify: (env) => (env.CURSOR_AGENT ? { id: '', host: 'cursor', subagent: false } : undefined),
};

function recognises(payload: JsonObject, env: Environment): boolean {
  if ('cursor_version' in payload || 'workspace_roots' in payload) return true;
  // The variable alone is not enough: another client may have been started from inside Cursor.
  return Boolean(env.CURSOR_VERSION) && !('session_id' in payload);
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const conversation = conversationId(payload.conversation_id);
  const [firstRoot] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
  const launchDir = asString(env.CURSOR_PROJECT_DIR) ?? asString(firstRoot);
  const cwd = folderOf(asString(payload.cwd) ?? launchDir, env);
  const input = objectOf(payload.tool_input);
  const call = toolCall(payload.tool_name, input);
  const common = {
    agent: { id: `cursor-${conversation}`, host: 'cursor', subagent: false },
    cwd: workingFolder(cwd, input.working_directory),
    launchDir,
    contextOnlyAfter: true,
    // It runs the entries of both of Claude Code's settings files. Only a tool call has an id of its own.
    mayRepeat: asString(payload.tool_use_id) !== undefined,
    tool: asString(payload.tool_name),
  };
  switch (payload.hook_event_name) {
    case 'sessionStart':
      return { ...common, kind: 'agent-start' };
    case 'preToolUse':
      return call && { ...common, kind: 'before-tool', call };
    case 'postToolUse':
      return call && { ...common, kind: 'after-tool', call };
    case 'postToolUseFailure':
      return call && { ...common, kind: 'after-tool', call, failed: true };
    case 'stop':
      return { ...common, kind: 'turn-end' };
    case 'sessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

function pathKey(input: JsonObject): string {
  return PATH_KEYS.find((key) => asString(input[key])) ?? '';
}

function toolCall(tool: unknown, input: JsonObject): ToolCall | undefined {
  if (tool === 'Shell') return shellCall(input.command);
  const path = asString(input[pathKey(input)]);
  if (!path) return undefined;
  switch (tool) {
    case 'Read':
      return readCall(path);
    case 'Write':
      // Edits go by this name too.
      return 'old_string' in input
        ? editCall(path, input.old_string, input.new_string, input.replace_all)
        : writeCall(path, input.content ?? input.contents);
    case 'Delete':
      return { kind: 'files', changes: [{ action: 'remove', path }] };
    default:
      return undefined;
  }
}

/** Never silent: some versions take an empty answer for a broken hook, and block the call. */
function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject {
  if (event?.kind !== 'before-tool') {
    const takesContext = event?.kind === 'agent-start' || payload.hook_event_name === 'postToolUse';
    return takesContext && verdict.context ? { additional_context: verdict.context } : {};
  }
  const { refuse } = verdict;
  if (refuse) return { permission: 'deny', user_message: refuse, agent_message: refuse };
  const input = objectOf(payload.tool_input);
  return unlessEmpty({ updated_input: redirectPath(input, pathKey(input), verdict) }) ?? {};
}
