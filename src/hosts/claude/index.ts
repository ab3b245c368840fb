import { asString, type JsonObject, objectOf, objectsOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import type { HookEvent } from '../hook-event.js';
import { COMMON, commonAnswer, dialogNotification, lastReplyIn, optionalId } from '../payload.js';
import { type HookTable, TIMEOUT_SECONDS } from '../table.js';
import { editTool, exitWorktreeTool, multiEditTool, readTool, shellTool, writeTool } from '../tools.js';
import { commands, typedCommandOf } from './commands.js';
import { history } from './history.js';

const SETTINGS = '.claude/settings.json';
const PROJECT_PATH = 'PATH="$PATH:$CLAUDE_PROJECT_DIR/node_modules/.bin" ';
const EDIT_KEYS = { from: 'old_string', to: 'new_string', all: 'replace_all', matching: 'exact' } as const;

export const hooks: HookTable = {
  events: {
    SessionStart: {
      ...COMMON.start,
      read: (payload, env) => ({ ...COMMON.start.read(payload), envFile: env.CLAUDE_ENV_FILE }),
    },
    SubagentStart: COMMON.start,
    UserPromptSubmit: { ...COMMON.prompt, read: (payload) => ({ prompt: promptOf(payload) }) },
    UserPromptExpansion: {
      kind: 'typed-command',
      takesContext: true,
      // The command may back up a large session.
      timeoutSeconds: 3600,
      read(payload) {
        const name = typedCommandOf(asString(payload.command_name) ?? '');
        return name && { name, args: asString(payload.command_args) ?? '' };
      },
    },
    PreToolUse: { kind: 'before-tool', takesContext: true },
    // A shell command embedded in a skill. Asking or rewriting would keep it from running, and it has no after-tool
    // event. Its id begins with that of the call that loaded the skill, so it ends when that call's batch does.
    PreSkillShellCommand: {
      kind: 'before-tool',
      matcher: '',
      read: ({ tool_use_id: id }) => ({
        callId: optionalId(id)?.split(':')[0],
        attended: false,
        ignoresRewrite: true,
        contextOnlyAfter: true,
      }),
    },
    PostToolUse: COMMON.afterTool,
    PostToolUseFailure: COMMON.toolFailure,
    // The only event after a denied call. It fires after every call and takes no matcher, so it is async to avoid a
    // delay.
    PostToolBatch: { kind: 'calls-ended', async: true, read: changingCallsOf },
    Notification: dialogNotification('permission_prompt', 'elicitation_dialog'),
    Stop: {
      kind: 'turn-end',
      read: (payload) => ({ lastReply: lastReplyIn(payload), backgroundCalls: backgroundCallsOf(payload) }),
    },
    StopFailure: COMMON.turnFailure,
    Interrupt: COMMON.interrupt,
    // Compaction ends a helper of the client's own, which has no type and never started.
    SubagentStop: {
      kind: 'agent-end',
      read: (payload) => (asString(payload.agent_type) ? { lastReply: lastReplyIn(payload) } : undefined),
    },
    PreCompact: { kind: 'compaction' },
    // These hooks get a second or two unless they ask for more.
    SessionEnd: { kind: 'agent-end', timeoutSeconds: TIMEOUT_SECONDS },
  },
  tools: {
    Write: writeTool('file_path', 'content'),
    Edit: editTool('file_path', EDIT_KEYS),
    MultiEdit: multiEditTool('file_path', 'edits', EDIT_KEYS),
    NotebookEdit: editTool('notebook_path'),
    Read: readTool('file_path'),
    Bash: shellTool({ background }),
    PowerShell: shellTool({ dialect: 'powershell', background }),
    Monitor: shellTool({
      background: (_input, { tool_response: result }) => optionalId(objectOf(result).taskId) ?? true,
    }),
    ExitWorktree: exitWorktreeTool((_input, payload) => worktreeOf(payload)),
  },
  // `Delete` is a tool of Cursor, which runs these entries too.
  matcherOf: (tools) => [...tools, 'Delete'].join('|'),
  details: (payload, env, { subagent }) => ({
    attended: env.CLAUDE_CODE_SESSION_ATTENDED === '1',
    ...(subagent && { transcriptPath: asString(payload.agent_transcript_path), task: taskOf(payload) }),
  }),
  answer: (reply) =>
    reply.refuse && reply.kind === 'typed-command'
      ? { decision: 'block', reason: reply.refuse }
      : commonAnswer(reply),
  // A subagent's shell has the same variables as its parent's. Only the hook can tell them apart.
  shellIds: { conversation: 'CLAUDE_CODE_SESSION_ID' },
  hasEnvFile: true,
};

export const claude: Client = {
  name: 'claude',
  title: 'Claude Code',
  markers: ['CLAUDECODE'],
  instructionsName: 'CLAUDE',
  program: {
    commands: ['claude'],
    packages: ['@anthropic-ai/claude-code'],
    // From its changelog: in earlier versions, one unknown hook event voids the whole settings file.
    oldest: '2.1.101',
    newestMajor: 2,
    whenSilent:
      'Restart Claude Code in the workspace and trust the folder, without --bare or a setting that turns hooks off.',
  },
  hooks,
  wiring: {
    signs: { project: ['.claude', 'CLAUDE.md', 'CLAUDE.local.md'], user: ['.claude'] },
    home: { folder: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
    // Launched in a subfolder, it skips the project's shared settings but loads the repository's local ones.
    // So both get the hooks, and it runs a line that it finds in both only once.
    files: { project: [SETTINGS, '.claude/settings.local.json'], user: [SETTINGS] },
    launchFolderOnly: [SETTINGS],
    entry: ({ command }, { timeoutSeconds: timeout, async }) => ({ command, timeout, async }),
    instructions: { project: 'CLAUDE.md', user: '.claude/CLAUDE.md' },
    commands,
    launchVariable: 'CLAUDE_PROJECT_DIR',
    // Where Git Bash is missing, and wherever Copilot CLI runs these entries.
    windowsShell: 'powershell',
    readsMainCheckout: true,
    expandsImports: true,
    fallbackInstructions: 'AGENTS.md',
    hooksOffSettings: [{ keys: ['disableAllHooks'] }],
    // In a project it goes into the local settings: in the shared ones it would hide each teammate's status line.
    statusLine: {
      key: 'statusLine',
      value: (scope) => ({
        type: 'command',
        command: `${scope === 'user' ? '' : PROJECT_PATH}session-guard statusline`,
      }),
    },
    plugin: { rootVariable: 'CLAUDE_PLUGIN_ROOT', userSettings: 'settings.json' },
    mcp: {
      file: { project: '.mcp.json', user: '.claude.json' },
      movedFile: '.claude/.claude.json',
      key: 'mcpServers',
      note: 'Claude Code: approve the MCP server session-guard when it asks.',
    },
    notes: (scope) => [
      scope === 'user'
        ? 'Claude Code: the hooks act only in a workspace that has a .session-guard folder.'
        : 'Claude Code: restart it, and trust the folder if it asks. To launch it from a subfolder, each teammate must run init too; outside a git repository, run `session-guard init --user`.',
    ],
  },
  history,
};

/** The client also submits a background task's result this way, and no field says so. */
function promptOf({ prompt }: JsonObject): string | undefined {
  return asString(prompt)?.startsWith('<task-notification>') ? undefined : asString(prompt);
}

/** A subagent's payloads name its parent's transcript, beside which is its own. */
function taskOf({ transcript_path: parent, agent_id: id }: JsonObject): HookEvent['task'] {
  const stem = /^(.*)\.jsonl$/s.exec(asString(parent) ?? '')?.[1];
  if (!stem || !/^[\w-]+$/.test(asString(id) ?? '')) return undefined;
  return {
    file: `${stem}/subagents/agent-${id}.jsonl`,
    textOf: ({ type, message }) => (type === 'user' ? asString(objectOf(message).content) : undefined),
  };
}

/** The client also moves a slow command to the background by itself, which only the result shows. */
function background(input: JsonObject, { tool_response: result }: JsonObject): string | boolean {
  return optionalId(objectOf(result).backgroundTaskId) ?? input.run_in_background === true;
}

function backgroundCallsOf({ background_tasks: tasks }: JsonObject): string[] | undefined {
  if (!Array.isArray(tasks)) return undefined;
  return tasks.map(objectOf).flatMap(({ id, type }) => (type === 'subagent' ? [] : (optionalId(id) ?? [])));
}

function changingCallsOf({ tool_calls: calls }: JsonObject): { callIds: string[] } | undefined {
  const mayBeOpen = (tool = ''): boolean => tool === 'Skill' || hooks.tools[tool]?.changesFiles === true;
  const callIds = objectsOf(calls)
    .filter(({ tool_name: tool }) => mayBeOpen(asString(tool)))
    .flatMap(({ tool_use_id: id }) => optionalId(id) ?? []);
  return callIds.length > 0 ? { callIds } : undefined;
}

/** Before the call the agent is in the worktree, though perhaps in a subfolder. Afterwards the result names it. */
function worktreeOf({ cwd, tool_response: result }: JsonObject): string | undefined {
  const top = /^.*[\\/]\.claude[\\/]worktrees[\\/][^\\/]+/.exec(asString(cwd) ?? '')?.[0];
  return asString(objectOf(result).worktreePath) ?? top ?? asString(cwd);
}
