/** Where a client looks for hooks, as far as it differs from the common way. */
interface Lookup {
  /** A variable that gives hooks the launch folder, where their own folder follows the agent's `cd`. */
  launchVariable?: string;
  /** Project files that load only from the launch folder. Any other also loads from the top of the repository. */
  launchFolderOnly?: string[];
  /** In a git worktree it also loads the main checkout's personal settings. */
  readsMainCheckout?: boolean;
  /** What its payload calls the start of a conversation, if not `SessionStart`. */
  startEvent?: string;
  /** Instructions that the client reads only while it has no file of its own. */
  fallbackInstructions?: string;
  /** A variable that moves the client's folder out of the home folder. */
  home?: { folder: string; variable: string };
}

const LOOKUPS: Record<string, Lookup> = {
  claude: {
    launchVariable: 'CLAUDE_PROJECT_DIR',
    launchFolderOnly: ['.claude/settings.json'],
    readsMainCheckout: true,
    fallbackInstructions: 'AGENTS.md',
    home: { folder: '.claude', variable: 'CLAUDE_CONFIG_DIR' },
  },
  codex: { home: { folder: '.codex', variable: 'CODEX_HOME' } },
  gemini: { launchFolderOnly: ['.gemini/settings.json'] },
  opencode: {
    startEvent: 'experimental.chat.system.transform',
    home: { folder: '.config', variable: 'XDG_CONFIG_HOME' },
  },
};

export function lookupOf(host: string): Lookup {
  return LOOKUPS[host] ?? {};
}
