// Where each command is defined, and its place in the help. Running a command loads only the file that defines it.
import { type Command, command, definedCommands, definedTools } from './define.js';

const agents = () => import('./operations/agents.js');
const changes = () => import('./operations/changes.js');
const commits = () => import('./operations/commits.js');
const completion = () => import('./operations/completion.js');
const history = () => import('./operations/history.js');
const insight = () => import('./operations/insight.js');
const lifecycle = () => import('./operations/lifecycle.js');
const next = () => import('./operations/next.js');
const recall = () => import('./operations/recall.js');
const recording = () => import('./operations/recording.js');
const repair = () => import('./operations/repair.js');
const sessions = () => import('./operations/sessions.js');
const setup = () => import('./operations/setup.js');
const sinks = () => import('./operations/sinks.js');
const status = () => import('./operations/status.js');
const statusline = () => import('./operations/statusline.js');
const writes = () => import('./operations/writes.js');

/** Every command, under its heading in the help and in the command reference. */
export const CATALOG: Record<string, Record<string, (() => Promise<unknown>) | undefined>> = {
  Setup: { init: setup, uninstall: setup, off: setup, on: setup },
  Sessions: {
    start: lifecycle,
    ensure: lifecycle,
    closeout: lifecycle,
    pause: lifecycle,
    resume: lifecycle,
    list: sessions,
    show: sessions,
    log: sessions,
    check: sessions,
  },
  Agents: {
    exec: agents,
    env: agents,
    tell: agents,
    explain: writes,
    promote: writes,
    claim: writes,
    release: writes,
    claims: writes,
    'pre-write': writes,
    hook: agents,
  },
  Changes: { changes, diff: commits, commit: commits, blame: changes, undo: changes },
  'Handoff and insight': { status, next, stats: insight, report: insight, statusline, completion },
  Conversations: {
    recall,
    mcp: undefined,
    'history list': history,
    'history show': history,
    'history search': history,
    'history export': history,
    'history import': recording,
    'history sync': recording,
    'history forget': recording,
    watch: recording,
    acp: recording,
    'sink list': sinks,
    'sink enable': sinks,
    'sink disable': sinks,
    'sink flush': sinks,
  },
  Repair: { doctor: repair, merge: repair, restore: repair, archive: repair },
};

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
  const isNamed = (name: string): boolean => name.split(' ').every((word, index) => word === words[index]);
  const [name = '', load] = entries().find(([name]) => isNamed(name)) ?? [];
  await load?.();
  return definedCommands.get(name);
}

export async function loadAllCommands(): Promise<Command[]> {
  for (const [, load] of entries()) await load?.();
  return entries().flatMap(([name]) => definedCommands.get(name) ?? []);
}

function entries(): [string, (() => Promise<unknown>) | undefined][] {
  return Object.values(CATALOG).flatMap((section) => Object.entries(section));
}

// This one is defined here because it serves the tools of all the others.
command({
  name: 'mcp',
  summary: 'Serve the history, the status and the changes to an MCP client over stdio, read-only',
  examples: ['session-guard init --mcp', 'session-guard mcp -C path/to/project'],
  // A client shows a failed call to the agent, but says little about a server that did not start.
  toleratesBadConfig: true,
  async run({ guard, terminal }) {
    await loadAllCommands();
    await (await import('./mcp/server.js')).serve(guard, [...definedTools.values()], terminal.io);
    return {};
  },
});
