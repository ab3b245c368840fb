import type { Environment } from '../../lib/environment.js';
import { asString, type JsonObject, objectOf, parseObject } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, dialogNotification, unlessEmpty } from '../payload.js';
import { type Answer, type HookTable, type Reply, TIMEOUT_SECONDS } from '../table.js';
import { editTool, oneOfTools, patchTool, readTool, shellTool, writeTool } from '../tools.js';
import { history } from './history.js';

const EVENTS_WITH_TRANSCRIPT = new Set<unknown>(['Stop', 'SubagentStop', 'PreCompact']);
const PATH_KEYS = ['path', 'file_path'];
const VIEW = readTool(PATH_KEYS);
const CREATE = writeTool(PATH_KEYS, ['file_text', 'content']);
const REPLACE = editTool(PATH_KEYS, { from: 'old_str', to: 'new_str' });
const PATCH = patchTool('input');

// Events that are spelled with a capital get payloads in snake case, with Claude Code's names for the tools.
// Copilot also runs Claude Code's entries, with the same payload. Calls have no ids, and a denied one reports no end.
const hooks: HookTable = {
  events: {
    SessionStart: { kind: 'agent-start', takesContext: true },
    SubagentStart: { kind: 'agent-start', takesContext: true },
    UserPromptSubmit: {
      ...COMMON.prompt,
      read: ({ prompt }) => ({ prompt: asString(prompt), mayPrecedeStart: true }),
    },
    PreToolUse: { kind: 'before-tool' },
    Notification: dialogNotification('permission_prompt', 'elicitation_dialog'),
    PostToolUse: COMMON.afterTool,
    PostToolUseFailure: COMMON.toolFailure,
    Stop: { kind: 'turn-end' },
    SubagentStop: COMMON.subagentEnd,
    PreCompact: { kind: 'compaction' },
    SessionEnd: { kind: 'agent-end' },
  },
  tools: {
    Write: CREATE,
    // This name stands for three tools, of which one can also view and create.
    Edit: oneOfTools(({ command, input }) => {
      if (command === 'view') return VIEW;
      if (command === 'create') return CREATE;
      return typeof input === 'string' ? PATCH : REPLACE;
    }),
    Read: VIEW,
    Bash: shellTool({ dialect: 'system', background }),
  },
  // The names that versions before 1.0.62 use. Such a call is not judged, but once it has arrived `doctor` reports it.
  matcherOf: (tools) => [...tools, 'bash', 'powershell', 'edit'].join('|'),
  quirks: { contextOnlyAfter: true, needsParentFolder: true },
  recognises,
  normalise(payload) {
    const { tool_input: given } = payload;
    const isSubagentStart = 'agentName' in payload && payload.agent_id;
    return {
      ...payload,
      // A subagent's start is the one payload that names no event.
      hook_event_name: payload.hook_event_name ?? (isSubagentStart && 'SubagentStart'),
      // The session is the subagent's own in its calls, and its parent's at its start and end.
      session_id: payload.session_id ?? payload.sessionId,
      // Arguments come as an object, as JSON text or, for a patch, as the bare patch.
      tool_input: typeof given === 'string' ? (parseObject(given) ?? { input: given }) : given,
      isBarePatch: typeof given === 'string' && !parseObject(given),
    };
  },
  details: (payload, env, { subagent }) => ({
    mayRepeat: 'timestamp' in payload,
    // A subagent's turns are in the main agent's transcript, and are read with those.
    transcriptPath: subagent
      ? undefined
      : (asString(payload.transcript_path) ?? usualTranscript(payload, env)),
  }),
  answer,
  // No `shellIds`: a subagent's shell is given an id that no payload has, so an id there names nobody for certain.
};

export const copilot: Client = {
  name: 'copilot',
  title: 'Copilot CLI',
  markers: ['COPILOT_CLI'],
  program: {
    commands: ['copilot'],
    packages: ['@github/copilot'],
    hasCommonName: true,
    // From its changelog: the first with all that the hooks use. Before 1.0.62 its tools have other
    // names, so no call is judged.
    oldest: '1.0.67',
    newestMajor: 1,
    whenSilent:
      'Trust the folder in Copilot CLI, or run `session-guard init --user --host copilot`, which needs no trust.',
  },
  hooks,
  wiring: {
    signs: { project: ['.github/copilot', '.github/copilot-instructions.md'], user: ['.copilot'] },
    home: { folder: '.copilot', variable: 'COPILOT_HOME' },
    files: { project: ['.github/hooks/session-guard.json'], user: ['.copilot/hooks/session-guard.json'] },
    document(subscriptions, lineFor) {
      const entries = subscriptions.map(({ event, matcher }) => {
        const { command: bash, powerShell: powershell } = lineFor(event);
        return [event, [{ type: 'command', matcher, bash, powershell, timeoutSec: TIMEOUT_SECONDS }]];
      });
      return { version: 1, hooks: Object.fromEntries(entries) };
    },
    instructions: { project: 'AGENTS.md' },
    launchVariable: 'COPILOT_PROJECT_DIR',
    userHooksAlwaysAct: true,
    notes: (scope) => [
      scope === 'user'
        ? 'Copilot CLI: restart it. The hooks act only in a workspace that has a .session-guard folder.'
        : 'Copilot CLI: restart it, and trust the folder. Until then `copilot -p` skips these hooks without a warning; `session-guard init --user --host copilot` covers that case.',
    ],
  },
  history,
};

/**
 * Claude Code and Codex send no timestamp. Gemini does, but always with a transcript, and has none of those events.
 * VS Code's agent has them, and keeps its transcripts under another name.
 */
function recognises(payload: JsonObject): boolean {
  if (!('timestamp' in payload) || 'permission_mode' in payload) return false;
  if (asString(payload.transcript_path)?.includes('copilot-chat')) return false;
  if (asString(payload.tool_use_id)?.includes('__vscode')) return false;
  return !('transcript_path' in payload) || EVENTS_WITH_TRANSCRIPT.has(payload.hook_event_name);
}

/** Most payloads do not name the transcript. */
function usualTranscript({ session_id: id }: JsonObject, env: Environment): string | undefined {
  const userHome = env.HOME || env.USERPROFILE;
  const home = env.COPILOT_HOME || (userHome && `${userHome}/.copilot`);
  return home && typeof id === 'string' && /^[\w-]+$/.test(id)
    ? `${home}/session-state/${id}/events.jsonl`
    : undefined;
}

/** A command that outlasts its `initial_wait` goes on in the background, which only the result's last line shows. */
function background(input: JsonObject, { tool_result: result }: JsonObject): boolean {
  const text = asString(objectOf(result).text_result_for_llm) ?? '';
  return input.mode === 'async' || /<command with shellId: \S+ is still running/.test(text.slice(-1000));
}

/** The answer has no field for the person, but a line of progress before it stays in the client's timeline. */
function answer(reply: Reply): Answer {
  const result = resultOf(reply);
  return reply.notice ? [{ type: 'progress', message: reply.notice }, result ?? {}] : result;
}

function resultOf({ payload, refuse, input, context }: Reply): JsonObject | undefined {
  if (refuse) return { permissionDecision: 'deny', permissionDecisionReason: refuse };
  // A patch that came as bare text must go back so, or the tool fails.
  return unlessEmpty({
    modifiedArgs: payload.isBarePatch ? input?.input : input,
    additionalContext: context,
  });
}
