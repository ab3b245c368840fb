import type { Command } from '../../command.js';
import { completionCommand } from './completion.js';
import { nextCommand } from './next.js';
import { reportCommand } from './report.js';
import { statsCommand } from './stats.js';
import { statusCommand } from './status.js';
import { statuslineCommand } from './statusline.js';

export const INSIGHT_COMMANDS: Command[] = [
  statusCommand,
  nextCommand,
  statsCommand,
  reportCommand,
  statuslineCommand,
  completionCommand,
];
