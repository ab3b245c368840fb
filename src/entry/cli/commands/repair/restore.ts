import { plural, printable, shellQuote } from '../../../../lib/text.js';
import type { Restoration } from '../../../../repair/restore.js';
import { restoreJson } from '../../../../repair/results.js';
import type { CommandSpec } from '../../command.js';
import { shortList } from '../../format.js';

const MOST_LISTED = 20;

export const restoreCommand: CommandSpec<{ copies?: boolean }> = {
  name: 'restore',
  args: '<backup-or-id>',
  summary: 'Rebuild a deleted session from its backup, never over an existing file',
  examples: [
    'session-guard restore login-bug',
    'session-guard restore .swarm/backups/session-20250301-091500-login-bug.json',
  ],
  options: [
    { flags: '--copies', description: "put the backup's version beside each file that differs from it" },
  ],
  async run({ guard, args: [wanted = ''], options }) {
    const { restore } = await import('../../../../repair/restore.js');
    const restoration = await restore(guard, wanted, { copies: options.copies });
    const { missing, differing, copies } = restoration;
    return {
      json: restoreJson(restoration),
      text: printable(describe(restoration).join('\n')),
      exitCode: missing.length > 0 || differing.length > copies.length ? 1 : 0,
    };
  },
};

function describe(restoration: Restoration): string[] {
  const { session, backup, hasContents, restored, kept, missing } = restoration;
  const lines = [
    restored.length > 0
      ? `Restored ${plural(restored.length, 'file')} of ${session.id} from ${backup}`
      : `Nothing of ${session.id} was restored from ${backup}`,
  ];
  if (kept.length > 0) lines.push(`Left ${plural(kept.length, 'existing file')} untouched.`);
  lines.push(...describeDifferences(restoration));
  if (!hasContents) lines.push('This older backup has no file contents: only a summary, metadata and names.');
  if (missing.length === 0) return lines;
  const why = hasContents ? ", being links in place of the guard's own files" : '';
  return [...lines, `Not restored${why}:`, listed(missing)];
}

function describeDifferences({ backup, differing, copies }: Restoration): string[] {
  if (differing.length === 0) return [];
  const fact = `${plural(differing.length, 'file')} ${differing.length === 1 ? 'differs' : 'differ'} from the backup`;
  if (copies.length > 0)
    return [`${fact}. The backup's version is in:`, listed(copies.map(({ path }) => path))];
  const offer = `To get the backup's version beside each: session-guard restore --copies ${shellQuote(backup)}`;
  return [`${fact}:`, listed(differing), offer];
}

function listed(names: string[]): string {
  return shortList(names, MOST_LISTED, ' (--json lists them all)');
}
