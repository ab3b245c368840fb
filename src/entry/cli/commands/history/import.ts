import type { CommandSpec } from '../../command.js';
import { syncText } from './shared.js';

export const importCommand: CommandSpec<object> = {
  name: 'import',
  args: '<path...>',
  summary: 'Add old transcripts, or folders of them, to the history',
  examples: [
    'session-guard history import ~/.codex/sessions/2026/03',
    'session-guard history import export.json',
  ],
  async run({ guard, args }) {
    const { importFiles } = await import('../../../../history/sync.js');
    const report = importFiles(guard, args);
    return { json: report, text: syncText(report) };
  },
};
