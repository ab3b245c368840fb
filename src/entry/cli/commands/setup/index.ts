import type { Command } from '../../command.js';
import { initCommand } from './init.js';
import { offCommand, onCommand } from './on-off.js';
import { uninstallCommand } from './uninstall.js';

export const SETUP_COMMANDS: Command[] = [initCommand, uninstallCommand, offCommand, onCommand];
