import type { HostWiring } from '../host.js';

const TIMEOUT_SECONDS = 30;

/** Events that are spelled with a capital get payloads in snake case, with Claude Code's names for the tools. */
const MATCHERS = {
  SessionStart: undefined,
  SubagentStart: undefined,
  UserPromptSubmit: undefined,
  PreToolUse: 'Write|Edit|Read|Bash',
  PostToolUse: 'Write|Edit|Bash',
  PostToolUseFailure: 'Bash',
  Stop: undefined,
  SubagentStop: undefined,
  PreCompact: undefined,
  SessionEnd: undefined,
};

export const wiring: HostWiring = {
  signs: ['.github/copilot', '.github/copilot-instructions.md'],
  userSigns: ['.copilot'],
  lookup: {
    launchVariable: 'COPILOT_PROJECT_DIR',
    userHooksAlwaysAct: true,
    home: { folder: '.copilot', variable: 'COPILOT_HOME' },
  },
  plan({ scope, hookLine, windows }) {
    const hooks = Object.entries(MATCHERS).map(([event, matcher]) => [
      event,
      [
        {
          type: 'command',
          matcher,
          bash: hookLine,
          powershell: windows?.powerShell,
          timeoutSec: TIMEOUT_SECONDS,
        },
      ],
    ]);
    const file = {
      kind: 'file',
      file: `${scope === 'user' ? '.copilot' : '.github'}/hooks/session-guard.json`,
      text: `${JSON.stringify({ version: 1, hooks: Object.fromEntries(hooks) }, null, 2)}\n`,
    } as const;
    return scope === 'user' ? [file] : [file, { kind: 'section', file: 'AGENTS.md' }];
  },
  notes: (scope) => [
    scope === 'user'
      ? 'Copilot CLI: restart it. The hooks act only in a workspace that has a .session-guard folder.'
      : 'Copilot CLI: restart it, and trust the folder. Until then `copilot -p` skips these hooks without a warning; `session-guard init --user --host copilot` covers that case.',
  ],
};
