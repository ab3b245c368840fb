import type { HookGroup, HostWiring } from '../host.js';

export const wiring: HostWiring = {
  signs: ['.codex'],
  userSigns: ['.codex'],
  lookup: { home: { folder: '.codex', variable: 'CODEX_HOME' } },
  plan({ scope, hookLine, windows }) {
    // It runs this in the session's shell, which is PowerShell as a rule, and else in cmd.
    const commandWindows = windows?.cmdOrPowerShell;
    // Codex trusts a hook by its hash. Any change to an entry makes every user review it again.
    const run = (timeout: number, matcher?: string): HookGroup[] => [
      {
        ...(matcher && { matcher }),
        hooks: [{ type: 'command', command: hookLine, commandWindows, timeout }],
      },
    ];
    const events = {
      SessionStart: run(30),
      SubagentStart: run(30),
      UserPromptSubmit: run(30),
      PreToolUse: run(30, 'apply_patch|Bash'),
      PostToolUse: run(30, 'apply_patch|Bash'),
      PreCompact: run(30),
      Stop: run(30),
      SubagentStop: run(30),
      // The longest that Codex waits on its way out. It warns of a higher figure at every start.
      SessionEnd: run(3),
    };
    const hooks = { kind: 'hooks', file: '.codex/hooks.json', events } as const;
    return scope === 'user' ? [hooks] : [hooks, { kind: 'section', file: 'AGENTS.md' }];
  },
  mcp: { file: { project: '.codex/config.toml', user: '.codex/config.toml' }, key: 'mcp_servers' },
  notes: (scope) => [
    `Codex: start it once${scope === 'user' ? '' : ', trust the folder,'} and approve the hooks under "Hooks need review". Until then \`codex exec\` skips them without a warning.`,
    'Codex: launched in a subfolder, it needs `--add-dir <workspace>` to write to the session.',
  ],
};
