import type { Command } from '../../command.js';

export const RELAY_COMMANDS: Command[] = [];
