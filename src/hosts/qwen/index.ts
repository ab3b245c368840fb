import path from 'node:path';
import { asString, type JsonObject, objectOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, commonAnswer, dialogNotification } from '../payload.js';
import { anchored, type HookTable, TIMEOUT_SECONDS } from '../table.js';
import { editTool, exitWorktreeTool, readTool, shellTool, writeTool } from '../tools.js';
import { withoutElements } from '../wording.js';
import { history } from './history.js';

const SETTINGS = '.qwen/settings.json';

const hooks: HookTable = {
  events: {
    SessionStart: COMMON.start,
    SubagentStart: { kind: 'agent-start', read: () => ({ dropsBriefing: true }) },
    UserPromptSubmit: {
      ...COMMON.prompt,
      // Each round of tool results is submitted too. By then its calls are over, the denied ones included.
      read(payload) {
        const prompt = promptOf(payload);
        return prompt ? { prompt } : { kind: 'calls-ended' };
      },
    },
    PreToolUse: { kind: 'before-tool' },
    Notification: dialogNotification('permission_prompt'),
    PostToolUse: COMMON.afterTool,
    PostToolUseFailure: COMMON.toolFailure,
    PreCompact: { kind: 'compaction' },
    Stop: COMMON.turnEnd,
    StopFailure: COMMON.turnFailure,
    SubagentStop: COMMON.subagentEnd,
    SessionEnd: { kind: 'agent-end' },
  },
  tools: {
    write_file: writeTool('file_path', 'content'),
    edit: editTool('file_path', { from: 'old_string', to: 'new_string', all: 'replace_all' }),
    notebook_edit: editTool('notebook_path'),
    read_file: readTool('file_path'),
    run_shell_command: shellTool({
      folderKey: 'directory',
      background: (input) => input.is_background === true,
    }),
    monitor: shellTool({ folderKey: 'directory', background: () => true }),
    exit_worktree: exitWorktreeTool(({ name }) => asString(name) && `.qwen/worktrees/${name}`),
  },
  matcherOf: anchored,
  // Its reference lists `updatedInput`, but the call runs as the model gave it.
  quirks: { contextOnlyAfter: true, ignoresRewrite: true },
  details(payload) {
    const file = subagentTranscript(payload);
    return file ? { transcriptPath: file, task: { file, textOf: taskIn } } : {};
  },
  answer: commonAnswer,
  shellIds: { conversation: 'QWEN_CODE_SESSION_ID', subagent: 'QWEN_CODE_AGENT_ID' },
};

export const qwen: Client = {
  name: 'qwen',
  title: 'Qwen Code',
  markers: ['QWEN_CODE'],
  instructionsName: 'QWEN',
  program: {
    commands: ['qwen'],
    packages: ['@qwen-code/qwen-code'],
    // The only version that was run.
    oldest: '0.24.4',
    newestMajor: 0,
    whenSilent:
      'Launch it in the top folder of the workspace, trust that folder, and leave out --bare, --safe-mode and "disableAllHooks".',
  },
  hooks,
  wiring: {
    signs: { project: ['.qwen', 'QWEN.md'], user: ['.qwen'] },
    home: { folder: '.qwen', variable: 'QWEN_HOME' },
    files: { project: [SETTINGS], user: [SETTINGS] },
    launchFolderOnly: [SETTINGS],
    entry: ({ command }) => ({ name: 'session-guard', command, timeout: TIMEOUT_SECONDS }),
    // It reads AGENTS.md as well as QWEN.md, so a section in the latter would often be read twice.
    instructions: { project: 'AGENTS.md' },
    windowsShell: 'cmd-or-powershell',
    expandsImports: true,
    hooksOffSettings: [
      { keys: ['disableAllHooks'] },
      { keys: ['tools', 'executionSandbox'], userOnly: true },
    ],
    mcp: { file: { project: SETTINGS, user: SETTINGS }, key: 'mcpServers' },
    notes: (scope) => [
      scope === 'user'
        ? 'Qwen Code: restart it. The hooks act only in a workspace that has a .session-guard folder.'
        : 'Qwen Code: restart it, and trust the folder if it asks. Launched in a subfolder, it loads no project hooks; `session-guard init --user --host qwen` covers that case.',
    ],
  },
  history,
};

/** What the person typed, without the reminders that the client adds. */
function promptOf({ submitted_prompt: typed, prompt }: JsonObject): string | undefined {
  return asString(typed) ?? withoutElements(asString(prompt) ?? '', 'system-reminder');
}

/** Every payload names the main conversation's transcript, even as `agent_transcript_path`. */
function subagentTranscript(payload: JsonObject): string | undefined {
  const safe = (id: unknown): string | undefined => asString(id)?.replace(/[^\w-]/g, '_');
  const main = asString(payload.transcript_path);
  const [session, own] = [payload.session_id, payload.agent_id].map(safe);
  return main && session && own && path.join(main, '../../subagents', session, `agent-${own}.jsonl`);
}

function taskIn({ type, message }: JsonObject): string | undefined {
  const { parts } = objectOf(message);
  return type === 'user' && Array.isArray(parts) ? asString(objectOf(parts[0]).text) : undefined;
}
