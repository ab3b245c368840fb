import type { Command } from '../../command.js';
import { archiveCommand } from './archive.js';
import { doctorCommand } from './doctor.js';
import { mergeCommand } from './merge.js';
import { restoreCommand } from './restore.js';

export const REPAIR_COMMANDS: Command[] = [doctorCommand, mergeCommand, restoreCommand, archiveCommand];
