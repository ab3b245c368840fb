import type { HookGroup, HostWiring } from '../host.js';

const CHANGING_TOOLS = 'write_file|replace|run_shell_command';
const TIMEOUT_MS = 30_000;

export const wiring: HostWiring = {
  signs: ['.gemini', 'GEMINI.md'],
  userSigns: ['.gemini'],
  lookup: {
    windowsShell: 'powershell',
    launchFolderOnly: ['.gemini/settings.json'],
    expandsImports: true,
    home: { folder: '.', variable: 'GEMINI_CLI_HOME' },
  },
  plan({ scope, hookLine }) {
    const run = (matcher?: string): HookGroup[] => [
      {
        ...(matcher && { matcher }),
        hooks: [{ type: 'command', name: 'session-guard', command: hookLine, timeout: TIMEOUT_MS }],
      },
    ];
    const events = {
      SessionStart: run(),
      BeforeAgent: run(),
      BeforeTool: run(`^(${CHANGING_TOOLS}|read_file|invoke_agent)$`),
      AfterTool: run(`^(${CHANGING_TOOLS})$`),
      // `auto` fires before every request to the model, whether or not anything is then compressed.
      PreCompress: run('manual'),
      AfterAgent: run(),
      SessionEnd: run(),
    };
    const hooks = { kind: 'hooks', file: '.gemini/settings.json', events } as const;
    return scope === 'user' ? [hooks] : [hooks, { kind: 'section', file: 'GEMINI.md' }];
  },
  mcp: { file: { project: '.gemini/settings.json', user: '.gemini/settings.json' }, key: 'mcpServers' },
  notes: (scope) => [
    'Gemini CLI: trust the folder when it asks, or set GEMINI_CLI_TRUST_WORKSPACE=true. `--skip-trust` runs without project hooks.',
    scope === 'user'
      ? 'Gemini CLI: launched in a subfolder, it needs `--include-directories <workspace>` to reach the session.'
      : 'Gemini CLI: launched in a subfolder, it loads no project hooks. For that, run `session-guard init --user --host gemini`, and launch with `--include-directories <workspace>`.',
  ],
};
