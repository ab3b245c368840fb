import { asString, objectOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, commonAnswer, dialogNotification, unlessEmpty } from '../payload.js';
import { anchored, type HookTable, TIMEOUT_SECONDS } from '../table.js';
import { editTool, readTool, shellTool, writeTool } from '../tools.js';
import { history } from './history.js';

const SETTINGS = '.gemini/settings.json';
/** What Gemini reports as the reply of a turn that had none. */
const NO_REPLY = '[no response text]';

// A subagent's payloads cannot be told from its parent's, so the two count as one agent. Calls have no ids.
const hooks: HookTable = {
  events: {
    SessionStart: COMMON.start,
    BeforeAgent: COMMON.prompt,
    BeforeTool: { kind: 'before-tool' },
    // Gemini applies no matcher to notifications.
    Notification: { ...dialogNotification('ToolPermission'), matcher: undefined },
    AfterTool: {
      ...COMMON.afterTool,
      read: ({ tool_response: result }) => ({ failed: !!objectOf(result).error }),
    },
    // `auto` fires before every request to the model, whether or not anything is then compressed.
    PreCompress: { kind: 'compaction', matcher: 'manual' },
    AfterAgent: {
      kind: 'turn-end',
      read: ({ prompt_response: reply }) => ({ lastReply: reply === NO_REPLY ? undefined : asString(reply) }),
    },
    SessionEnd: { kind: 'agent-end' },
  },
  tools: {
    write_file: writeTool('file_path', 'content'),
    replace: editTool('file_path', { from: 'old_string', to: 'new_string', all: 'allow_multiple' }),
    read_file: readTool('file_path'),
    run_shell_command: shellTool({
      dialect: 'system',
      folderKey: 'dir_path',
      background: (input) => input.is_background === true,
    }),
    invoke_agent: {
      changesFiles: false,
      call: ({ prompt }) => (typeof prompt === 'string' ? { kind: 'spawn' } : undefined),
      rewrite: (input, { context }) =>
        context ? { ...input, prompt: `${context}\n\n${input.prompt}` } : undefined,
    },
  },
  matcherOf: anchored,
  quirks: { contextOnlyAfter: true },
  // A rewrite holds every argument: Gemini replaces them, although its reference says that it merges.
  answer: ({ refuse, input, ...reply }) =>
    refuse
      ? unlessEmpty({ decision: 'deny', reason: refuse, systemMessage: reply.notice })
      : commonAnswer(reply, { tool_input: input }),
};

export const gemini: Client = {
  name: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI'],
  instructionsName: 'GEMINI',
  program: {
    commands: ['gemini'],
    packages: ['@google/gemini-cli'],
    // From its announcement, as others quote it: hooks are on by default from this version.
    oldest: '0.26.0',
    newestMajor: 0,
    whenSilent:
      'Trust the folder in Gemini CLI. To launch it in a subfolder, run `session-guard init --user --host gemini`.',
  },
  hooks,
  wiring: {
    signs: { project: ['.gemini', 'GEMINI.md'], user: ['.gemini'] },
    home: { folder: '.', variable: 'GEMINI_CLI_HOME' },
    files: { project: [SETTINGS], user: [SETTINGS] },
    launchFolderOnly: [SETTINGS],
    entry: ({ command }) => ({ name: 'session-guard', command, timeout: TIMEOUT_SECONDS * 1000 }),
    instructions: { project: 'GEMINI.md' },
    windowsShell: 'powershell',
    expandsImports: true,
    mcp: { file: { project: SETTINGS, user: SETTINGS }, key: 'mcpServers' },
    notes: (scope) => [
      'Gemini CLI: trust the folder when it asks, or set GEMINI_CLI_TRUST_WORKSPACE=true. `--skip-trust` runs without project hooks.',
      scope === 'user'
        ? 'Gemini CLI: launched in a subfolder, it needs `--include-directories <workspace>` to reach the session.'
        : 'Gemini CLI: launched in a subfolder, it loads no project hooks. For that, run `session-guard init --user --host gemini`, and launch with `--include-directories <workspace>`.',
    ],
  },
  history,
};
