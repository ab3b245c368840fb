import type { HookGroup, HostWiring } from '../host.js';

const SETTINGS = '.qwen/settings.json';
const SHELL_TOOLS = 'run_shell_command|monitor';
const CHANGING_TOOLS = `write_file|edit|notebook_edit|${SHELL_TOOLS}`;
const TIMEOUT_SECONDS = 30;

export const wiring: HostWiring = {
  signs: ['.qwen', 'QWEN.md'],
  userSigns: ['.qwen'],
  lookup: {
    windowsShell: 'cmd-or-powershell',
    launchFolderOnly: [SETTINGS],
    expandsImports: true,
    home: { folder: '.qwen', variable: 'QWEN_HOME' },
  },
  plan({ scope, hookLine }) {
    const run = (tools?: string): HookGroup[] => [
      {
        ...(tools && { matcher: `^(${tools})$` }),
        hooks: [{ type: 'command', name: 'session-guard', command: hookLine, timeout: TIMEOUT_SECONDS }],
      },
    ];
    const events = {
      SessionStart: run(),
      SubagentStart: run(),
      UserPromptSubmit: run(),
      PreToolUse: run(`${CHANGING_TOOLS}|read_file`),
      PostToolUse: run(CHANGING_TOOLS),
      PostToolUseFailure: run(SHELL_TOOLS),
      PreCompact: run(),
      Stop: run(),
      StopFailure: run(),
      SubagentStop: run(),
      SessionEnd: run(),
    };
    const hooks = { kind: 'hooks', file: SETTINGS, events } as const;
    // It reads AGENTS.md as well as QWEN.md, so a section in the latter would often be read twice.
    return scope === 'user' ? [hooks] : [hooks, { kind: 'section', file: 'AGENTS.md' }];
  },
  mcp: { file: { project: SETTINGS, user: SETTINGS }, key: 'mcpServers' },
  notes: (scope) => [
    scope === 'user'
      ? 'Qwen Code: restart it. The hooks act only in a workspace that has a .session-guard folder.'
      : 'Qwen Code: restart it, and trust the folder if it asks. Launched in a subfolder, it loads no project hooks; `session-guard init --user --host qwen` covers that case.',
  ],
};
