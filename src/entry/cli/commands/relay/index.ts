import type { Command } from '../../command.js';
import { acpCommand } from './acp.js';
import { sinkCommand } from './sink.js';

export const RELAY_COMMANDS: Command[] = [acpCommand, sinkCommand];
