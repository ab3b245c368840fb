import type { Command } from '../../command.js';
import { exportCommand } from './export.js';
import { forgetCommand } from './forget.js';
import { importCommand } from './import.js';
import { listCommand } from './list.js';
import { searchCommand } from './search.js';
import { showCommand } from './show.js';
import { syncCommand } from './sync.js';
import { watchCommand } from './watch.js';

export const HISTORY_COMMANDS: Command[] = [
  {
    name: 'history',
    summary: 'Read, search, import and export what agents said',
    examples: ['session-guard history show', 'session-guard history search rate limit'],
    subcommands: [
      listCommand,
      showCommand,
      searchCommand,
      exportCommand,
      importCommand,
      syncCommand,
      forgetCommand,
    ],
  },
  watchCommand,
];
