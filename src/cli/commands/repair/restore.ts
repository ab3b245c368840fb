import { sessionJson } from '../../../core/session.js';
import { oneLine, plural, printable } from '../../../core/text.js';
import type { Restoration } from '../../../guard/repair/restore.js';
import type { CommandSpec } from '../../command.js';

const MOST_LISTED = 20;

export const restoreCommand: CommandSpec<object> = {
  name: 'restore',
  args: '<backup-or-id>',
  summary: 'Rebuild a deleted session from its backup, never over an existing file',
  examples: [
    'session-guard restore login-bug',
    'session-guard restore .swarm/backups/session-20250301-091500-login-bug.json',
  ],
  async run({ guard, args: [wanted = ''] }) {
    const { restore } = await import('../../../guard/repair/restore.js');
    const restoration = await restore(guard, wanted);
    return {
      json: { ...restoration, session: sessionJson(restoration.session) },
      text: printable(describe(restoration).join('\n')),
      exitCode: restoration.missing.length > 0 ? 1 : 0,
    };
  },
};

function describe({ session, backup, hasContents, restored, kept, missing }: Restoration): string[] {
  const lines = [
    restored.length > 0
      ? `Restored ${plural(restored.length, 'file')} of ${session.id} from ${backup}`
      : `Nothing of ${session.id} was restored from ${backup}`,
  ];
  if (kept.length > 0) lines.push(`Left ${plural(kept.length, 'existing file')} untouched.`);
  if (!hasContents) lines.push('This older backup has no file contents: only a summary, metadata and names.');
  if (missing.length === 0) return lines;
  const why = hasContents ? ", being links in place of the guard's own files" : '';
  lines.push(
    `Not restored${why}:`,
    ...missing.slice(0, MOST_LISTED).map((name) => `  ${oneLine(name, 200)}`),
  );
  if (missing.length > MOST_LISTED)
    lines.push(`  and ${missing.length - MOST_LISTED} more (--json lists them all)`);
  return lines;
}
