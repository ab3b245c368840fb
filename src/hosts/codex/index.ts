import { asString, type JsonObject } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, commonAnswer, optionalId } from '../payload.js';
import { type HookTable, TIMEOUT_SECONDS } from '../table.js';
import { patchTool, shellTool } from '../tools.js';
import { history } from './history.js';

/** The longest that Codex waits as it leaves a turn or exits. It warns of a higher figure at every start. */
const EXIT_TIMEOUT_SECONDS = 3;

// Codex sends no event when a command yields and goes on running, when a patch fails, or when a turn fails.
const hooks: HookTable = {
  events: {
    SessionStart: COMMON.start,
    SubagentStart: COMMON.start,
    UserPromptSubmit: COMMON.prompt,
    PreToolUse: { kind: 'before-tool', takesContext: true, read: localCall },
    PermissionRequest: { kind: 'dialog' },
    PostToolUse: { ...COMMON.afterTool, read: localCall },
    PreCompact: { kind: 'compaction' },
    Stop: COMMON.turnEnd,
    Interrupt: { ...COMMON.interrupt, timeoutSeconds: EXIT_TIMEOUT_SECONDS },
    SubagentStop: {
      kind: 'agent-end',
      // Only here is `transcript_path` the parent's.
      read: (payload) => ({
        ...COMMON.subagentEnd.read(payload),
        transcriptPath: asString(payload.agent_transcript_path),
      }),
    },
    SessionEnd: { kind: 'agent-end', timeoutSeconds: EXIT_TIMEOUT_SECONDS },
  },
  // There is no tool to read or write one file. Code mode fires the same hooks for its inner calls.
  tools: { apply_patch: patchTool('command'), Bash: shellTool({ dialect: 'system' }) },
  details: (payload, env) => ({
    // `cwd` follows each command's `workdir`. The hook itself runs where Codex was launched.
    launchDir: env.PWD,
    // Codex turns a shell command that is only a patch into a second call, and reports the end of that one alone.
    callId: optionalId(payload.parent_tool_use_id ?? payload.tool_use_id),
  }),
  // One key that Codex does not know for the event voids the whole answer, and the tool runs.
  // It drops a rewrite that comes without `allow`. Here that word skips no approval prompt.
  answer: (reply) => commonAnswer(reply, reply.input && { permissionDecision: 'allow' }),
  // The main thread's id is the session's. A subagent has a thread of its own in the same session.
  shellIds: { conversation: 'CODEX_SESSION_ID', subagent: 'CODEX_THREAD_ID' },
};

export const codex: Client = {
  name: 'codex',
  title: 'Codex',
  markers: ['CODEX_THREAD_ID'],
  program: {
    commands: ['codex'],
    packages: ['@openai/codex'],
    // The oldest that was run with success; 0.131 ran no hooks. It does not report the end of a
    // conversation, so it fails the subagent test where that expects the parent to leave.
    oldest: '0.144.6',
    newestMajor: 0,
    whenSilent:
      'Start `codex` in the workspace, trust the folder, and approve the hooks under "Hooks need review".',
  },
  hooks,
  wiring: {
    signs: { project: ['.codex'], user: ['.codex'] },
    home: { folder: '.codex', variable: 'CODEX_HOME' },
    files: { project: ['.codex/hooks.json'], user: ['.codex/hooks.json'] },
    // Codex trusts a hook by its hash. Any change to an entry makes every user review it again.
    entry: ({ command, cmdOrPowerShell }, { timeoutSeconds = TIMEOUT_SECONDS }) => ({
      command,
      // It runs this in the session's shell, which is PowerShell as a rule, and else in cmd.
      commandWindows: cmdOrPowerShell,
      timeout: timeoutSeconds,
    }),
    instructions: { project: 'AGENTS.md' },
    mcp: { file: { project: '.codex/config.toml', user: '.codex/config.toml' }, key: 'mcp_servers' },
    notes: (scope) => [
      `Codex: start it once${scope === 'user' ? '' : ', trust the folder,'} and approve the hooks under "Hooks need review". Until then \`codex exec\` skips them without a warning.`,
      'Codex: launched in a subfolder, it needs `--add-dir <workspace>` to write to the session.',
    ],
  },
  history,
};

/** Skips a call that will not run, since it is only being reviewed, and one that acts on another machine's files. */
function localCall(payload: JsonObject): object | undefined {
  return payload.review_only === true || payload.tool_target_is_remote === true ? undefined : {};
}
