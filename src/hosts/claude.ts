import type { AgentIdentity, Environment } from '../core/agents.js';
import type { FileChange, HookEvent, ToolCall, TypedCommand, Verdict } from '../core/hook-event.js';
import { asString, isObject, type JsonObject } from '../core/json.js';
import type { HostAdapter } from './adapter.js';
import { claudeWiring } from './claude-wiring.js';

const TYPED_COMMAND = /^(?:session-guard:)?(session-(?:start|closeout|resume))$/;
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
  // A subagent's shell has the same variables as its parent's. Only the hook can tell them apart.
  identify: (env) =>
    env.CLAUDECODE && env.CLAUDE_CODE_SESSION_ID ? mainAgent(env.CLAUDE_CODE_SESSION_ID) : undefined,
};

function mainAgent(sessionId: string): AgentIdentity {
  return { id: `claude-${sessionId}`, host: 'claude', subagent: false };
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const [sessionId, agentId, cwd] = [payload.session_id, payload.agent_id, payload.cwd].map(asString);
  if (!sessionId || !cwd) return undefined;
  const main = mainAgent(sessionId);
  const label = asString(payload.agent_type);
  const common = {
    // `agent_type` does not make a subagent: the main thread has one under `--agent`.
    agent: agentId
      ? { id: `claude-${agentId}`, host: 'claude', label, parent: main.id, subagent: true }
      : main,
    cwd,
    launchDir: env.CLAUDE_PROJECT_DIR,
    attended: env.CLAUDE_CODE_SESSION_ATTENDED === '1',
    transcriptPath: asString(agentId ? payload.agent_transcript_path : payload.transcript_path),
  };
  const lastReply = asString(payload.last_assistant_message);
  const call = toolCall(payload);
  switch (payload.hook_event_name) {
    case 'SessionStart':
    case 'SubagentStart':
      return { ...common, kind: 'agent-start', envFile: env.CLAUDE_ENV_FILE };
    case 'UserPromptSubmit':
      return { ...common, kind: 'prompt' };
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
      return { ...common, kind: 'turn-end', lastReply };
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

function pathKey(payload: JsonObject): string {
  return payload.tool_name === 'NotebookEdit' ? 'notebook_path' : 'file_path';
}

function toolCall(payload: JsonObject): ToolCall | undefined {
  const input = payload.tool_input;
  if (!isObject(input)) return undefined;
  if (payload.tool_name === 'Bash') {
    return typeof input.command === 'string' ? { kind: 'shell', command: input.command } : undefined;
  }
  const path = asString(input[pathKey(payload)]);
  if (!path) return undefined;
  switch (payload.tool_name) {
    case 'Read':
      return { kind: 'read', path };
    case 'Write': {
      const content = typeof input.content === 'string' ? input.content : undefined;
      return { kind: 'files', changes: [{ action: 'write', path, content }] };
    }
    case 'Edit':
    case 'MultiEdit':
    case 'NotebookEdit':
      return { kind: 'files', changes: [editOf(path, input)] };
    default:
      return undefined;
  }
}

function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const { refuse, ask, paths, context, notice } = verdict;
  if (refuse && event?.kind === 'typed-command') return { decision: 'block', reason: refuse };

  const input = isObject(payload.tool_input) ? payload.tool_input : {};
  const redirected = paths?.get(String(input[pathKey(payload)]));
  // No `allow`, not even with a rewrite: it would skip the person's permission prompts.
  const specific = {
    ...(refuse && { permissionDecision: 'deny', permissionDecisionReason: refuse }),
    ...(ask && {
      permissionDecision: 'ask',
      permissionDecisionReason: ask.reason,
      updatedInput: { ...input, command: ask.command },
    }),
    ...(redirected && { updatedInput: { ...input, [pathKey(payload)]: redirected } }),
    ...(context &&
      EVENTS_WITH_CONTEXT.has(String(payload.hook_event_name)) && { additionalContext: context }),
  };
  const reply = {
    ...(notice && { systemMessage: notice }),
    ...(Object.keys(specific).length > 0 && {
      hookSpecificOutput: { hookEventName: payload.hook_event_name, ...specific },
    }),
  };
  return Object.keys(reply).length > 0 ? reply : undefined;
}

/** An edit with an empty `old_string` creates the file. */
function editOf(path: string, input: JsonObject): FileChange {
  const { old_string: from, new_string: to, replace_all: all } = input;
  if (typeof from !== 'string' || typeof to !== 'string') return { action: 'edit', path };
  if (from === '') return { action: 'write', path, content: to };
  return { action: 'edit', path, replacements: [{ from, to, all: all === true }] };
}
