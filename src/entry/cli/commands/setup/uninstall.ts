import { shownFolder } from '../../../../workspace/paths.js';
import type { CommandSpec } from '../../command.js';
import { DRY_RUN_OPTION, installOutcome } from './report.js';

export const uninstallCommand: CommandSpec<{ user?: boolean; dryRun?: boolean }> = {
  name: 'uninstall',
  summary: 'Take out what init added, keeping every session',
  examples: ['session-guard uninstall --dry-run', 'session-guard uninstall --user'],
  options: [{ flags: '--user', description: 'unwire your own settings' }, DRY_RUN_OPTION],
  toleratesBadConfig: true,
  async run({ guard, options: { user, dryRun } }) {
    const { uninstall } = await import('../../../../install/operations.js');
    const report = uninstall(guard, { user, dryRun });
    const left = report.privateData.map(({ path, holds }) => `  ${shownFolder(path)}  ${holds}`);
    return installOutcome(report, `Unwiring ${report.base}`, [
      ...(left.length > 0 ? ['This private data stays until you delete it:', ...left] : []),
      ...(user
        ? ['Every workspace keeps its own private data. To list it there: session-guard uninstall --dry-run']
        : []),
    ]);
  },
};
