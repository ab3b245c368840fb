import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, startCause, unlessEmpty } from '../payload.js';
import {
  editCall,
  readCall,
  redirectPath,
  systemShellCall,
  workingFolder,
  writeCall,
} from '../tool-calls.js';
import { wiring } from './wiring.js';

/** What Gemini reports as the reply of a turn that had none. */
const NO_REPLY = '[no response text]';

/** Not `before-tool`: Gemini drops context there. */
const EVENTS_WITH_CONTEXT = new Set<HookEvent['kind'] | undefined>(['agent-start', 'prompt', 'after-tool']);

export const gemini: HostAdapter = {
  name: 'gemini',
  parse,
  answer,
  // The shell is told nothing of the conversation.
  identify: (env) => (env.GEMINI_CLI ? { id: '', host: 'gemini', subagent: false } : undefined),
  wiring,
};

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const [session, launchDir] = [conversationId(payload.session_id), folderOf(payload.cwd, env)];
  const input = objectOf(payload.tool_input);
  const call = toolCall(payload.tool_name, input);
  const common = {
    // A subagent's payloads cannot be told from its parent's, so the two count as one agent.
    agent: { id: `gemini-${session}`, host: 'gemini', subagent: false },
    cwd: call?.kind === 'shell' ? workingFolder(launchDir, input.dir_path) : launchDir,
    launchDir,
    contextOnlyAfter: true,
    tool: asString(payload.tool_name),
    transcriptPath: asString(payload.transcript_path),
  };
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { ...common, kind: 'agent-start', cause: startCause(payload.source) };
    case 'BeforeAgent':
      return { ...common, kind: 'prompt', prompt: asString(payload.prompt) };
    case 'BeforeTool':
      return call && { ...common, kind: 'before-tool', call };
    case 'AfterTool':
      return call && { ...common, kind: 'after-tool', call, failed: !!objectOf(payload.tool_response).error };
    case 'AfterAgent': {
      const reply = asString(payload.prompt_response);
      return { ...common, kind: 'turn-end', lastReply: reply === NO_REPLY ? undefined : reply };
    }
    case 'PreCompress':
      return { ...common, kind: 'compaction' };
    case 'SessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

function toolCall(tool: unknown, input: JsonObject): ToolCall | undefined {
  switch (tool) {
    case 'write_file':
      return writeCall(input.file_path, input.content);
    case 'replace':
      return editCall(input.file_path, input.old_string, input.new_string, input.allow_multiple);
    case 'read_file':
      return readCall(input.file_path);
    case 'run_shell_command':
      return systemShellCall(input.command);
    case 'invoke_agent':
      return typeof input.prompt === 'string' ? { kind: 'spawn' } : undefined;
    default:
      return undefined;
  }
}

function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const systemMessage = verdict.notice;
  const pending = event?.kind === 'before-tool' ? event.call : undefined;
  // After a call, `deny` would hide its result; after a turn, it would force another.
  if (pending && verdict.refuse)
    return unlessEmpty({ decision: 'deny', reason: verdict.refuse, systemMessage });
  const specific = unlessEmpty({
    tool_input: pending && rewrite(pending, objectOf(payload.tool_input), verdict),
    additionalContext: EVENTS_WITH_CONTEXT.has(event?.kind) ? verdict.context : undefined,
  });
  return unlessEmpty({
    systemMessage,
    hookSpecificOutput: specific && { hookEventName: payload.hook_event_name, ...specific },
  });
}

/** Every argument, changed or not: Gemini replaces them, although its reference says that it merges. */
function rewrite(call: ToolCall, input: JsonObject, verdict: Verdict): JsonObject | undefined {
  if (call.kind !== 'spawn') return redirectPath(input, 'file_path', verdict);
  return verdict.context ? { ...input, prompt: `${verdict.context}\n\n${input.prompt}` } : undefined;
}
