import type { CommandSpec } from '../../command.js';
import { confirm } from '../../prompt.js';
import { DRY_RUN_OPTION, installOutcome } from './report.js';

interface Options {
  host?: string[];
  user?: boolean;
  dryRun?: boolean;
  replace?: boolean;
  statusline?: boolean;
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
      description: 'claude, codex, gemini or opencode; may be repeated (default: those in use)',
      repeatable: true,
      choices: ['claude', 'codex', 'gemini', 'opencode'],
    },
    { flags: '--user', description: 'wire your own settings, for every guarded workspace' },
    {
      flags: '--replace',
      description: 'replace your own commands and skills of the same names, keeping backups',
    },
    { flags: '--statusline', description: "show the session in Claude Code's status line, if it has none" },
    DRY_RUN_OPTION,
  ],
  async run({ guard, options: { host: hosts, user, dryRun, replace, statusline }, interactive }) {
    const { init } = await import('../../../../install/operations.js');
    const isAgent = guard.actor.kind === 'agent';
    const offer = (): Promise<boolean> => confirm("Show the active session in Claude Code's status line?");
    const statusLine = statusline ?? (interactive && !dryRun && !isAgent && offer);
    const report = await init(guard, { hosts, user, dryRun, replace, statusLine });
    const notes = [...report.notes];
    if (!isAgent && report.leftAlone.some(({ cause }) => cause === 'rival')) {
      notes.unshift(
        'Ours were not installed over your own files. With --replace they are, and yours are kept as backups.',
      );
    }
    return installOutcome(report, `Wiring ${report.hosts.join(', ')} in ${report.base}`, notes);
  },
};
