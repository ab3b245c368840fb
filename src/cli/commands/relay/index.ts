import type { Command } from '../../command.js';
import { sinkCommand } from './sink.js';

export const RELAY_COMMANDS: Command[] = [sinkCommand];
