import type { Command } from '../../command.js';

export const REPAIR_COMMANDS: Command[] = [];
