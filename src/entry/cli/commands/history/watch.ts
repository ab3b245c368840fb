import type { SyncReport } from '../../../../history/sync.js';
import { oneLine, plural } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { printJson } from '../../output.js';
import { io } from '../../streams.js';
import { syncText, untilStopped } from './shared.js';

export const watchCommand: CommandSpec<object> = {
  name: 'watch',
  args: '[path...]',
  summary: "Record transcripts as they are written; by default, this workspace's",
  examples: ['session-guard watch', 'session-guard watch ~/.openclaw/agents/main/sessions --json'],
  async run({ guard, args, options: { json } }) {
    const { watch } = await import('../../../../history/sync.js');
    let first = true;
    const onPass = (report: SyncReport): void => {
      const lines = first
        ? [`${syncText(report)} Watching for more; stop with Ctrl-C.`]
        : report.conversations.map(
            ({ conversation, added }) => `${oneLine(conversation, 200)}: ${plural(added, 'new message')}`,
          );
      first = false;
      if (json) printJson({ ok: true, ...report });
      else io().stdout.write(`${lines.join('\n')}\n`);
    };
    return untilStopped((signal) => watch(guard, args, { signal, onPass }));
  },
};
