import type { Command } from '../../command.js';

export const HISTORY_COMMANDS: Command[] = [];
