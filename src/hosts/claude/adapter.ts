import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, ToolCall, TypedCommand, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, failureCode, folderOf, optionalId, startCause, unlessEmpty } from '../payload.js';
import {
  editCall,
  multiEditCall,
  powerShellCall,
  readCall,
  redirectPath,
  shellCall,
  writeCall,
} from '../tool-calls.js';
import { claudeWiring, DIALOGS } from './wiring.js';

const TYPED_COMMAND = /^(?:session-guard:)?(session-(?:start|closeout|resume|pause))$/;
const EVENTS_WITH_CONTEXT = new Set([
  'SessionStart',
  'SubagentStart',
  'UserPromptSubmit',
  'UserPromptExpansion',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
]);

export const claude: HostAdapter = {
  name: 'claude',
  parse,
  answer,
  wiring: claudeWiring,
  hasEnvFile: true,
  idVariables: ['CLAUDE_CODE_SESSION_ID'],
  // A subagent's shell has the same variables as its parent's. Only the hook can tell them apart.
  identify: (env) =>
    env.CLAUDECODE && env.CLAUDE_CODE_SESSION_ID ? mainAgent(env.CLAUDE_CODE_SESSION_ID) : undefined,
};

function mainAgent(sessionId: string): AgentIdentity {
  return { id: `claude-${sessionId}`, host: 'claude', subagent: false };
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const main = mainAgent(conversationId(payload.session_id));
  const agentId = optionalId(payload.agent_id);
  const label = asString(payload.agent_type);
  const common = {
    // `agent_type` does not make a subagent: the main thread has one under `--agent`.
    agent: agentId
      ? { id: `claude-${agentId}`, host: 'claude', label, parent: main.id, subagent: true }
      : main,
    cwd: folderOf(payload.cwd, env),
    launchDir: env.CLAUDE_PROJECT_DIR,
    attended: env.CLAUDE_CODE_SESSION_ATTENDED === '1',
    transcriptPath: asString(agentId ? payload.agent_transcript_path : payload.transcript_path),
    tool: asString(payload.tool_name),
    callId: optionalId(payload.tool_use_id),
    task: agentId ? taskOf(asString(payload.transcript_path), agentId) : undefined,
  };
  const lastReply = asString(payload.last_assistant_message);
  const call = toolCall(payload);
  switch (payload.hook_event_name) {
    case 'SessionStart':
    case 'SubagentStart':
      return {
        ...common,
        kind: 'agent-start',
        envFile: env.CLAUDE_ENV_FILE,
        cause: startCause(payload.source),
      };
    case 'UserPromptSubmit':
      return { ...common, kind: 'prompt', prompt: promptOf(payload) };
    case 'UserPromptExpansion': {
      const name = TYPED_COMMAND.exec(asString(payload.command_name) ?? '')?.[1] as TypedCommand | undefined;
      return name && { ...common, kind: 'typed-command', name, args: asString(payload.command_args) ?? '' };
    }
    case 'PreToolUse':
      return call && { ...common, kind: 'before-tool', call };
    case 'PostToolUse':
      return call && { ...common, kind: 'after-tool', call };
    case 'PostToolUseFailure':
      return call && { ...common, kind: 'after-tool', call, failed: true };
    case 'Stop':
      return { ...common, kind: 'turn-end', lastReply, backgroundCalls: backgroundCalls(payload) };
    case 'PermissionDenied':
      return common.callId ? { ...common, kind: 'calls-ended', callIds: [common.callId] } : undefined;
    case 'StopFailure':
      // Its `last_assistant_message` is the error's text, and no reply.
      return { ...common, kind: 'turn-end', error: failureCode(payload.error) };
    case 'Notification':
      return DIALOGS.includes(asString(payload.notification_type) ?? '')
        ? { ...common, kind: 'dialog' }
        : undefined;
    case 'Interrupt':
      return { ...common, kind: 'turn-end', interrupted: true };
    case 'PreCompact':
      return { ...common, kind: 'compaction' };
    case 'SubagentStop':
      // Compaction ends a helper of the client's own, which has no type and never started.
      return label ? { ...common, kind: 'agent-end', lastReply } : undefined;
    case 'SessionEnd':
      return { ...common, kind: 'agent-end' };
    default:
      return undefined;
  }
}

/** The client also submits a background task's result this way, and no field says so. */
function promptOf({ prompt }: JsonObject): string | undefined {
  return asString(prompt)?.startsWith('<task-notification>') ? undefined : asString(prompt);
}

/** A subagent's payloads name its parent's transcript, beside which is its own. */
function taskOf(parentTranscript: string | undefined, agentId: string): HookEvent['task'] {
  if (!parentTranscript?.endsWith('.jsonl') || !/^[\w-]+$/.test(agentId)) return undefined;
  return {
    file: `${parentTranscript.slice(0, -'.jsonl'.length)}/subagents/agent-${agentId}.jsonl`,
    textOf: ({ type, message }) => (type === 'user' ? asString(objectOf(message).content) : undefined),
  };
}

function backgroundCalls({ background_tasks: tasks }: JsonObject): string[] | undefined {
  if (!Array.isArray(tasks)) return undefined;
  return tasks.map(objectOf).flatMap(({ id, type }) => (type === 'subagent' ? [] : (optionalId(id) ?? [])));
}

function inBackground(call: ToolCall | undefined, payload: JsonObject): ToolCall | undefined {
  const taskId = optionalId(objectOf(payload.tool_response).backgroundTaskId);
  const isBackground = taskId || objectOf(payload.tool_input).run_in_background === true;
  return call?.kind === 'shell' && isBackground ? { ...call, background: true, taskId } : call;
}

function pathKey(payload: JsonObject): string {
  return payload.tool_name === 'NotebookEdit' ? 'notebook_path' : 'file_path';
}

function toolCall(payload: JsonObject): ToolCall | undefined {
  const input = objectOf(payload.tool_input);
  const file = input[pathKey(payload)];
  switch (payload.tool_name) {
    case 'Bash':
      return inBackground(shellCall(input.command), payload);
    case 'PowerShell':
      return inBackground(powerShellCall(input.command), payload);
    case 'Read':
      return readCall(file);
    case 'Write':
      return writeCall(file, input.content);
    case 'MultiEdit':
      return multiEditCall(file, input.edits);
    case 'Edit':
    case 'NotebookEdit':
      return editCall(file, input.old_string, input.new_string, input.replace_all, 'exact');
    default:
      return undefined;
  }
}

function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const { refuse, ask, context, notice } = verdict;
  if (refuse && event?.kind === 'typed-command') return { decision: 'block', reason: refuse };

  const input = objectOf(payload.tool_input);
  const command = ask?.command ?? verdict.command;
  const hookEventName = asString(payload.hook_event_name) ?? '';
  // No `allow`, not even with a rewrite: it would skip the person's permission prompts.
  const specific = unlessEmpty({
    ...(refuse && { permissionDecision: 'deny', permissionDecisionReason: refuse }),
    ...(ask && { permissionDecision: 'ask', permissionDecisionReason: ask.reason }),
    updatedInput: command ? { ...input, command } : redirectPath(input, pathKey(payload), verdict),
    ...(context && EVENTS_WITH_CONTEXT.has(hookEventName) && { additionalContext: context }),
  });
  return unlessEmpty({
    systemMessage: notice || undefined,
    hookSpecificOutput: specific && { hookEventName, ...specific },
  });
}
