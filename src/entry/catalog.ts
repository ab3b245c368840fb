// Where the commands are defined, and their places in the help. Running a command loads only the file that defines it.
import { type Command, command, definedCommands, definedTools } from './define.js';

/** The files of definitions, each with the heading of its commands in the help and in the command reference. */
export const FILES = {
  setup: { heading: 'Setup', load: () => import('./operations/setup.js') },
  lifecycle: { heading: 'Sessions', load: () => import('./operations/lifecycle.js') },
  sessions: { heading: 'Sessions', load: () => import('./operations/sessions.js') },
  agents: { heading: 'Agents', load: () => import('./operations/agents.js') },
  writes: { heading: 'Agents', load: () => import('./operations/writes.js') },
  changes: { heading: 'Changes', load: () => import('./operations/changes.js') },
  commits: { heading: 'Changes', load: () => import('./operations/commits.js') },
  status: { heading: 'Handoff and insight', load: () => import('./operations/status.js') },
  next: { heading: 'Handoff and insight', load: () => import('./operations/next.js') },
  insight: { heading: 'Handoff and insight', load: () => import('./operations/insight.js') },
  statusline: { heading: 'Handoff and insight', load: () => import('./operations/statusline.js') },
  completion: { heading: 'Handoff and insight', load: () => import('./operations/completion.js') },
  recall: { heading: 'Conversations', load: () => import('./operations/recall.js') },
  mcp: { heading: 'Conversations', load: defineMcpCommand },
  history: { heading: 'Conversations', load: () => import('./operations/history.js') },
  recording: { heading: 'Conversations', load: () => import('./operations/recording.js') },
  recorders: { heading: 'Conversations', load: () => import('./operations/recorders.js') },
  sinks: { heading: 'Conversations', load: () => import('./operations/sinks.js') },
  repair: { heading: 'Repair', load: () => import('./operations/repair.js') },
};

// biome-ignore format: test/entry/cli/reference.test.js generates this from the definitions.
const COMMANDS_IN: Record<string, string[]> = {
  setup: ['init', 'uninstall', 'off', 'on'],
  lifecycle: ['start', 'ensure', 'closeout', 'pause', 'resume'],
  sessions: ['list', 'show', 'log', 'check'],
  agents: ['exec', 'tell', 'env', 'hook'],
  writes: ['explain', 'pre-write', 'promote', 'claim', 'release', 'claims'],
  changes: ['changes', 'blame', 'undo'],
  commits: ['diff', 'commit'],
  status: ['status'],
  next: ['next'],
  insight: ['stats', 'report'],
  statusline: ['statusline'],
  completion: ['completion'],
  recall: ['recall'],
  mcp: ['mcp'],
  history: ['history list', 'history show', 'history search', 'history export'],
  recording: ['history import', 'history sync', 'history forget'],
  recorders: ['watch', 'acp'],
  sinks: ['sink list', 'sink enable', 'sink disable', 'sink flush'],
  repair: ['doctor', 'merge', 'restore', 'archive'],
};

/** Every command, in the order of the help. */
export const CATALOG = Object.entries(FILES).flatMap(([key, file]) =>
  (COMMANDS_IN[key] ?? []).map((name) => ({ name, ...file })),
);

/** The commands that `--help` opens with, in order. It only names the others. */
export const DAILY = 'init status changes diff commit blame undo start closeout list recall doctor'.split(
  ' ',
);

/** The commands that only hold subcommands. */
export const GROUPS: Record<string, Pick<Command, 'summary' | 'examples'>> = {
  history: {
    summary: 'Read, search, import and export what agents said',
    examples: ['session-guard history show', 'session-guard history search rate limit'],
  },
  sink: {
    summary: 'Send conversations on to a command or to Qdrant',
    examples: ['session-guard sink list', 'session-guard sink enable memory', 'session-guard sink flush'],
  },
};

/** The command whose name `words` start with, if any. */
export async function loadCommand(words: string[]): Promise<Command | undefined> {
  const entry = CATALOG.find(({ name }) => name.split(' ').every((word, index) => word === words[index]));
  await entry?.load();
  return entry && definedCommands.get(entry.name);
}

export async function loadAllCommands(): Promise<Command[]> {
  for (const { load } of Object.values(FILES)) await load();
  return [...definedCommands.values()];
}

/** This one is defined here because it serves the tools of all the others. */
function defineMcpCommand(): void {
  command({
    name: 'mcp',
    summary: 'Serve the history, the status and the changes to an MCP client over stdio, read-only',
    examples: ['session-guard init --mcp', 'session-guard mcp -C path/to/project'],
    // A client shows a failed call to the agent, but says little about a server that did not start.
    config: 'unchecked',
    async run({ guard, terminal }) {
      await loadAllCommands();
      await (await import('./mcp/server.js')).serve(guard, [...definedTools.values()], terminal.io);
      return {};
    },
  });
}
