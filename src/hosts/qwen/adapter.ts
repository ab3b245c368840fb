import path from 'node:path';
import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, failureCode, folderOf, optionalId, startCause, unlessEmpty } from '../payload.js';
import { editCall, readCall, shellCall, workingFolder, writeCall } from '../tool-calls.js';
import { wiring } from './wiring.js';

/** Not `PreToolUse` or `SubagentStart`: the client drops context there. After `Stop`, it has no turn to add it to. */
const EVENTS_WITH_CONTEXT = new Set<unknown>([
  'SessionStart',
  'UserPromptSubmit',
  'PostToolUse',
  'PostToolUseFailure',
]);

export const qwen: HostAdapter = {
  name: 'qwen',
  parse,
  answer,
  identify: ({ QWEN_CODE: marker, QWEN_CODE_SESSION_ID: session, QWEN_CODE_AGENT_ID: own }) =>
    marker && session ? agentOf(session, optionalId(own)) : undefined,
  idVariables: ['QWEN_CODE_AGENT_ID', 'QWEN_CODE_SESSION_ID'],
  wiring,
};

function agentOf(session: string, own: string | undefined, label?: string): AgentIdentity {
  const main = `qwen-${session}`;
  return own
    ? { id: `qwen-${own}`, host: 'qwen', label, parent: main, subagent: true }
    : { id: main, host: 'qwen', subagent: false };
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const [session, own] = [conversationId(payload.session_id), optionalId(payload.agent_id)];
  const launchDir = folderOf(payload.cwd, env);
  const input = objectOf(payload.tool_input);
  const call = toolCall(payload.tool_name, input);
  const transcript = asString(payload.transcript_path);
  const ownTranscript = transcript && own && subagentTranscript(transcript, session, own);
  const common = {
    agent: agentOf(session, own, asString(payload.agent_type)),
    cwd: call?.kind === 'shell' ? workingFolder(launchDir, input.directory) : launchDir,
    launchDir,
    contextOnlyAfter: true,
    ignoresRewrite: true,
    tool: asString(payload.tool_name),
    transcriptPath: ownTranscript ?? transcript,
    task: ownTranscript ? { file: ownTranscript, textOf: taskIn } : undefined,
  };
  const lastReply = asString(payload.last_assistant_message);
  switch (payload.hook_event_name) {
    case 'SessionStart':
      return { ...common, kind: 'agent-start', cause: startCause(payload.source) };
    case 'SubagentStart':
      return { ...common, kind: 'agent-start', dropsBriefing: true };
    case 'UserPromptSubmit': {
      const prompt = promptOf(payload);
      return prompt ? { ...common, kind: 'prompt', prompt } : undefined;
    }
    case 'PreToolUse':
      return call && { ...common, kind: 'before-tool', call };
    case 'PostToolUse':
      return call && { ...common, kind: 'after-tool', call };
    case 'PostToolUseFailure':
      return call && { ...common, kind: 'after-tool', call, failed: true };
    case 'Stop':
      return { ...common, kind: 'turn-end', lastReply };
    case 'StopFailure':
      // Its `last_assistant_message` is the error's text, and no reply.
      return { ...common, kind: 'turn-end', error: failureCode(payload.error) };
    case 'PreCompact':
      return { ...common, kind: 'compaction' };
    case 'SubagentStop':
      return own ? { ...common, kind: 'agent-end', lastReply } : undefined;
    case 'SessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

/** The client also submits each round of tool results as a prompt, with no text or with its own reminders. */
function promptOf({ submitted_prompt: typed, prompt }: JsonObject): string | undefined {
  if (asString(typed)) return asString(typed);
  const [before = '', ...rest] = (asString(prompt) ?? '').split('<system-reminder>');
  return (before + rest.map((piece) => piece.split('</system-reminder>').at(-1)).join('')).trim();
}

/** Every payload names the main conversation's transcript, even as `agent_transcript_path`. */
function subagentTranscript(main: string, session: string, own: string): string {
  const safe = (id: string): string => id.replace(/[^\w-]/g, '_');
  return path.join(main, '../../subagents', safe(session), `agent-${safe(own)}.jsonl`);
}

function taskIn({ type, message }: JsonObject): string | undefined {
  const { parts } = objectOf(message);
  return type === 'user' && Array.isArray(parts) ? asString(objectOf(parts[0]).text) : undefined;
}

function toolCall(tool: unknown, input: JsonObject): ToolCall | undefined {
  switch (tool) {
    case 'write_file':
      return writeCall(input.file_path, input.content);
    case 'edit':
      return editCall(input.file_path, input.old_string, input.new_string, input.replace_all);
    case 'notebook_edit':
      return editCall(input.notebook_path, undefined, undefined);
    case 'read_file':
      return readCall(input.file_path);
    case 'run_shell_command':
    case 'monitor':
      return shellCall(input.command);
    default:
      return undefined;
  }
}

/** No `updatedInput`: the client's reference lists it, but the call runs as the model gave it. */
function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const hookEventName = payload.hook_event_name;
  const refusal = event?.kind === 'before-tool' ? verdict.refuse : undefined;
  const specific = unlessEmpty({
    ...(refusal && { permissionDecision: 'deny', permissionDecisionReason: refusal }),
    additionalContext: EVENTS_WITH_CONTEXT.has(hookEventName) ? verdict.context : undefined,
  });
  return unlessEmpty({
    systemMessage: verdict.notice,
    hookSpecificOutput: specific && { hookEventName, ...specific },
  });
}
