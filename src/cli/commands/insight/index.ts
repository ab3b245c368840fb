import type { Command } from '../../command.js';
import { statusCommand } from './status.js';

export const INSIGHT_COMMANDS: Command[] = [statusCommand];
