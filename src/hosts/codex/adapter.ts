import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { AgentIdentity, HookEvent, ToolCall, Verdict } from '../hook-event.js';
import type { HostAdapter } from '../host.js';
import { conversationId, folderOf, optionalId, startCause, unlessEmpty } from '../payload.js';
import { patchCall, redirectPatch, systemShellCall } from '../tool-calls.js';
import { wiring } from './wiring.js';

const EVENTS_WITH_CONTEXT = new Set<HookEvent['kind'] | undefined>([
  'agent-start',
  'prompt',
  'before-tool',
  'after-tool',
]);

export const codex: HostAdapter = {
  name: 'codex',
  parse,
  answer,
  identify: ({ CODEX_THREAD_ID: thread, CODEX_SESSION_ID: session }) =>
    thread ? agentOf(session || thread, thread) : undefined,
  idVariables: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID'],
  wiring,
};

/** The main thread's id is the session's. A subagent has a thread of its own in the same session. */
function agentOf(session: string, thread = session, label?: string): AgentIdentity {
  const id = `codex-${thread}`;
  if (thread === session) return { id, host: 'codex', subagent: false };
  return { id, host: 'codex', label, parent: `codex-${session}`, subagent: true };
}

function parse(payload: JsonObject, env: Environment): HookEvent | undefined {
  const common = {
    agent: agentOf(
      conversationId(payload.session_id),
      optionalId(payload.agent_id),
      asString(payload.agent_type),
    ),
    cwd: folderOf(payload.cwd, env),
    // `cwd` follows each command's `workdir`. The hook itself runs where Codex was launched.
    launchDir: env.PWD,
    tool: asString(payload.tool_name),
    // `transcript_path` is the agent's own, except when a subagent stops: then it is the parent's.
    transcriptPath: asString(
      payload.hook_event_name === 'SubagentStop' ? payload.agent_transcript_path : payload.transcript_path,
    ),
  };
  const lastReply = asString(payload.last_assistant_message);
  switch (payload.hook_event_name) {
    case 'SessionStart':
    case 'SubagentStart':
      return { ...common, kind: 'agent-start', cause: startCause(payload.source) };
    case 'UserPromptSubmit':
      return { ...common, kind: 'prompt', prompt: asString(payload.prompt) };
    case 'PreToolUse':
    case 'PostToolUse': {
      const kind = payload.hook_event_name === 'PreToolUse' ? 'before-tool' : 'after-tool';
      const call = toolCall(payload);
      return call && { ...common, kind, call };
    }
    case 'Stop':
      return { ...common, kind: 'turn-end', lastReply };
    case 'PreCompact':
      return { ...common, kind: 'compaction' };
    case 'SubagentStop':
    case 'SessionEnd':
      return { ...common, kind: 'agent-end', lastReply };
    default:
      return undefined;
  }
}

/** Codex has no tool to read or write one file. Code mode fires the same hooks for its inner calls. */
function toolCall({ tool_name: tool, tool_input: input }: JsonObject): ToolCall | undefined {
  if (tool === 'apply_patch') return patchCall(objectOf(input).command);
  return tool === 'Bash' ? systemShellCall(objectOf(input).command) : undefined;
}

/** One key that Codex does not know for the event voids the whole answer, and the tool runs. */
function answer(verdict: Verdict, event: HookEvent | undefined, payload: JsonObject): JsonObject | undefined {
  const specific = unlessEmpty({
    ...(event?.kind === 'before-tool' && decision(verdict, objectOf(payload.tool_input))),
    additionalContext: EVENTS_WITH_CONTEXT.has(event?.kind) ? verdict.context : undefined,
  });
  return unlessEmpty({
    systemMessage: verdict.notice,
    hookSpecificOutput: specific && { hookEventName: payload.hook_event_name, ...specific },
  });
}

function decision(verdict: Verdict, input: JsonObject): JsonObject | undefined {
  if (verdict.refuse) return { permissionDecision: 'deny', permissionDecisionReason: verdict.refuse };
  const updatedInput = redirectPatch(input, 'command', verdict);
  // Codex drops a rewrite that comes without `allow`. Here that word skips no approval prompt.
  return updatedInput && { permissionDecision: 'allow', updatedInput };
}
