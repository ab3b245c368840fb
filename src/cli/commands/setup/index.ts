import type { Command } from '../../command.js';
import { offCommand, onCommand } from './pause.js';

export const SETUP_COMMANDS: Command[] = [offCommand, onCommand];
