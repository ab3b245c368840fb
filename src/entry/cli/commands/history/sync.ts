import type { CommandSpec } from '../../command.js';
import { syncText } from './shared.js';

export const syncCommand: CommandSpec<object> = {
  name: 'sync',
  args: '[path...]',
  summary: 'Record what is new in the transcripts once, and send it to the sinks',
  examples: ['session-guard history sync', 'session-guard history sync ~/.openclaw/agents/main/sessions'],
  async run({ guard, args }) {
    const { sync } = await import('../../../../history/sync.js');
    const report = await sync(guard, args);
    return { json: report, text: syncText(report) };
  },
};
