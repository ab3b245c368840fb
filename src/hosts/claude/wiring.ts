import type { TypedCommand } from '../hook-event.js';
import type { HookGroup, HostWiring, PlanOptions, Scope, StatusLine, WiringItem } from '../host.js';

/**
 * Launched in a subfolder, Claude Code skips the project's shared settings but loads the repository's local
 * ones. So both get the hooks, and it runs a line that it finds in both only once.
 */
const CLAUDE_SETTINGS = {
  project: ['.claude/settings.json', '.claude/settings.local.json'],
  user: ['.claude/settings.json'],
} as const;

const COMMANDS: Record<TypedCommand, { description: string; hint: string }> = {
  'session-start': { description: 'Start a work session', hint: '<topic> [--force]' },
  'session-closeout': {
    description: 'Summarise, back up and end the active work session',
    hint: '[summary]',
  },
  'session-resume': {
    description: 'Reopen a paused or finished work session',
    hint: '<session id> [--force]',
  },
  'session-pause': {
    description: 'Set the active work session aside, to resume later',
    hint: '[session id]',
  },
};

/** The notifications that mean the agent waits for the person's answer. */
export const DIALOGS = ['permission_prompt', 'elicitation_dialog'];

/** `Delete` is Cursor's, which runs these entries too. */
const FILE_TOOLS = 'Write|Edit|MultiEdit|NotebookEdit|Delete';
const SHELL_TOOLS = 'Bash|PowerShell';

/** A typed command may back up a large session. SessionEnd hooks get a second or two unless they ask for more. */
const TIMEOUT_SECONDS = { command: 3600, sessionEnd: 30 };

export const claudeWiring: HostWiring = {
  signs: ['.claude', 'CLAUDE.md', 'CLAUDE.local.md'],
  userSigns: ['.claude'],
  lookup: {
    launchVariable: 'CLAUDE_PROJECT_DIR',
    // Where Git Bash is missing, and wherever Copilot CLI runs these entries.
    windowsShell: 'powershell',
    launchFolderOnly: ['.claude/settings.json'],
    readsMainCheckout: true,
    expandsImports: true,
    fallbackInstructions: 'AGENTS.md',
    home: { folder: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
  },
  plan,
  statusLine,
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
      : 'Claude Code: restart it, and trust the folder if it asks. Launched in a subfolder, it finds these hooks only in a git repository where you have run init; `session-guard init --user` covers every case.',
  ],
};

function plan({ scope, hookLine, taken = [] }: PlanOptions): WiringItem[] {
  const fileOf = (name: string): string => `.claude/commands/${name}.md`;
  const commands = claudeCommands();
  const names = commands.map(({ name }) => name).filter((name) => !taken.includes(fileOf(name)));
  const events = claudeHooks(hookLine, names);
  return [
    ...commands.map(
      ({ name, text }): WiringItem => ({
        kind: 'file',
        file: fileOf(name),
        text,
        rivals: [`.claude/skills/${name}/SKILL.md`],
      }),
    ),
    ...CLAUDE_SETTINGS[scope].map((file): WiringItem => ({ kind: 'hooks', file, events })),
    { kind: 'section', file: scope === 'user' ? '.claude/CLAUDE.md' : 'CLAUDE.md' },
  ];
}

/**
 * `commands` are the bare names to carry out; the plugin's prefixed ones always are. A person's own command must
 * not be among them: unless it sets `disable-model-invocation`, the model can make it look typed.
 */
export function claudeHooks(command: string, commands: string[]): Record<string, HookGroup[]> {
  const group = (matcher?: string, timeout?: number): HookGroup[] => [
    { ...(matcher && { matcher }), hooks: [{ type: 'command', command, ...(timeout && { timeout }) }] },
  ];
  const typed = [...commands, `session-guard:(${Object.keys(COMMANDS).join('|')})`];
  return {
    SessionStart: group(),
    SubagentStart: group(),
    UserPromptSubmit: group(),
    UserPromptExpansion: group(`^(${typed.join('|')})$`, TIMEOUT_SECONDS.command),
    PreToolUse: group(`${FILE_TOOLS}|Read|${SHELL_TOOLS}`),
    PostToolUse: group(`${FILE_TOOLS}|${SHELL_TOOLS}`),
    PostToolUseFailure: group(SHELL_TOOLS),
    Notification: group(DIALOGS.join('|')),
    Stop: group(),
    StopFailure: group(),
    Interrupt: group(),
    SubagentStop: group(),
    PreCompact: group(),
    SessionEnd: group(undefined, TIMEOUT_SECONDS.sessionEnd),
  };
}

/** The hook carries a command out. Its text has no shell part, where the arguments would be pasted unquoted. */
export function claudeCommands(): { name: string; text: string }[] {
  return Object.entries(COMMANDS).map(([name, { description, hint }]) => ({
    name,
    text: `---
description: ${description}
argument-hint: "${hint}"
disable-model-invocation: true
---

The person typed /${name}. session-guard's hook carries that out, and its result comes with this message.
Tell the person that result in a sentence or two. Run nothing, and do not start work on the arguments.

If no result from session-guard came with this message, nothing was done. Say that its hooks did not answer, and
that \`session-guard doctor\` in a terminal tells why. Do not carry the command out yourself.
`,
  }));
}

/** It goes into the person's own settings: in the shared ones it would hide each teammate's status line. */
function statusLine(scope: Scope): StatusLine {
  const path = scope === 'user' ? '' : 'PATH="$PATH:$CLAUDE_PROJECT_DIR/node_modules/.bin" ';
  return {
    file: scope === 'user' ? CLAUDE_SETTINGS.user[0] : CLAUDE_SETTINGS.project[1],
    key: 'statusLine',
    settingsFiles: CLAUDE_SETTINGS[scope],
    value: { type: 'command', command: `${path}session-guard statusline` },
  };
}
