import { STATUS_LINE_HOSTS, titlesOf, WIRED_HOSTS } from '../../../../hosts/registry.js';
import type { CommandSpec } from '../../command.js';
import { confirm } from '../../prompt.js';
import { DRY_RUN_OPTION, installOutcome } from './report.js';

interface Options {
  host?: string[];
  user?: boolean;
  dryRun?: boolean;
  replace?: boolean;
  statusline?: boolean;
  mcp?: boolean;
}

const NAMES = WIRED_HOSTS.map(({ name }) => name);
const STATUS_LINE = `${titlesOf(STATUS_LINE_HOSTS)}'s status line`;

function askToWire({ title }: { title: string }): Promise<boolean> {
  return confirm(`${title} is on your PATH, and is not wired. Wire it?`);
}

export const initCommand: CommandSpec<Options> = {
  name: 'init',
  summary: 'Wire agent clients to the guard',
  examples: [
    'session-guard init',
    'session-guard init --host claude --host codex --dry-run',
    'session-guard init --user',
  ],
  options: [
    {
      flags: '--host <name>',
      description: `${NAMES.slice(0, -1).join(', ')} or ${NAMES.at(-1)}; may be repeated (default: those in use)`,
      repeatable: true,
      choices: NAMES,
    },
    { flags: '--user', description: 'wire your own settings, for every guarded workspace' },
    {
      flags: '--replace',
      description: 'replace your own commands and skills of the same names, keeping backups',
    },
    { flags: '--statusline', description: `show the session in ${STATUS_LINE}, if it has none` },
    { flags: '--mcp', description: 'also register the read-only MCP server with those clients' },
    DRY_RUN_OPTION,
  ],
  async run({ guard, options: { host: hosts, user, dryRun, replace, statusline, mcp }, interactive }) {
    const { init } = await import('../../../../install/operations.js');
    const isAgent = guard.actor.kind === 'agent';
    const offer = (): Promise<boolean> => confirm(`Show the active session in ${STATUS_LINE}?`);
    const mayAsk = interactive && !dryRun && !isAgent;
    const statusLine = statusline ?? (mayAsk && offer);
    const offerHost = mayAsk ? askToWire : undefined;
    const report = await init(guard, { hosts, offerHost, user, dryRun, replace, statusLine, mcp });
    const notes = [...report.notes];
    if (!isAgent && report.leftAlone.some(({ cause }) => cause === 'rival')) {
      notes.unshift(
        'Ours were not installed over your own files. With --replace they are, and yours are kept as backups.',
      );
    }
    return installOutcome(report, `Wiring ${report.hosts.join(', ')} in ${report.base}`, notes);
  },
};
