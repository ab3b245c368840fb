import type { Command } from '../../command.js';
import { archiveCommand } from './archive.js';
import { doctorCommand } from './doctor.js';
import { restoreCommand } from './restore.js';

export const REPAIR_COMMANDS: Command[] = [doctorCommand, restoreCommand, archiveCommand];
