import type { InstallReport } from '../../../../install/report.js';
import { printable } from '../../../../lib/text.js';
import type { OptionSpec, Outcome } from '../../command.js';

export const DRY_RUN_OPTION: OptionSpec = {
  flags: '--dry-run',
  description: 'print the plan and write nothing',
};

/** Exits 1 if a file could not be edited. Leaving a person's own command or skill alone is no failure. */
export function installOutcome(report: InstallReport, headline: string, notes: string[]): Outcome {
  const { changes, leftAlone, dryRun } = report;
  const failed = leftAlone.some(({ cause }) => cause === 'unfit');
  const lines = [
    headline,
    ...changes.map(
      (change) => `  ${change.action.padEnd(6)}  ${change.path}${'to' in change ? ` to ${change.to}` : ''}`,
    ),
    ...leftAlone.map(({ path, reason }) => `  leave   ${path}, which ${reason}`),
    ...(changes.length === 0 ? ['  Nothing to change.'] : []),
    ...(failed ? ['Not finished: mend what was left, then run this again.'] : []),
    ...notes,
    ...(dryRun ? ['This was a dry run. Nothing was written.'] : []),
  ];
  return { json: report, text: printable(lines.join('\n')), exitCode: failed ? 1 : 0 };
}
